from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from learnable.config.fields import Count, FeatureSets, Many, Section, Source, Text, defaults
from learnable.config.study import Study
from learnable.core.errors import UserError
from learnable.splits.settings import WindowSplits

BENCHMARK = "raw"
_LONG_HISTORY = 5000
ClassName = Annotated[Text, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class Universe(Section):
    size: Annotated[int, Field(ge=2)] = Field(
        default=3000, description="How many of the largest companies are ranked by market cap."
    )
    groups: Annotated[int, Field(ge=2)] = Field(
        default=3,
        description="The number of equal groups into which they are cut. The largest companies' group is class 1, the "
        "smallest's is class 0, and the rest are left out.",
    )


class Shape(Section):
    history: Count | None = Field(
        default=750, description="How many of the last trading days are cut into windows. `null` takes them all."
    )
    length: Annotated[int, Field(ge=10)] = Field(default=100, description="The trading days in one window.")
    shift: Count = Field(
        default=50, description="The trading days from the start of one window to the start of the next."
    )


class Sweep(Section):
    encodings: Many[str] = Field(
        default=["complex", "modulus"],
        description="The sweep shows how the score changes with the K of a feature set such as `complex_K`. These are "
        "the sets, without their `_K`.",
    )
    terms: Many[Count] = Field(
        default=list(range(5, 100, 5)), description="The values of K in the sweep. `sweep: []` switches the sweep off."
    )


class Label(Section):
    column: Text | None = Field(
        default=None,
        description="The column of the labels file that holds the classes, such as `sector`. It takes the place of "
        "market cap, so `universe` is not used.",
    )
    positive: ClassName | None = Field(
        default=None,
        description="The value that is class 1. If the column has just two values, it is the later in the alphabet "
        "unless you say otherwise.",
    )
    negative: ClassName | None = Field(
        default=None, description="The value that is class 0. Left out, every other value is."
    )


class Charts(Study):
    labels: Source = Field(
        default="simulated",
        description="A table of tickers and their market caps or classes, which may be dated; or `yahoo` for today's "
        "market caps. `simulated` goes only with simulated prices.",
    )
    label: Label = defaults()
    universe: Universe = defaults()
    windows: Shape = defaults()
    features: Many[FeatureSets] = Field(
        default=["complex_5", "complex_15", "complex_30", "modulus_5", "modulus_15", "modulus_30", "raw"]
    )
    baselines: Many[str] = Field(
        default=["distinct_prices", "price_level", "volatility"],
        description="Simple feature sets that the variants are compared with. Each is fitted with each of `models`.",
    )
    sweep: Annotated[Sweep, BeforeValidator(lambda given: {"terms": []} if given in (None, []) else given)] = defaults()
    models: Many[str] = Field(default=["xgboost"])
    protocols: Many[str] = Field(default=["matched", "new_tickers", "random", "unseen"])
    splits: WindowSplits = defaults()

    def sources(self) -> list[tuple[str, Any]]:
        return [*super().sources(), ("labels", self.labels)]

    def size(self, files: int) -> float:
        """Returns the millions of prices that its windows will hold."""
        shape = self.windows
        tickers = 2 * self.universe.size // self.universe.groups
        windows_a_ticker = ((shape.history or _LONG_HISTORY) - shape.length) // shape.shift + 1
        return tickers * windows_a_ticker * shape.length / 1e6

    def sweep_points(self) -> list[tuple[str, int, str]]:
        """Returns each point's encoding, terms and feature set. Those past the last distinct term share a set."""
        distinct = self.windows.length // 2 + 1
        points = product(self.sweep.encodings, self.sweep.terms)
        return [(encoding, terms, f"{encoding}_{min(terms, distinct)}") for encoding, terms in points]

    def roles(self) -> dict[tuple[str, str, str], str]:
        """Returns the role of each fit. A sweep point that is also listed keeps its listed role."""
        roles = {
            fit: "benchmark" if fit[0] == BENCHMARK else role
            for fit, role in super().roles().items()
            if fit[0] not in self.baselines or fit[1] != "all"
        }
        roles |= {(features, "all", model): "baseline" for features, model in product(self.baselines, self.models)}
        for (_, _, features), model in product(self.sweep_points(), self.models):
            roles.setdefault((features, "all", model), "sweep")
        return roles

    def check(self) -> None:
        windows = self.windows
        label = self.label
        prices, labels = (source if isinstance(source, str) else "a frame" for source in (self.prices, self.labels))
        if windows.history and windows.length > windows.history:
            raise UserError(
                f"a window of {windows.length} days is longer than the history of {windows.history}.",
                "Lower windows.length or raise windows.history.",
                setting="windows.length",
            )
        if self.universe.groups > self.universe.size:
            raise UserError("more groups than universe.size leaves both classes empty.", setting="universe.groups")
        if label.column and labels in ("simulated", "yahoo"):
            raise UserError(f"it needs a file under `labels`, since {labels} has only sizes.", setting="label.column")
        if (label.positive or label.negative) and not label.column:
            raise UserError("name the column of the labels file that holds the classes.", setting="label.column")
        if label.positive and label.positive.casefold() == (label.negative or "").casefold():
            raise UserError("it is the same as label.positive.", "Name two classes.", setting="label.negative")
        if "sample" in (prices, labels):
            raise UserError("`sample` is one series, and a charts study needs many tickers.", setting="prices")
        if (prices == "simulated") != (labels == "simulated"):
            left = "labels" if labels == "simulated" else "prices"
            raise UserError(
                "still `simulated`, which cannot be joined to real data.", "Name a file, or yahoo.", setting=left
            )
