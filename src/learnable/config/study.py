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
# All that reading the prices takes.
READING = ("prices", "tickers", "columns", "date_order", "decimal", "timezone", "encoding", "seed")


def is_yahoo(source: object) -> bool:
    """Returns whether the source is Yahoo. It may be a frame, which cannot be compared with text."""
    return isinstance(source, str) and source == "yahoo"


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
    label_date: Text | None = None


class MemberColumns(Section):
    ticker: Text | None = None
    date: Text | None = None
    start: Text | None = None
    end: Text | None = None
    member: Text | None = None
    ignore: Many[Text] | None = None


class FileSettings(Section):
    """For what a file cannot settle itself."""

    columns: Columns = defaults()
    date_order: Literal["day_first", "month_first"] | None = None
    decimal: Literal[".", ","] | None = None
    timezone: Annotated[Text, AfterValidator(known_timezone)] | None = None
    encoding: Annotated[Text, AfterValidator(known_encoding)] | None = None

    def reader_options(self) -> dict[str, Any]:
        """Returns these settings as the readers' keywords."""
        given = {name: getattr(self, name) for name in FileSettings.model_fields}
        return given | {"columns": self.columns.model_dump(exclude_none=True)}


class Study(FileSettings):
    # Whether the simulated market should list and delist its stocks.
    NEEDS_DELISTINGS: ClassVar[bool] = False

    task: str
    prices: Source = "simulated"
    tickers: Many[Annotated[Text, AfterValidator(normal_ticker)]] = Field(default=[])
    snapshot: Annotated[str, BeforeValidator(str)] | None = None
    end: Day | None = None
    features: Many[FeatureSets] = Field(default=[])
    selectors: Many[str] = Field(default=["all"])
    models: Many[str] = Field(default=[])
    protocols: Many[str] = Field(default=[])
    extra_variants: Annotated[list[ExtraVariant], BeforeValidator(as_list)] = Field(default=[])
    scaler: Literal["standard", "robust"] = "standard"
    splits: Section = defaults()
    # These two are filled in when the settings are loaded.
    seed: int = Field(default=0, exclude=True)
    fits_models: bool = Field(default=True, exclude=True)

    def check(self) -> None:
        """Raises a UserError, which names the key, for settings that cannot go together."""

    def sources(self) -> list[tuple[str, Any]]:
        """Returns each source of data, after the key that names it."""
        return [("prices", self.prices)]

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

    def settled(self, seed: int, functions: Collection[str]) -> Self:
        """Returns the study with what it takes from the rest of the config: the seed, and the user's feature sets."""
        fits_models = any(model != NO_MODEL for _, _, model in self.roles())
        return self.model_copy(update={"seed": seed, "fits_models": fits_models}).with_own_features(functions)


class Extra(FileSettings):
    file: Source
    # Unset, it is 1.
    lag: Annotated[int, Field(ge=0, le=1000)] | None = None
    carry: bool = True


class MemberFileSettings(FileSettings):
    columns: MemberColumns = defaults()  # type: ignore[assignment]

    def falling_back_on(self, other: FileSettings) -> dict[str, Any]:
        """Returns the readers' keywords, with another table's spelling of dates and text where these set none."""
        file_settings = self.reader_options()
        for key in ("date_order", "timezone", "encoding"):
            file_settings[key] = file_settings[key] or getattr(other, key)
        return file_settings


class Members(MemberFileSettings):
    file: Source


def with_file_key(given: object) -> object:
    """Returns a table's settings. A file, a frame or a dict of frames may stand alone."""
    has_keys = isinstance(given, dict) and ("file" in given or not any(map(is_frame, given.values())))
    return given if has_keys else {"file": given}


class Forecasting(Study):
    """A study of dated samples, to which other tables can be joined."""

    start: Day | None = None
    extra: dict[Name, Annotated[Extra, BeforeValidator(with_file_key)]] = Field(default={})
    signals: Many[Name] = Field(default=[])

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
