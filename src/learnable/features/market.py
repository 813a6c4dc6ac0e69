"""What all the tickers did during a window. It uses no label, and no day outside the window."""

import math

import numpy as np
from scipy.stats import rankdata

from learnable.features.windows import is_usable
from learnable.stats.rows import beta, correlation, less_the_market, standardised

# Tickers are ranked by each trait and cut into this many portfolios, lowest first.
_CUTS = [("volatility", 3), ("volatility", 6), ("correlation", 3), ("beta", 3), ("autocorrelation", 3)]
# One stock's takeover or data error must not move the market, or choose its peers.
MOVE_CAP = 0.2
# Every window meets every ticker, so a larger market is thinned evenly.
MAX_TICKERS = 5000
PEERS, CLOSEST_PEERS = 25, 5
_ROWS_AT_ONCE = 500
_SAME_STOCK = 1 - 1e-9


class Market:
    def __init__(self, prices: np.ndarray) -> None:
        """From (tickers, length) closes, of which those with a gap or no movement are left out."""
        returns = np.diff(np.log(prices[is_usable(prices)]), axis=1)
        step = math.ceil(len(returns) / MAX_TICKERS)
        self.returns = returns[np.argsort(returns.std(axis=1), kind="stable")[::step]]
        self._capped = capped = self.returns.clip(-MOVE_CAP, MOVE_CAP)
        self.mean = capped.mean(axis=0, keepdims=True)
        self._traits = {
            "volatility": capped.std(axis=1),
            "correlation": correlation(capped, self.mean),
            "beta": beta(capped, self.mean),
            "autocorrelation": correlation(capped[:, 1:], capped[:, :-1]),
        }
        # Each portfolio's daily mean return, as (1, days).
        self.portfolios = {
            f"{trait} {number}/{count}": capped[members].mean(axis=0, keepdims=True) if len(members) else self.mean
            for trait, count in _CUTS
            for number, members in enumerate(np.array_split(np.argsort(self._traits[trait], kind="stable"), count), 1)
        }

    def peer_statistics(self, returns: np.ndarray) -> dict[str, np.ndarray]:
        """How closely each row follows the other stocks most like it, and what kind of stocks those are."""
        whole = [returns.clip(-MOVE_CAP, MOVE_CAP), self._capped]
        own = [less_the_market(rows, self.mean) for rows in whole]
        ranks = {trait: rankdata(self._traits[trait]) for trait in ("volatility", "correlation")}
        statistics: dict[str, np.ndarray] = {}
        for name, (rows, candidates) in {"peers": whole, "own_peers": own}.items():
            peers, ties = _most_correlated(rows, candidates)
            statistics |= {
                f"{name}_tie": ties.mean(axis=1),
                f"{name}_closest_tie": np.sort(ties, axis=1)[:, -CLOSEST_PEERS:].mean(axis=1),
                f"{name}_volatility": ranks["volatility"][peers].mean(axis=1),
                f"{name}_market_correlation": ranks["correlation"][peers].mean(axis=1),
            }
        return statistics


def _most_correlated(rows: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each row's peers among the candidates, and its correlations with them."""
    count, candidates = min(PEERS, max(len(candidates) - 1, 1)), standardised(candidates) / candidates.shape[1]
    peers, ties = np.empty((len(rows), count), int), np.empty((len(rows), count))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        correlations = standardised(rows[part]) @ candidates.T
        correlations[correlations > _SAME_STOCK] = -1
        peers[part] = np.argpartition(correlations, -count, axis=1)[:, -count:]
        ties[part] = np.take_along_axis(correlations, peers[part], axis=1)
    return peers, ties
