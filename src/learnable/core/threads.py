"""Runs NumPy's work on several cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Part = TypeVar("Part")
Done = TypeVar("Done")

# On fewer values, starting the threads costs more than they save.
_FEWEST_VALUES = 200_000
_MOST_THREADS = 4


def side_by_side(work: Callable[[Part], Done], parts: Iterable[Part], values: int) -> list[Done]:
    """Returns the work's result for each part, in order. `values` is about how many the parts hold in all."""
    # Snakemake sets this for a job that was given one core.
    has_one_core = os.environ.get("OMP_NUM_THREADS") == "1"
    if has_one_core or values < _FEWEST_VALUES:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, parts))
