"""What formulas are computed from: a panel's fields, by the names that formulas know them by."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from learnable.core.errors import UserError, blaming, suggest
from learnable.core.panel import DELISTING_RETURN, Panel
from learnable.data.files.vocabulary import is_a_market_cap
from learnable.features.adjusted import adjusted
from learnable.features.formulas.computing import values_at
from learnable.features.formulas.listing import Formula
from learnable.features.formulas.operators import GROUPS, LISTED, ROW, UNIVERSE
from learnable.features.formulas.parsing import parse, pointing_at_field

_ADJUSTED = ("open", "high", "low", "vwap", "volume")
_AS_TRADED = {"traded_close": "close", "traded_volume": "volume"}
# So many values are computed at once, at most.
VALUES_AT_ONCE = 12_000_000
_ADVICE = {
    "vwap": "Give the prices a column `vwap`, or write (high + low + close) / 3 in its place.",
    "cap": "Give a column `market_cap`, in the prices or in a table under `extra`.",
}


class Market:
    """The fields of one panel. Each is made when a formula first needs it.

    universe: gives (times, tickers), which says who is ranked on each day. Without it, each series stands alone.
    groups: gives each one's group, in the same shape.
    """

    def __init__(
        self,
        panel: Panel,
        universe: Callable[[], np.ndarray] | None = None,
        groups: Callable[[], np.ndarray] | None = None,
    ) -> None:
        self._panel = panel
        self._universe = universe
        self._groups = groups
        self._made: dict[str, np.ndarray] = {}
        # By a formula's name for it, the panel's names. What a delisting will take is not known on the last day.
        self._headers: dict[str, list[str]] = {}
        for header in sorted(panel.fields.keys() - {DELISTING_RETURN}):
            self._headers.setdefault(re.sub(r"\s", "_", header.lower()), []).append(header)
        self._headers["close"] = ["adj_close"]
        self._headers |= {name: [header] for name, header in _AS_TRADED.items() if header in panel.fields}
        if caps := list(filter(is_a_market_cap, panel.fields)):
            self._headers.setdefault("cap", caps)

    def values(self, formulas: Sequence[Formula], rows: np.ndarray, columns: np.ndarray) -> Iterator[np.ndarray]:
        """Yields (formulas, cells), for some of the formulas at a time. The cells are in order of their rows."""
        self.require_fields(formulas)
        at_once = VALUES_AT_ONCE // len(rows) + 1
        for first in range(0, len(formulas), at_once):
            terms = [parse(formula.text) for formula in formulas[first : first + at_once]]
            yield values_at(terms, self._made.__getitem__, len(self._panel.tickers), rows, columns)

    def require_fields(self, formulas: Sequence[Formula]) -> None:
        """Makes the fields that the formulas need, and refuses a formula that needs one which is not there."""
        for formula in formulas:
            for name in sorted(parse(formula.text).fields - self._made.keys()):
                with blaming(formula.setting, formula.place):
                    self._made[name] = self._field(name, formula.text)

    def _field(self, name: str, text: str) -> np.ndarray:
        panel = self._panel
        if name == ROW:
            return np.broadcast_to(np.arange(len(panel.times), dtype=float)[:, None], panel.closes.shape)
        if name == LISTED:
            return np.where(np.logical_or.accumulate(~np.isnan(panel.closes)), 0.0, np.nan)
        if name == UNIVERSE and self._universe:
            return np.where(self._universe(), 0.0, np.nan)
        if name == GROUPS and self._groups:
            return self._groups().astype(float)
        headers = self._headers.get(name, [])
        if len(headers) != 1:
            raise UserError(self._why_not(name, headers) + pointing_at_field(text, name))
        if name in _ADJUSTED:
            return adjusted(panel, headers[0])
        values = panel.fields[headers[0]]
        return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values

    def _why_not(self, name: str, headers: list[str]) -> str:
        if headers:
            return f"'{name}' could be any of the columns {', '.join(headers)}. Keep one of them, or rename them."
        advice = _ADVICE.get(name) or suggest(name, sorted([*self._headers, "returns"]))
        return f"the formula needs '{name}', which the data lacks. {advice}"
