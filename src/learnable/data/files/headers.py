"""Finds the header among a file's first rows."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from learnable.core.errors import UserError
from learnable.data.files.dates import is_date
from learnable.data.files.periods import is_year, read_period

HEAD_ROWS = 60
Score = Callable[[Sequence[str]], int]
_WORD = re.compile(r"[^\W\d]")


def filled(row: Sequence[str]) -> int:
    """Returns how many cells are not empty."""
    return len(row) - row.count("")


def unnamed_keys(rows: list[list[str]], n: int) -> int:
    """Returns how many first columns the row leaves unnamed, if they hold dates, as an index does; else 0."""
    row = rows[n]
    below = rows[n + 1] if n + 1 < len(rows) else []
    blanks = 2 if row[:2] == ["", ""] else 1
    if len(row) != len(below) or len(row) <= blanks or row[0] or not all(row[blanks:]):
        return 0
    is_dated = any(is_date(cell) or (read_period(cell) and not is_year(cell)) for cell in below[:blanks])
    # Under a merged label, a row of data begins with a blank too.
    follows_data = n > 0 and len(rows[n - 1]) == len(row) and bool(re.search(r"\d", rows[n - 1][-1]))
    return blanks if is_dated and not follows_data else 0


def header_row(rows: list[list[str]], score: Score) -> int:
    """Returns the position of the best-scoring row among those about as wide as the data. Titles are narrower."""
    unnamed = [unnamed_keys(rows, n) for n in range(len(rows))]
    widths = [filled(row) + extra for row, extra in zip(rows, unnamed, strict=True)]
    if not any(widths):
        raise UserError("the file is empty.")
    typical = median(width for width in widths if width)
    scores = [score(row) if _WORD.search("".join(row)) else 0 for row in rows]

    def merit(n: int) -> tuple[bool, int, int, bool]:
        is_no_title = widths[n] > typical / 2
        is_full = widths[n] >= typical - 1
        return is_no_title, scores[n], unnamed[n], is_full

    return max(range(len(rows)), key=merit)
