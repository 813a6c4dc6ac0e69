"""What all the tickers did during a window. It uses no label, and no day outside the window."""

import math

import numpy as np

from learnable.features.windows import is_usable
from learnable.stats.rows import autocorrelation, beta, correlation, less_the_market, standardised

# Tickers are sorted by each characteristic into this many portfolios, lowest first.
_SORTS = [("volatility", 3), ("volatility", 6), ("correlation", 3), ("beta", 3), ("autocorrelation", 3)]
# One stock's takeover or data error must not move the market, or choose its peers.
MOVE_CAP = 0.2
# Every window meets every ticker, so a larger market is thinned evenly.
MAX_TICKERS = 5000
PEERS = 25
CLOSEST_PEERS = 5
_ROWS_AT_ONCE = 500
# A higher correlation is that of a stock with itself.
_SAME_STOCK = 1 - 1e-9


class Market:
    """The market in one window, from (tickers, days) closes. Tickers with a gap or no movement are left out.

    returns: (tickers, days) log returns, calmest ticker first.
    mean: (1, days), the market's return.
    portfolios: the (1, days) return of each sorted portfolio, by its name.
    """

    def __init__(self, prices: np.ndarray) -> None:
        returns = np.diff(np.log(prices[is_usable(prices)]), axis=1)
        by_volatility = np.argsort(returns.std(axis=1), kind="stable")
        step = math.ceil(len(returns) / MAX_TICKERS)
        self.returns = returns[by_volatility[::step]]

        capped = self.returns.clip(-MOVE_CAP, MOVE_CAP)
        self._capped = capped
        self.mean = capped.mean(axis=0, keepdims=True)
        self._characteristics = {
            "volatility": capped.std(axis=1),
            "correlation": correlation(capped, self.mean),
            "beta": beta(capped, self.mean),
            "autocorrelation": autocorrelation(capped),
        }
        self.portfolios = self._sorted_portfolios()

    def _sorted_portfolios(self) -> dict[str, np.ndarray]:
        """Returns each portfolio's daily mean return, by a name such as `beta 1/3`."""
        portfolios = {}
        for characteristic, count in _SORTS:
            order = np.argsort(self._characteristics[characteristic], kind="stable")
            for number, members in enumerate(np.array_split(order, count), start=1):
                name = f"{characteristic} {number}/{count}"
                if len(members):
                    portfolios[name] = self._capped[members].mean(axis=0, keepdims=True)
                else:
                    # There are fewer tickers than portfolios.
                    portfolios[name] = self.mean
        return portfolios

    def peer_statistics(self, returns: np.ndarray) -> dict[str, np.ndarray]:
        """Returns how closely each row follows the other stocks most like it, and what kind of stocks those are.

        `peers` are found by returns, and `own_peers` by what is left of them after the market's part.
        """
        capped = returns.clip(-MOVE_CAP, MOVE_CAP)
        residuals = less_the_market(capped, self.mean)
        candidates_residuals = less_the_market(self._capped, self.mean)
        by_returns = self._describe_peers("peers", capped, self._capped)
        by_residuals = self._describe_peers("own_peers", residuals, candidates_residuals)
        return by_returns | by_residuals

    def _describe_peers(self, name: str, rows: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """Returns each row's mean correlation with its peers and with the closest, and its peers' mean ranks."""
        from scipy.stats import rankdata

        peers, correlations = _most_correlated(rows, candidates)
        closest = np.sort(correlations, axis=1)[:, -CLOSEST_PEERS:]
        volatility_ranks = rankdata(self._characteristics["volatility"])
        correlation_ranks = rankdata(self._characteristics["correlation"])
        return {
            f"{name}_tie": correlations.mean(axis=1),
            f"{name}_closest_tie": closest.mean(axis=1),
            f"{name}_volatility": volatility_ranks[peers].mean(axis=1),
            f"{name}_market_correlation": correlation_ranks[peers].mean(axis=1),
        }


def _most_correlated(rows: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the positions of each row's peers among the candidates, and its correlations with them."""
    others = max(len(candidates) - 1, 1)
    count = min(PEERS, others)
    # So scaled that a product with a standardised row is a correlation.
    scaled = standardised(candidates) / candidates.shape[1]
    peers = np.empty((len(rows), count), int)
    peer_correlations = np.empty((len(rows), count))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = slice(start, start + _ROWS_AT_ONCE)
        correlations = standardised(rows[batch]) @ scaled.T
        correlations[correlations > _SAME_STOCK] = -1
        peers[batch] = np.argpartition(correlations, -count, axis=1)[:, -count:]
        peer_correlations[batch] = np.take_along_axis(correlations, peers[batch], axis=1)
    return peers, peer_correlations
