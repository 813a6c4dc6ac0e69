"""The one exception that reaches users as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad settings or data. The message names the cause and the fix."""


def listing(items: Iterable[object], most: int = 12) -> str:
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def suggest(name: object, known: Iterable[str]) -> str:
    choices = list(known)
    close = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"Did you mean '{close[0]}'? " if close else ""
    return f"{hint}Choose from: {listing(choices, 30)}."
