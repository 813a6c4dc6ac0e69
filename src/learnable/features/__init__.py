"""Pure functions of past prices."""

from learnable.registry import Entry

SIGNALS = {
    "momentum": Entry("learnable.features.signals:momentum", "the return from 252 to 21 days ago"),
    "reversal": Entry("learnable.features.signals:reversal", "minus the return of the last 21 days"),
    "low_volatility": Entry(
        "learnable.features.signals:low_volatility", "minus the standard deviation of the last 63 log returns"
    ),
}
