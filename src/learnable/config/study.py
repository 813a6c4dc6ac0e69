"""The settings that every study has. Each task adds its own."""

from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from learnable.config.fields import Day, FeatureSets, Many, Section, Source, Text, as_list, defaults
from learnable.data.files.names import known_encoding, known_timezone
from learnable.data.tickers import normal_ticker
from learnable.splits import PROTOCOLS

BUILT_IN_SOURCES = ("simulated", "sample", "yahoo")
# All that reading the prices takes.
READING = ("prices", "tickers", "columns", "date_order", "decimal", "timezone", "encoding", "seed")


def is_yahoo(source: Any) -> bool:
    return isinstance(source, str) and source == "yahoo"


class Variant(NamedTuple):
    features: str
    selector: str
    model: str
    protocol: str
    role: str  # variant, benchmark, baseline or sweep

    @property
    def parts(self) -> list[str]:
        return self.features.split("+")


class ExtraVariant(Section):
    features: FeatureSets
    selector: str = "all"
    model: str


class Columns(Section):
    date: Text | None = None
    ticker: Text | None = None
    open: Text | None = None
    high: Text | None = None
    low: Text | None = None
    close: Text | None = None
    adj_close: Text | None = None
    volume: Text | None = None
    market_cap: Text | None = None


class Study(Section):
    task: str
    prices: Source = "simulated"
    tickers: Many[Annotated[Text, AfterValidator(normal_ticker)]] = Field(default=[])
    columns: Columns = defaults()
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None
    timezone: Annotated[Text, AfterValidator(known_timezone)] | None = None
    encoding: Annotated[Text, AfterValidator(known_encoding)] | None = None
    snapshot: Annotated[str, BeforeValidator(str)] | None = None
    end: Day | None = None
    features: Many[FeatureSets] = Field(default=[])
    selectors: Many[str] = Field(default=["all"])
    models: Many[str] = Field(default=[])
    protocols: Many[str] = Field(default=[])
    extra_variants: Annotated[list[ExtraVariant], BeforeValidator(as_list)] = Field(default=[])
    scaler: Literal["standard", "robust"] = "standard"
    splits: Any = None
    # The run's, copied in when the settings are loaded.
    seed: int = Field(default=0, exclude=True)

    def check(self) -> None:
        """Raises a UserError, which starts with the key, for settings that cannot go together."""

    def sources(self) -> list[tuple[str, Any]]:
        """Each source of data, after the key that names it."""
        return [("prices", self.prices)]

    def feature_args(self, name: str) -> dict[str, Any]:
        """The settings that a built-in feature set takes."""
        return {}

    def size(self, files: int) -> float:
        """In the unit of the task's costs."""
        return len(self.tickers) or files

    def roles(self) -> dict[tuple[str, str, str], str]:
        """The role of each features, selector and model to fit."""
        listed = list(product(self.features, self.selectors or ["all"], self.models))
        listed += sorted((extra.features, extra.selector, extra.model) for extra in self.extra_variants)
        return dict.fromkeys(listed, "variant")

    def variants(self) -> list[Variant]:
        """Each fit once, in the order of the tables."""
        protocols = [name for name in PROTOCOLS if name in self.protocols]
        return [Variant(*fit, protocol, role) for protocol in protocols for fit, role in self.roles().items()]
