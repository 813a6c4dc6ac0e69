"""Finds the header among a file's first rows."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from learnable.data.files.dates import is_date
from learnable.errors import UserError

HEAD_ROWS = 60
Score = Callable[[Sequence[str]], int]
_WORD = re.compile(r"[^\W\d]")


def filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def heads_unnamed_dates(rows: list[list[str]], n: int) -> bool:
    """Whether the row names every column but a first one of dates, as in Kenneth French's files."""
    row, below = rows[n], rows[n + 1] if n + 1 < len(rows) else []
    return len(row) == len(below) > 1 and not row[0] and all(row[1:]) and is_date(below[0])


def header_row(rows: list[list[str]], score: Score) -> int:
    """The best-scoring row among those about as wide as the data; titles are narrower."""
    unnamed = [heads_unnamed_dates(rows, n) for n in range(len(rows))]
    widths = [filled(row) + extra for row, extra in zip(rows, unnamed, strict=True)]
    if not any(widths):
        raise UserError("the file is empty.")
    typical = median(width for width in widths if width)
    scores = [score(row) if _WORD.search("".join(row)) else 0 for row in rows]
    return max(
        range(len(rows)), key=lambda n: (widths[n] > typical / 2, scores[n], unnamed[n], widths[n] >= typical - 1)
    )
