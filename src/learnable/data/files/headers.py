"""Finds the header among a file's first rows."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from learnable.errors import UserError

HEAD_ROWS = 60
Score = Callable[[Sequence[str]], int]
_WORD = re.compile(r"[^\W\d]")


def filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def header_row(rows: list[list[str]], score: Score) -> int:
    """The best-scoring row among those about as wide as the data; titles are narrower."""
    widths = [filled(row) for row in rows]
    if not any(widths):
        raise UserError("the file is empty.")
    typical = median(width for width in widths if width)
    scores = [score(row) if _WORD.search("".join(row)) else 0 for row in rows]
    return max(range(len(rows)), key=lambda n: (widths[n] > typical / 2, scores[n], widths[n] >= typical - 1))
