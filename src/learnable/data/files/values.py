"""The numbers in a dated table's column, whether it holds numbers, percentages, calls or ordered categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learnable.data.files.cells import Cells, as_text, encoded, is_typed, matches
from learnable.data.files.numbers import first_values, is_blank
from learnable.data.files.vocabulary import plain

# Higher means up.
_CALLS = {
    2: "strongbuy",
    1: "buy long up rise rising increase higher bull bullish positive outperform overweight",
    0: "hold flat neutral wait cash unchanged notrade equalweight",
    -1: "sell short down fall falling decrease lower bear bearish negative underperform underweight",
    -2: "strongsell",
}
_WORDS = [
    {"true": 1, "false": 0},
    {"yes": 1, "no": 0},
    {word: number for number, words in _CALLS.items() for word in words.split()},
]


def numbers_of_words(cells: Cells) -> np.ndarray | None:
    """Returns 1 for `BUY` and -1 for `SELL`, or ordered categories' places. None for any other column."""
    if is_typed(cells) or pa.types.is_nested(cells.type):
        return None
    first = [plain(text) for text in first_values(cells)[:1]]
    for meanings in _WORDS:
        if first and first[0] in meanings:
            codes, texts = encoded(cells)
            words = [plain(text) for text in texts if not is_blank(text)]
            if words and all(word in meanings for word in words):
                return np.array([meanings.get(plain(text), np.nan) for text in texts], float)[codes]
    if pa.types.is_dictionary(cells.type) and cells.type.ordered:
        return cells.combine_chunks().indices.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def without_percent_signs(cells: Cells) -> tuple[Cells, np.ndarray | None]:
    """Returns the cells, and which of them were percentages, if any were."""
    if is_typed(cells) or pa.types.is_nested(cells.type):
        return cells, None
    text = as_text(cells)
    if not pc.any(pc.match_substring(text, "%")).as_py():
        return cells, None
    return pc.replace_substring_regex(text, r"\s*%", ""), matches(text, "%")
