"""An audit's options, checked. `audit` has their defaults and says what they mean."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from learnable.config.books import Book, Side
from learnable.config.fields import Count, Day, Many, Section, Source, Text, as_source
from learnable.config.study import FileSettings, MemberFileSettings
from learnable.core.errors import UserError

Values = Literal["prices", "scores", "positions", "returns", "equity", "trades"]
USUAL_COST_BPS = 5.0

_OF_FORECASTS = ("horizon", "task", "neutral_to", "side", "top", "weights")
_OF_BACKTESTS = ("benchmark", "cash", "capital", "unit")
# By kind, the options that would change nothing.
_UNUSED = {
    "scores": _OF_BACKTESTS,
    "positions": (*_OF_FORECASTS, "unit"),
    "returns": (*_OF_FORECASTS, "cost_bps", "groups", "dated"),
    "equity": (*_OF_FORECASTS, "cost_bps", "groups", "dated", "unit"),
    "trades": (*_OF_FORECASTS, "cost_bps", "dated", "unit"),
}


def _rate_or_table(given: object) -> object:
    return given if isinstance(given, int | float) and not isinstance(given, bool) else as_source(given)


class Options(Section):
    scores: Source
    prices: Source | None
    horizon: Annotated[int, Field(ge=1, le=1000)] | None
    delay: Annotated[int, Field(ge=0, le=1000)]
    members: Source | None
    use: Many[Text]
    # `record_and_count` checks it.
    tries: Any
    trained_until: Day | None
    task: Literal["ranking", "direction"] | None
    dated: Literal["known", "predicted"] | None
    values: Values | None
    unit: Literal["fraction", "percent"] | None
    benchmark: Source | None
    factors: Source | None
    cash: Annotated[Any, AfterValidator(_rate_or_table)] | None
    capital: Annotated[float, Field(gt=0)] | None
    groups: Source | None
    neutral_to: Many[Text]
    side: Side | None
    top: Count | None
    weights: Text | None
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] | None
    seed: Annotated[int, Field(ge=0)]
    score_settings: FileSettings
    price_settings: FileSettings
    member_settings: MemberFileSettings

    @property
    def cost(self) -> float:
        """Of a trade, in basis points."""
        return USUAL_COST_BPS if self.cost_bps is None else self.cost_bps

    @property
    def book(self) -> Book:
        return Book(side=self.side, top=self.top, weights=self.weights)

    @property
    def traits(self) -> list[str]:
        """The signals and fields that a ranking is to be neutral to, or weighted by. They are in lower case."""
        return [name.lower() for name in [*self.neutral_to, self.book.field] if name]

    @property
    def is_of_forecasts(self) -> bool:
        """Whether an option is given that only forecasts have."""
        return any(getattr(self, name) for name in _OF_FORECASTS)

    @property
    def is_of_a_backtest(self) -> bool:
        """Whether an option is given that only backtests have."""
        return any(getattr(self, name) is not None for name in _OF_BACKTESTS)

    def require_all_used(self, kind: str) -> None:
        """Refuses an option that would be ignored for values of this kind."""
        for name in _UNUSED[kind]:
            value = getattr(self, name)
            # No cost asks for nothing.
            is_given = bool(value) if name in ("cost_bps", "neutral_to") else value is not None
            if is_given:
                raise UserError(f"it would change nothing, since the values are {kind}.", "Leave it out.", setting=name)
