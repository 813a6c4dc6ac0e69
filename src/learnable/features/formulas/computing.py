"""Computes terms: each of them once, and only on the rows that something needs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.threads import side_by_side
from learnable.features.formulas.arithmetic import finite
from learnable.features.formulas.terms import Reads, Term
from learnable.features.formulas.windows import Window

# From a field's name to its (times, tickers).
Fields = Callable[[str], np.ndarray]
# A stretch of rows has about this many values, so that its terms stay in the processor's cache.
_CELLS_A_STRETCH = 200_000
# Each stretch computes its lookback again, so it is at least this many times as long.
_LOOKBACKS_A_STRETCH = 3


class _Node(NamedTuple):
    """A term on every `step`th row, of which `phase` is the first. If only every fifth date is ranked, so is it."""

    term: Term
    step: int
    phase: int

    @classmethod
    def of(cls, term: Term, rows: range) -> _Node:
        return cls(term, rows.step, rows.start % rows.step)


def values_at(
    terms: Sequence[Term], fields: Fields, width: int, rows: np.ndarray, columns: np.ndarray | None = None
) -> np.ndarray:
    """Returns (terms, cells): each one's value in these cells, which are in order of their rows.

    With no columns, it returns (terms, rows, tickers).
    """
    values = np.empty((len(terms), len(rows), width) if columns is None else (len(terms), len(rows)))
    dates = pd.unique(rows)
    step = int(np.gcd.reduce(np.diff(dates))) or 1
    stretches = []
    for alike in _by_lookback(terms, width):
        length = int(min(_stretch(terms[alike[0]], width), dates[-1] + 1))
        starts = rows.searchsorted(np.arange(dates[0], dates[-1] + 1, length, dtype=rows.dtype))
        edges = sorted({*starts.tolist(), len(rows)})
        stretches += [(alike, slice(first, stop)) for first, stop in pairwise(edges)]

    def fill(stretch: tuple[list[int], slice]) -> None:
        positions, cells = stretch
        own_rows = rows[cells].astype(np.intp)
        wanted = range(own_rows[0], own_rows[-1] + 1, step)
        places = (own_rows - wanted.start) // step
        if columns is not None:
            places = places * width + columns[cells]
        with np.errstate(all="ignore"):
            computed = _Computation(fields, width).each([terms[position] for position in positions], wanted)
            for position, whole in zip(positions, computed, strict=True):
                values[position, cells] = finite(whole.take(places, axis=0 if columns is None else None))

    side_by_side(fill, stretches, len(terms) * int(dates[-1] - dates[0] + 1) * width)
    return values


def _stretch(term: Term, width: int) -> float:
    """Returns how many rows of a term are computed at once: a usual number, or that times a power of 4."""
    usual = _CELLS_A_STRETCH // width + 1
    return usual * 4 ** np.ceil(np.log2(max(_LOOKBACKS_A_STRETCH * term.lookback / usual, 1)) / 2)


def _by_lookback(terms: Sequence[Term], width: int) -> list[list[int]]:
    """Returns the positions of the terms, in groups that take stretches of one length."""
    groups: dict[float, list[int]] = {}
    for position, term in enumerate(terms):
        groups.setdefault(_stretch(term, width), []).append(position)
    return [groups[length] for length in sorted(groups, reverse=True)]


def _needs(term: Term, rows: range) -> range:
    """Returns the rows of its inputs that a term needs for these rows of its own. Some may lie before the first."""
    if term.reads is Reads.EARLIER_ROW:
        return range(rows.start - term.days, rows.stop - term.days, rows.step)
    if term.reads is Reads.WINDOW:
        return range(rows.start - term.days + 1, rows[-1] + 1)
    if term.reads is Reads.ALL_THE_PAST:
        return range(rows[-1] + 1)
    return rows


def _existing(rows: range) -> range:
    """Returns those of the rows that a panel has."""
    return rows if rows.start >= 0 else range(rows.start % rows.step, rows.stop, rows.step)


class _Computation:
    """One stretch of rows. A node's values are kept until the last node that reads them has been computed."""

    def __init__(self, fields: Fields, width: int) -> None:
        self._fields = fields
        self._width = width
        self._rows: dict[_Node, range] = {}
        self._readers: Counter[_Node] = Counter()
        self._values: dict[_Node, np.ndarray] = {}

    def each(self, terms: Sequence[Term], rows: range) -> Iterator[np.ndarray]:
        """Yields each term's (rows, tickers)."""
        self._plan(terms, rows)
        for term in terms:
            yield self._spread(self._read(term, rows), rows)

    def _plan(self, terms: Sequence[Term], rows: range) -> None:
        """Finds the rows and the readers of each node. A term is deeper than its inputs, so it has its turn first."""
        by_depth: dict[int, dict[_Node, None]] = {}

        def want(term: Term, wanted: range) -> None:
            wanted = _existing(wanted)
            if wanted and term.reads is not Reads.NUMBER:
                node = _Node.of(term, wanted)
                held = self._rows.get(node, wanted)
                self._rows[node] = range(min(held.start, wanted.start), max(held.stop, wanted.stop), wanted.step)
                self._readers[node] += 1
                by_depth.setdefault(term.depth, {})[node] = None

        for term in terms:
            want(term, rows)
        for depth in range(max(by_depth, default=0), 0, -1):
            for node in by_depth.get(depth, ()):
                for source in node.term.inputs:
                    want(source, _needs(node.term, self._rows[node]))

    def _spread(self, values: np.ndarray, rows: range) -> np.ndarray:
        """Returns the values as (rows, tickers), though they may be a single number."""
        return values if values.ndim else np.broadcast_to(values, (len(rows), self._width))

    def _read(self, term: Term, rows: range) -> np.ndarray:
        """Returns a term's values on these rows, which are missing before the first. They must not be changed."""
        if term.reads is Reads.NUMBER:
            return np.array(term.value)
        existing = _existing(rows)
        if not existing:
            return np.full((len(rows), self._width), np.nan)
        node = _Node.of(term, existing)
        if node not in self._values:
            self._values[node] = self._compute(term, self._rows[node])
        self._readers[node] -= 1
        held = self._values[node] if self._readers[node] else self._values.pop(node)
        values = held[self._rows[node].index(existing.start) :][: len(existing)]
        if len(existing) == len(rows):
            return values
        return np.concatenate([np.full((len(rows) - len(existing), self._width), np.nan), values])

    def _compute(self, term: Term, rows: range) -> np.ndarray:
        own_rows = slice(rows.start, rows.stop, rows.step)
        if term.reads is Reads.FIELD:
            return self._fields(str(term.options[0]))[own_rows]
        needed = _needs(term, rows)
        inputs = []
        for source in term.inputs:
            values = self._read(source, needed)
            inputs.append(values if term.reads is Reads.SAME_ROW else self._spread(values, needed))
        if term.kernel is None:
            return inputs[0]
        if term.reads is Reads.WINDOW:
            skips_gaps, *options = term.options
            return term.kernel(Window(term.days, rows.step, bool(skips_gaps)), *inputs, *options)
        if term.reads is Reads.ALL_THE_PAST:
            return term.kernel(*inputs, *term.options)[own_rows]
        return term.kernel(*inputs)
