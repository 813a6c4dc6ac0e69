"""An audit's options, checked. `audit` has their defaults and says what they mean."""

from typing import Annotated, Any, Literal

from pydantic import Field

from learnable.config.fields import Day, Many, Section, Source, Text
from learnable.config.study import FileSettings, MemberFileSettings


class Options(Section):
    scores: Source
    prices: Source
    horizon: Annotated[int, Field(ge=1, le=1000)] | None
    delay: Annotated[int, Field(ge=0, le=1000)]
    members: Source | None
    use: Many[Text]
    # `record_and_count` checks it.
    tries: Any
    trained_until: Day | None
    task: Literal["ranking", "direction"] | None
    dated: Literal["known", "predicted"] | None
    values: Literal["prices", "scores"] | None
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)]
    seed: Annotated[int, Field(ge=0)]
    score_settings: FileSettings
    price_settings: FileSettings
    member_settings: MemberFileSettings
