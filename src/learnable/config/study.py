"""The settings that every study has. Each task adds its own."""

from collections.abc import Collection
from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from learnable.config.fields import Day, FeatureSets, Many, Name, Section, Source, Text, as_list, defaults, is_frame
from learnable.config.names import known_encoding, known_timezone
from learnable.core.errors import UserError
from learnable.core.tickers import normal_ticker
from learnable.core.variants import NO_MODEL
from learnable.usercode.loading import Code

BUILT_IN_SOURCES = ("simulated", "sample", "yahoo")
# These say how a file is spelled, and so may hold for several.
SPELLING = ("date_order", "decimal", "timezone", "encoding")
# All that reading the prices takes.
READING = ("prices", "tickers", "columns", *SPELLING, "seed")


def is_yahoo(source: object) -> bool:
    """Returns whether the source is Yahoo. It may be a frame, which cannot be compared with text."""
    return isinstance(source, str) and source == "yahoo"


class ExtraVariant(Section):
    features: FeatureSets = Field(description="The variant's feature set, or several joined by `+`.")
    selector: str = Field(default="all", description="The variant's selector.")
    model: str = Field(description="The variant's model.")


class Columns(Section):
    date: Text | None = Field(default=None, description="The header of the dates.")
    ticker: Text | None = Field(default=None, description="The header of the tickers.")
    open: Text | None = Field(default=None, description="The header of the day's first price.")
    high: Text | None = Field(default=None, description="The header of the day's highest price.")
    low: Text | None = Field(default=None, description="The header of the day's lowest price.")
    close: Text | None = Field(default=None, description="The header of the day's last price.")
    adj_close: Text | None = Field(
        default=None, description="The header of the close that is adjusted for splits and dividends."
    )
    volume: Text | None = Field(default=None, description="The header of the number of shares traded.")
    market_cap: Text | None = Field(
        default=None, description="In a charts study's labels file, the header of the market caps."
    )
    label_date: Text | None = Field(
        default=None, description="In a charts study's labels file, the header of the date on which each row was known."
    )


class MemberColumns(Section):
    ticker: Text | None = Field(default=None, description="The header of the members' tickers.")
    date: Text | None = Field(default=None, description="The header of the date of each list or change.")
    start: Text | None = Field(default=None, description="The header of the day on which a ticker joins.")
    end: Text | None = Field(default=None, description="The header of the first day on which it is no longer a member.")
    member: Text | None = Field(
        default=None, description="The header of a flag or weight that says whether the row is a member."
    )
    ignore: Many[Text] | None = Field(default=None, description="Headers of columns that are not to be read.")


