"""One thing that a study tries, and how the parts of it are named."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

# The model of a signal, which is judged as it is.
NO_MODEL = "none"
# The protocol where nothing is fitted.
ALL_DATES = "all_dates"
# The columns that name a variant in a table.
VARIANT = ["features", "selector", "model"]


class Variant(NamedTuple):
    features: str
    selector: str
    model: str
    protocol: str
    role: str  # variant, benchmark, baseline or sweep

    @property
    def parts(self) -> list[str]:
        """The feature sets that it joins."""
        # A signal's name may be a formula.
        return [self.features] if self.model == NO_MODEL else self.features.split("+")


def signal_variant(name: str, protocol: str = ALL_DATES) -> Variant:
    """Returns the variant of a column that is judged as it is."""
    return Variant(name, "all", NO_MODEL, protocol, "variant")


def batch_of_set(feature_set: str, batch: str) -> str:
    """Returns the name of one batch of a feature set's formulas."""
    return f"{feature_set}@{batch}"


def set_of_batch(name: str) -> str:
    """Returns the feature set that a batch is of. Any other name stays."""
    return re.sub(r"@b[01]+$", "", name)


def column_name(feature_set: str, column: object) -> str:
    """Returns the name of one column among those of a feature set."""
    return f"{feature_set}: {column}"


class BuiltIn[Function: Callable[..., object]](NamedTuple):
    """A feature set or selector that a config can name."""

    function: Function
    # What the page tells a reader who has not seen the config.
    meaning: str


def meanings[Function: Callable[..., object]](built_ins: Mapping[str, BuiltIn[Function]]) -> dict[str, str]:
    """Returns what each name means."""
    return {name: built_in.meaning for name, built_in in built_ins.items()}


def split_name(name: str) -> tuple[str, int | None]:
    """Returns a name's family and its number: ("complex_K", 15) for `complex_15`, and ("raw", None) for `raw`."""
    match = re.fullmatch(r"(.+)_([1-9][0-9]*)", name)
    if match is None:
        return name, None
    return f"{match[1]}_K", int(match[2])
