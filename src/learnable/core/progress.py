"""A progress bar for long work in Python and in `learnable audit`."""

import sys
import threading

from tqdm import tqdm

# Quick work shows nothing. A log or a pipe keeps every update, so it gets few.
_SECONDS_ON_A_SCREEN = 1.0
_SECONDS_IN_A_LOG = 10.0


class ProgressBar(tqdm):  # type: ignore[type-arg]
    """A bar with a lock of its own. tqdm's is a semaphore, which a forked job would leave behind with a warning."""


ProgressBar.set_lock(threading.RLock())


def progress_bar(total: int, doing: str, unit: str) -> ProgressBar:
    """Returns a bar on standard error, which shows once the work has lasted a while and goes when it is closed."""
    is_on_a_screen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    delay = _SECONDS_ON_A_SCREEN if is_on_a_screen else _SECONDS_IN_A_LOG
    return ProgressBar(total=total, desc=doing, unit=unit, leave=False, delay=delay, mininterval=delay / 2, miniters=1)
