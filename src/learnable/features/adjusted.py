"""A bar's other fields, adjusted for splits and dividends as its close is."""

import numpy as np

from learnable.core.panel import Panel


def adjusted(panel: Panel, field: str) -> np.ndarray:
    """Returns a price, or the volume. The volume is adjusted the other way, so the money that was traded stays."""
    raw = panel.values(field)
    raw_close = panel.values("close")
    factor = panel.closes / raw_close
    if field == "volume":
        return raw / factor
    # A price that equals the close must still do so. Else a bar with no range divides rounding errors.
    return np.where(raw == raw_close, panel.closes, raw * factor)
