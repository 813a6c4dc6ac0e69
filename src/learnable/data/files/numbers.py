"""Numbers as vendors and locales write them: `$1,234.50`, `1.234,5`, `15.22B`."""

import re
from collections.abc import Iterable
from contextlib import suppress

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype

from learnable.errors import UserError

_BLANK = r"(?i)|null|nan|none|n/?a|n\.a\.|#n/?[av]|#[\w/]+[!?]|[-–—.]+"  # noqa: RUF001
_DECORATION = r"(?i)US\$|[$€£¥'’\s" + "\u00a0\u202f" + r"]|USD|EUR|GBP|CHF|JPY|CAD|PLN|zł"  # noqa: RUF001
_MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "mrd": 1e9, "t": 1e12}
_SUFFIX = rf"(?i)({'|'.join(_MULTIPLES)})\.?$"
# As programs write it in every locale, and as a workbook's typed numbers arrive.
_SCIENTIFIC = r"-?\d\.\d+[eE][-+]?\d+|-?inf"
_FIRST_LOOK = 200


def _pattern(mark: str) -> str:
    point, group = re.escape(mark), r"\." if mark == "," else ","
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    return rf"[-+]?(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"


def _bare(cells: pd.Series) -> pd.Series:
    text = cells.astype("str").fillna("").str.replace(_DECORATION, "", regex=True).str.replace("\u2212", "-")
    return text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)


def decimal_mark(columns: Iterable[pd.Series], fallback: str | None, delimiter: str | None) -> str:
    """One mark for all the columns. The first value that fits only one reading settles it."""
    texts = [column for column in columns if not is_numeric_dtype(column)]
    doubtful = None
    for cells in [*(column.head(_FIRST_LOOK) for column in texts), *texts]:
        bare = _bare(cells).str.replace(_SUFFIX, "", regex=True)
        bare = bare[bare.str.contains("[.,]") & ~bare.str.fullmatch(_SCIENTIFIC)]
        as_point, as_comma = (bare.str.fullmatch(_pattern(mark)) for mark in ".,")
        if (as_point != as_comma).any():
            return "." if as_point[as_point != as_comma].iloc[0] else ","
        # Where commas part the fields, a bare point is a decimal point.
        both = bare[as_point & (bare.str.contains(",") | (delimiter != ","))]
        doubtful = both.iloc[0] if len(both) else doubtful
    if doubtful and not fallback:
        raise UserError(
            f"'{doubtful}' could have a decimal mark or a thousands separator, and no other value settles it. "
            'Set `decimal: "."` or `decimal: ","` in the study\'s settings.'
        )
    return fallback or "."


def to_numbers(cells: pd.Series, mark: str, header: str) -> pd.Series:
    """Blank cells become NaN. Anything else that is no number is an error."""
    if is_numeric_dtype(cells):
        return cells.astype(float)
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            return _cast(cells.astype("str").mask(cells == ""))
    bare = _bare(cells)
    bare = bare[~bare.str.fullmatch(_BLANK)]
    digits = bare.str.replace(_SUFFIX, "", regex=True)
    scientific = digits.str.fullmatch(_SCIENTIFIC)
    bad = ~(scientific | digits.str.fullmatch(_pattern(mark)))
    if bad.any():
        raise UserError(
            f"'{cells[bad.idxmax()]}' in the column '{header}' is not a number with the decimal mark '{mark}' "
            "that the file's other values have. Correct or empty that cell."
        )
    standard = digits.str.replace("." if mark == "," else ",", "").str.replace(",", ".")
    values = _cast(digits.where(scientific, standard))
    scaled = bare != digits
    values[scaled] = (values[scaled] * bare[scaled].str.extract(_SUFFIX)[0].str.lower().map(_MULTIPLES)).round(3)
    return values.reindex(cells.index)


def _cast(text: pd.Series) -> pd.Series:
    """Arrow rounds correctly, so the same digits always give the same float."""
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index, copy=True)
