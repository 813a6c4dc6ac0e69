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
    size: Annotated[int, Field(ge=2)] = 3000
    groups: Annotated[int, Field(ge=2)] = 3


class Shape(Section):
    history: Count | None = 750
    length: Annotated[int, Field(ge=10)] = 100
    shift: Count = 50


class Sweep(Section):
    encodings: Many[str] = Field(default=["complex", "modulus"])
    terms: Many[Count] = Field(default=list(range(5, 100, 5)))


class Label(Section):
    column: Text | None = None
    positive: ClassName | None = None
    negative: ClassName | None = None


class Charts(Study):
    labels: Source = "simulated"
    label: Label = defaults()
    universe: Universe = defaults()
    windows: Shape = defaults()
    features: Many[FeatureSets] = Field(
        default=["complex_5", "complex_15", "complex_30", "modulus_5", "modulus_15", "modulus_30", "raw"]
    )
    baselines: Many[str] = Field(default=["distinct_prices", "price_level", "volatility"])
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