class FileSettings(Section):
    """For what a file cannot settle itself."""

    columns: Columns = defaults()
    date_order: Literal["day_first", "month_first"] | None = Field(
        default=None, description="Whether 01/02/2020 is in February (`day_first`) or in January (`month_first`)."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark of the numbers.")
    timezone: Annotated[Text, AfterValidator(known_timezone)] | None = Field(
        default=None,
        description="The exchange's time zone, such as `Asia/Tokyo`, which turns UTC or Unix time stamps into dates.",
    )
    encoding: Annotated[Text, AfterValidator(known_encoding)] | None = Field(
        default=None,
        description="The encoding of a text file that is not in UTF-8 or UTF-16, such as `gbk`. Left out, such a file "
        "is read as Windows-1252.",
    )

    def reader_options(self) -> dict[str, Any]:
        """Returns these settings as the readers' keywords."""
        given = {name: getattr(self, name) for name in FileSettings.model_fields}
        return given | {"columns": self.columns.model_dump(exclude_none=True)}


class Study(FileSettings):
    # Whether the simulated market should list and delist its stocks.
    NEEDS_DELISTINGS: ClassVar[bool] = False

    task: str = Field(
        description="The kind of question: what a chart says about its company (`charts`), what a series does next "
        "(`direction`), or which stocks will beat which (`ranking`)."
    )
    prices: Source = Field(
        default="simulated",
        description="Your prices, or `simulated` for a made-up market, `yahoo` for a download, or `sample` for the "
        "NASDAQ Composite from 2011 to 2018. Only a direction study can use `sample`.",
    )
    tickers: Many[Annotated[Text, AfterValidator(normal_ticker)]] = Field(
        default=[],
        description="Only these tickers are kept, or fetched from Yahoo. An empty list keeps all that the prices have.",
    )
    snapshot: Annotated[str, BeforeValidator(str)] | None = Field(
        default=None,
        description="The name of the stored Yahoo download to use, such as `2026-12-31`. Left out, it is the newest.",
    )
    end: Day | None = Field(
        default=None,
        description="The last day that gets a sample; in a charts study, the last day of prices that is used. Left "
        "out, the study runs to the end of the prices.",
    )
    features: Many[FeatureSets] = Field(
        default=[],
        description="The feature sets that the models learn from; `a+b` joins two. Every combination of a feature "
        "set, a selector and a model is one variant.",
    )
    selectors: Many[str] = Field(
        default=["all"],
        description="The steps that choose among the features before a model sees them. A ranking takes only `all`.",
    )
    models: Many[str] = Field(
        default=[], description="The models to fit: built-in ones, or yours from the top-level `models`."
    )
    protocols: Many[str] = Field(
        default=[],
        description="The ways to divide the samples into training and test. Each variant is tested under each.",
    )
    extra_variants: Annotated[list[ExtraVariant], BeforeValidator(as_list)] = Field(
        default=[],
        description="Single variants to fit besides the combinations, such as `{features: raw, model: knn}`.",
    )
    scaler: Literal["standard", "robust"] = Field(
        default="standard",
        description="How numeric features are put on one scale: by mean and standard deviation (`standard`), or by "
        "median and quartiles (`robust`). A ranking ignores it, and ranks its features within each date.",
    )
    splits: Section = defaults()
    # These two are filled in when the settings are loaded.
    seed: int = Field(default=0, exclude=True)
    fits_models: bool = Field(default=True, exclude=True)

    def check(self) -> None:
        """Raises a UserError, which names the key, for settings that cannot go together."""

    def sources(self) -> list[tuple[str, Any]]:
        """Returns each source of data, after the key that names it."""
        return [("prices", self.prices)]

    def how_judged(self) -> dict[str, object]:
        """Returns what the user has set, among `backtest` and the sources, that makes the same scores a new try."""
        return {}

    def own_code(self) -> dict[str, Code]:
        """Returns the user's code that making the samples runs, by its key."""
        return {}

    def is_extra(self, name: str) -> bool:
        """Returns whether the name is that of a feature set which the study's own tables give."""
        return False

    def with_own_features(self, functions: Collection[str]) -> Self:
        """Returns the study with the defaults that depend on which feature sets are the user's functions."""
        return self

    def size(self, files: int) -> float:
        """Returns its size, in the unit of the task's costs."""
        return len(self.tickers) or files

    def roles(self) -> dict[tuple[str, str, str], str]:
        """Returns the role of each features, selector and model to fit."""
        listed = list(product(self.features, self.selectors or ["all"], self.models))
        listed += sorted((extra.features, extra.selector, extra.model) for extra in self.extra_variants)
        return dict.fromkeys(listed, "variant")

    def feature_sets(self) -> set[str]:
        """Returns the names of those that it lists anywhere."""
        return {part for features, _, _ in self.roles() for part in features.split("+")}

    def traits(self) -> list[str]:
        """Returns those of its signals that a book is weighted by, or neutral to."""
        return []

    def settled(self, seed: int, functions: Collection[str]) -> Self:
        """Returns the study with what it takes from the rest of the config: the seed, and the user's feature sets."""
        fits_models = any(model != NO_MODEL for _, _, model in self.roles())
        return self.model_copy(update={"seed": seed, "fits_models": fits_models}).with_own_features(functions)


class Extra(FileSettings):
    file: Source = Field(description="The table: a date, an optional ticker, and columns of numbers.")
    lag: Annotated[int, Field(ge=0, le=1000)] | None = Field(
        default=None,
        description="The trading days from a row's date until it is first used. It must be set if a column gets new "
        "values only on the first day or first trading day of a month, since such figures are often published weeks "
        "later.",
    )
    carry: bool = Field(
        default=True,
        description="Whether a value stands until the next one, for at most a week plus one and a half times the "
        "table's recent spacing. With `false`, it counts on its first day only.",
    )


class MemberFileSettings(FileSettings):
    columns: MemberColumns = defaults()  # type: ignore[assignment]

    def falling_back_on(self, other: FileSettings) -> dict[str, Any]:
        """Returns the readers' keywords, with another table's spelling of dates and text where these set none."""
        file_settings = self.reader_options()
        for key in ("date_order", "timezone", "encoding"):
            file_settings[key] = file_settings[key] or getattr(other, key)
        return file_settings


class Members(MemberFileSettings):
    file: Source = Field(description="The table of members.")


def with_file_key(given: object) -> object:
    """Returns a table's settings. A file, a frame or a dict of frames may stand alone."""
    has_keys = isinstance(given, dict) and ("file" in given or not any(map(is_frame, given.values())))
    return given if has_keys else {"file": given}


class Forecasting(Study):
    """A study of dated samples, to which other tables can be joined."""

    start: Day | None = Field(
        default=None,
        description="The first day that gets a sample. Earlier prices still serve as the features' history.",
    )
    extra: dict[Name, Annotated[Extra, BeforeValidator(with_file_key)]] = Field(
        default={},
        description="Other dated tables, by name; `vix: vix.csv` is short for `vix: {file: vix.csv}`. Each name "
        "becomes a feature set, and each table takes the keys for reading a file too.",
    )
    signals: Many[Name] = Field(
        default=[],
        description="What is judged as it is, with no model; higher means up. Each is a formula, a feature set or a "
        "column of an `extra` table. Of a feature set, every column is a try.",
    )

    def sources(self) -> list[tuple[str, Any]]:
        return [*super().sources(), *(("extra", extra.file) for extra in self.extra.values())]

    def is_extra(self, name: str) -> bool:
        return any(f"{name}_".startswith(f"{table}_") for table in self.extra)

    def roles(self) -> dict[tuple[str, str, str], str]:
        return super().roles() | {(signal, "all", NO_MODEL): "variant" for signal in self.signals}

    def check(self) -> None:
        if self.start and self.end and self.start > self.end:
            raise UserError(f"{self.start} is after end, {self.end}.", "Swap them.", setting="start")
        for name, extra in self.extra.items():
            if isinstance(extra.file, str) and extra.file in BUILT_IN_SOURCES:
                raise UserError(f"name a file, such as ./{extra.file}.csv.", setting=f"extra.{name}.file")
            if any(name.startswith(f"{other}_") for other in self.extra):
                raise UserError(
                    "its name starts with another table's, so their columns would mix.", setting=f"extra.{name}"
                )
