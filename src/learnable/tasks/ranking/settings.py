from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from learnable.config.books import Book, require_groups
from learnable.config.fields import Count, Day, FeatureSets, Many, Name, Section, Source, Text, defaults
from learnable.config.study import BUILT_IN_SOURCES, Forecasting, Members, is_yahoo, with_file_key
from learnable.core.errors import UserError
from learnable.splits.settings import RankingSplits

# A date with fewer cannot be ranked.
MIN_TICKERS = 5
_ASSUMED_TICKERS = 1000
_ASSUMED_DAYS = 5000


class Universe(Section):
    members: Annotated[Members, BeforeValidator(with_file_key)] | None = Field(
        default=None,
        description="Who may be ranked on which dates: a file alone, or `file` with the keys for reading it. Left "
        "out, every ticker with a price may be.",
    )
    most_liquid: Annotated[int, Field(ge=5)] | None = Field(
        default=None,
        description="On each date, only this many tickers are kept: those with the most close times volume over the "
        "last 63 days.",
    )


class Label(Section):
    horizon: Annotated[int, Field(ge=1, le=1000)] = Field(
        default=21, description="The trading days for which a stock is held. Its return over them is the label."
    )
    delay: Annotated[int, Field(ge=0, le=1000)] = Field(
        default=1,
        description="The trading days from the date of a ranking to the close at which its stocks are bought.",
    )


class Backtest(Book):
    quantiles: Annotated[int, Field(ge=2, le=100)] = Field(
        default=5,
        description="The number of equal groups into which the ranked stocks are cut. The top one is bought, and the "
        "bottom one sold short.",
    )
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = Field(
        default=5.0,
        description="The cost of each purchase and each sale, in basis points. Half a tick is charged if that is more.",
    )


class Ranking(Forecasting):
    NEEDS_DELISTINGS: ClassVar[bool] = True

    universe: Universe = defaults()
    label: Label = defaults()
    every: Count = Field(default=5, description="The trading days between two dates that are ranked.")
    dates: Many[Day] = Field(
        default=[],
        description="The dates to rank, in place of `every`. One that is no trading day moves to the next that is.",
    )
    signals: Many[Name] = Field(default=["low_volatility", "momentum", "reversal"])
    features: Many[FeatureSets] = Field(default=["alpha158"])
    models: Many[str] = Field(default=["ridge", "xgboost_regressor"])
    protocols: Many[str] = Field(default=["walk_forward"])
    splits: RankingSplits = defaults()
    backtest: Backtest = defaults()
    groups: Source | None = Field(
        default=None,
        description="A table of each ticker's group, such as its sector, with a date if that changes. The tear sheet "
        "then shows the exposure to each.",
    )
    neutral_to: Many[Text] = Field(
        default=[],
        description="What is taken out of each date's scores before they are judged: `group`, `beta`, `size`, or any "
        "signal or field.",
    )
    factors: Source | None = Field(
        default=None,
        description="A table of daily factor returns, such as French's. The alpha is then against these too.",
    )

    def sources(self) -> list[tuple[str, Any]]:
        members = self.universe.members
        tables = {"universe": members.file if members else None, "groups": self.groups, "factors": self.factors}
        return [*super().sources(), *((key, source) for key, source in tables.items() if source is not None)]

    def how_judged(self) -> dict[str, object]:
        return self.backtest.chosen() | ({} if self.factors is None else {"factors": True})

    def traits(self) -> list[str]:
        return [name for name in self.signals if name in (*self.neutral_to, self.backtest.field)]

    def size(self, files: int) -> float:
        """Returns the millions of samples to expect."""
        tickers = self.universe.most_liquid or len(self.tickers) or max(files, _ASSUMED_TICKERS)
        return tickers * (len(self.dates) or _ASSUMED_DAYS / self.every) / 1e6

    def check(self) -> None:
        super().check()
        require_groups(self.neutral_to, self.groups)
        for key in ("groups", "factors"):
            if isinstance(source := getattr(self, key), str) and source in BUILT_IN_SOURCES:
                raise UserError(f"name a file, such as ./{source}.csv.", setting=key)
        if is_yahoo(self.prices) and not self.tickers and self.universe.members is None:
            raise UserError("list what to fetch from Yahoo, or name a file under universe.members.", setting="tickers")
        if isinstance(self.prices, str) and self.prices == "sample":
            raise UserError("`sample` is one series, and a ranking needs many tickers.", setting="prices")
        if {selector for _, selector, _ in self.roles()} - {"all"}:
            raise UserError(
                "a ranking takes none.", "Put the step in a scikit-learn Pipeline, as its model.", setting="selectors"
            )
