"""Runs NumPy's work on several cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

# On fewer values, starting the threads costs more than they save.
_FEWEST_VALUES = 200_000
_MOST_THREADS = 4
_THREAD_NAME = "side_by_side"


def cores() -> int:
    """Returns how many cores this process should use."""
    # Snakemake sets this for a job that was given one core.
    if os.environ.get("OMP_NUM_THREADS") == "1":
        return 1
    from joblib import cpu_count

    # Unlike that of `os`, it knows what a container or a cluster allows.
    return cpu_count()


def side_by_side[Part, Done](work: Callable[[Part], Done], parts: Iterable[Part], values: int) -> list[Done]:
    """Returns the work's result for each part, in order. `values` is about how many the parts hold in all."""
    # Work within such work finds the cores busy already.
    is_nested = threading.current_thread().name.startswith(_THREAD_NAME)
    threads = 1 if is_nested or values < _FEWEST_VALUES else min(cores(), _MOST_THREADS)
    if threads == 1:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(threads, _THREAD_NAME) as pool:
        return list(pool.map(work, parts))
