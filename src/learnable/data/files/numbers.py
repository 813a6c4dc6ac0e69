"""Numbers as vendors and locales write them: `$1,234.50`, `1.234,5`, `15.22B`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learnable.core.errors import Option, UserError
from learnable.data.files.cells import Cells, as_text, is_typed, matches

_BLANK = r"(?i)|null|nan|none|n/?a|n\.a\.|#n/?[av]|#[\w/]+[!?]|[-–—.]+"  # noqa: RUF001
_DECORATION = r"(?i)US\$|[$€£¥'’\s" + "\u00a0\u202f" + r"]|USD|EUR|GBP|CHF|JPY|CAD|PLN|zł"  # noqa: RUF001
_MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "mrd": 1e9, "t": 1e12}
_SUFFIX = rf"(?i)({'|'.join(_MULTIPLES)})\.?$"
# As programs write it in every locale, and as a workbook's typed numbers arrive.
_SCIENTIFIC = r"-?\d\.\d+[eE][-+]?\d+|-?inf"
_FIRST_LOOK = 8


def _pattern(mark: str) -> str:
    """Returns the pattern of a number with this decimal mark."""
    point = re.escape(mark)
    group = r"\." if mark == "," else ","
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    return rf"[-+]?(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"


def _bare(cells: pd.Series) -> pd.Series:
    """Returns the cells without currencies or spaces, and with a plain minus for an accountant's brackets."""
    text = cells.astype("str").fillna("").str.replace(_DECORATION, "", regex=True).str.replace("\u2212", "-")
    return text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)


def _digits(text: str) -> str:
    """Returns a number's text without its currency, brackets or multiple."""
    return re.sub(_SUFFIX, "", re.sub(_DECORATION, "", text).strip("()\u2212"))


def _marked_values(columns: Sequence[Cells]) -> Iterator[str]:
    """Yields the digits of values that hold a point or a comma. The first few nearly always suffice."""
    for cells in [*(column[:_FIRST_LOOK] for column in columns[:1]), *columns]:
        marked = cells if len(cells) <= _FIRST_LOOK else pc.unique(cells.filter(matches(cells, "[.,]")))
        for text in filter(None, marked.to_pylist()):
            if "." in text or "," in text:
                yield _digits(text)


def decimal_mark(columns: Sequence[Cells], fallback: str | None, delimiter: str | None) -> str:
    """Returns one mark for all the columns. The first value that fits only one reading settles it."""
    doubtful = None
    for text in _marked_values([cells for cells in columns if not is_typed(cells)]):
        as_point = bool(re.fullmatch(_pattern("."), text))
        as_comma = bool(re.fullmatch(_pattern(","), text))
        if as_point != as_comma and not re.fullmatch(_SCIENTIFIC, text):
            return "." if as_point else ","
        # Where commas part the fields, a bare point is a decimal point.
        if as_point and as_comma and ("," in text or ("." in text and delimiter != ",")):
            doubtful = doubtful or text
    if doubtful and not fallback:
        raise UserError(
            f"'{doubtful}' could have a decimal mark or a thousands separator, and no other value settles it.",
            "Set ",
            Option("decimal", "."),
            " or ",
            Option("decimal", ","),
            ".",
        )
    return fallback or "."


def looks_numeric(cells: Cells) -> bool:
    """Returns whether most of the first values are numbers. It spares a column of text the full reading."""
    if is_typed(cells):
        return not pa.types.is_temporal(cells.type) and cells.null_count < len(cells)
    texts = first_values(cells)
    number = f"{_pattern('.')}|{_pattern(',')}|-?inf"
    return sum(bool(re.fullmatch(number, _digits(text))) for text in texts) > len(texts) / 2


def first_values(cells: Cells) -> list[str]:
    """Returns a few of the first cells that are not blank, as text."""
    if pa.types.is_nested(cells.type):
        return []
    first = _not_blank(cells[:_FIRST_LOOK]) or _not_blank(cells.drop_null()[:_FIRST_LOOK])
    return first or _not_blank(pc.unique(as_text(cells))[: 2 * _FIRST_LOOK])


def is_blank(text: str) -> bool:
    return bool(re.fullmatch(_BLANK, text))


def _not_blank(cells: Cells) -> list[str]:
    return [text for text in as_text(cells).to_pylist() if not is_blank(text)]


def to_numbers(cells: Cells, mark: str, header: str) -> np.ndarray:
    """Returns the cells' numbers, with NaN for a blank. Anything else that is no number is an error."""
    if pa.types.is_float64(cells.type) and cells.num_chunks == 1:
        return cells.chunk(0).to_numpy(zero_copy_only=False)
    if mark == "." or is_typed(cells):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return cells.cast(pa.float64(), safe=False).to_numpy()
        # R writes NA for a blank, and FRED a point.
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return pc.if_else(matches(cells, r"^(NA|\.|)$"), None, cells).cast(pa.float64(), safe=False).to_numpy()
    return _from_decorated(as_text(cells).to_pandas(), mark, header).to_numpy()


def _from_decorated(cells: pd.Series, mark: str, header: str) -> pd.Series:
    """Returns the numbers of text that may have currencies, thousands separators and multiples."""
    bare = _bare(cells)
    bare = bare[~bare.str.fullmatch(_BLANK)]
    digits = bare.str.replace(_SUFFIX, "", regex=True)
    scientific = digits.str.fullmatch(_SCIENTIFIC)
    bad = ~(scientific | digits.str.fullmatch(_pattern(mark)))
    if bad.any():
        raise UserError(
            f"'{cells[bad.idxmax()]}' in the column '{header}' is not a number with the decimal mark '{mark}' that "
            "the file's other values have.",
            "Correct or empty that cell.",
        )
    standard = digits.str.replace("." if mark == "," else ",", "").str.replace(",", ".")
    values = _cast(digits.where(scientific, standard))
    scaled = bare != digits
    multiples = bare[scaled].str.extract(_SUFFIX)[0].str.lower().map(_MULTIPLES).astype(float)
    values[scaled] = (values[scaled] * multiples).round(3)
    return values.reindex(cells.index)


def _cast(text: pd.Series) -> pd.Series:
    """Returns the floats. Arrow rounds correctly, so the same digits always give the same float."""
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index, copy=True)
