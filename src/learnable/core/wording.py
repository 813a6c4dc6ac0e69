"""How numbers are written for people."""

import math


def percent(value: float) -> str:
    """Returns 0.523 as "52.3%"."""
    return "n/a" if math.isnan(value) else f"{100 * value:.1f}%"


def points(value: float) -> str:
    """Returns a difference of two shares, such as 0.023, as "2.3 points"."""
    return f"{100 * value:.1f} points"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Returns "1 day" or "1,200 days"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"
