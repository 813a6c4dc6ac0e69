"""An audit's options, and the study that they amount to."""

from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from learnable.config.fields import Many, Section, Source, Text, defaults
from learnable.config.study import Habits, MemberHabits
from learnable.core.errors import Option, UserError
from learnable.data.frames import Loaded
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes
from learnable.study.specs import Scoring

NAME = "audit"


class Options(Section):
    scores: Source
    prices: Source
    horizon: Annotated[int, Field(ge=1, le=1000)] | None = None
    delay: Annotated[int, Field(ge=0, le=1000)] = 1
    members: Source | None = None
    use: Many[Text] = Field(default=[])
    tries: Annotated[int, Field(ge=0, le=10**9)] | None = 0
    task: Literal["ranking", "direction"] | None = None
    dated: Literal["known", "predicted"] | None = None
    values: Literal["prices", "scores"] | None = None
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = 5.0
    seed: Annotated[int, Field(ge=0)] = 0
    score_settings: Habits = defaults()
    price_settings: Habits = defaults()
    member_settings: MemberHabits = defaults()


def study_of(
    asked: Options, task: str, horizon: int, dates: pd.DatetimeIndex, scores: pd.DataFrame, members: Loaded | None
) -> dict[str, Any]:
    """Returns the study's settings, bar its prices. The scores' columns are numbered: a header may be any text."""
    extra, backtest = {"file": Loaded(scores, []), "lag": 0, "carry": False}, {"cost_bps": asked.cost_bps}
    signals = [f"audited_{number}" for number in scores.columns.drop(["date", "ticker"])]
    study: dict[str, Any] = {"task": task, "features": [], "extra": {"audited": extra}, "signals": signals}
    if task == "ranking":
        label, universe = {"horizon": horizon, "delay": asked.delay}, {"members": members}
        return study | {"label": label, "backtest": backtest, "dates": dates.date.tolist(), "universe": universe}
    if members is not None:
        raise UserError(
            "only a ranking has members.", "Leave them out, or set ", Option("task", "ranking"), ".", setting="members"
        )
    # A series trades at the next open, which is a delay of one day.
    extra["lag"] = max(asked.delay - 1, 0)
    study |= {"start": dates[0].date(), "end": None if extra["lag"] else dates[-1].date()}
    fill = "next_open" if asked.delay else "close"
    return study | {"label": {"horizon": horizon, "k": 0}, "backtest": backtest | {"fill": fill}}


class Audit(Recipes):
    """A study that records no tries, and whose signals go by the names in its `glossary`."""

    def __init__(self, seed: int, study: dict[str, Any], **scoring: Any) -> None:
        super().__init__(NAME, load_settings({"run": [NAME], "seed": seed, "studies": {NAME: study}}))
        self._scoring, self.samples = scoring, (self.samples[0], None)

    def scoring(self) -> Scoring:
        spec = super().scoring()
        variants = [v._replace(features=name) for v, name in zip(spec.variants, self._scoring["glossary"], strict=True)]
        figures = (*spec.figures, "learnable.auditing.figures:drawings")
        return spec._replace(variants=variants, trials=[None] * len(variants), figures=figures, **self._scoring)
