"""What a formula is parsed into. Equal terms are one object, so each is computed once."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from threading import Lock
from weakref import WeakValueDictionary

import numpy as np

Kernel = Callable[..., np.ndarray]


class Reads(Enum):
    """Which rows of its inputs a term needs, for one row of its own. None is a later one."""

    NUMBER = auto()
    FIELD = auto()
    SAME_ROW = auto()
    EARLIER_ROW = auto()
    WINDOW = auto()
    ALL_THE_PAST = auto()


@dataclass(frozen=True, eq=False)
class Term:
    reads: Reads
    kernel: Kernel | None
    inputs: tuple[Term, ...]
    # The kernel's further arguments. Of a number or a field, its value or its name.
    options: tuple[float | str, ...]
    # Of a window, its length. Of an earlier row, how far back it lies.
    days: int
    depth: int
    # How many earlier rows it needs, through all its inputs.
    lookback: float
    fields: frozenset[str]

    @property
    def value(self) -> float | None:
        """The number that it is, if it is one."""
        return float(self.options[0]) if self.reads is Reads.NUMBER else None


_made: WeakValueDictionary[object, Term] = WeakValueDictionary()
_lock = Lock()


def term(
    reads: Reads,
    kernel: Kernel | None = None,
    inputs: tuple[Term, ...] = (),
    options: tuple[float | str, ...] = (),
    days: int = 0,
) -> Term:
    """Returns the one term with these parts."""
    key = (reads, kernel, inputs, options, days)
    with _lock:
        if (held := _made.get(key)) is not None:
            return held
        own_lookback = np.inf if reads is Reads.ALL_THE_PAST else days
        fields = {str(options[0])} if reads is Reads.FIELD else set()
        made = Term(
            *key,
            depth=1 + max((one.depth for one in inputs), default=0),
            lookback=own_lookback + max((one.lookback for one in inputs), default=0),
            fields=frozenset(fields.union(*(one.fields for one in inputs))),
        )
        _made[key] = made
        return made


def number(value: float) -> Term:
    """Returns the term of a constant. Adding 0 makes -0 the same as 0."""
    return term(Reads.NUMBER, options=(float(value) + 0.0,))


def field(name: str) -> Term:
    """Returns the term of a field of the bars."""
    return term(Reads.FIELD, options=(name,))


def same_row(kernel: Kernel, *inputs: Term) -> Term:
    """Returns the term of a kernel that needs only the same row of its inputs. Of numbers alone, it is a number."""
    values = [one.value for one in inputs]
    if None in values:
        return term(Reads.SAME_ROW, kernel, inputs)
    with np.errstate(all="ignore"):
        return number(kernel(*np.array(values)[:, None]).item())


def earlier(values: Term, days: int) -> Term:
    """Returns the term of the values so many rows before."""
    if days < 0:
        raise ValueError("no term may read a later row")
    return term(Reads.EARLIER_ROW, inputs=(values,), days=days) if days else values
