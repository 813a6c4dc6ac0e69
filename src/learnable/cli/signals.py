"""Ends a command plainly on Ctrl-C or SIGTERM."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def stopping_plainly() -> Iterator[None]:
    """Unwinds the block on either signal, so that its drafts are removed. Exits as shells expect after a signal."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    previous = {}
    for number in (signal.SIGINT, signal.SIGTERM):
        # A shell starts a background command deaf to Ctrl-C, which is meant for another.
        if signal.getsignal(number) != signal.SIG_IGN:
            previous[number] = signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in previous.items():
            # A run has set handlers of its own, which last until it exits.
            if signal.getsignal(number) is interrupt:
                signal.signal(number, handler)
        # Whatever was raised: a library may turn the interrupt into another error.
        if received:
            print("\nlearnable: stopped.", file=sys.stderr)
            sys.exit(128 + received[0])
