"""The probability of backtest overfitting, after Bailey, Borwein, López de Prado and Zhu."""

import numpy as np
import pandas as pd

from learnable.splits import PROTOCOLS
from learnable.stats.metrics import Metric
from learnable.stats.outcomes import Outcome

MOST_BLOCKS, FEWEST_BLOCKS = 16, 4


def overfitting_probability(performance: np.ndarray) -> float:
    """From (variants, blocks): how often the best on one half of the blocks is below the median on the other."""
    blocks = performance.shape[1]
    subsets = (np.arange(2**blocks)[:, None] >> np.arange(blocks) & 1).astype(bool)
    halves = subsets[subsets.sum(axis=1) == blocks // 2]
    chosen_on, others = halves @ performance.T, ~halves @ performance.T
    chosen = others[np.arange(len(halves)), chosen_on.argmax(axis=1)][:, None]
    lead = np.sign((chosen - others).round(12)).sum(axis=1)
    return float((1 - np.sign(lead)).mean() / 2)


def overfitting_table(outcomes: list[Outcome], metric: Metric) -> pd.DataFrame:
    """A row for each series and protocol that tests several variants on the same later dates."""
    groups: dict[tuple[str | None, str, int], list[Outcome]] = {}
    for one in outcomes:
        if PROTOCOLS[one.key["protocol"]].out_of_time and one.key["role"] != "baseline" and not one.dependence.shortage:
            groups.setdefault((one.key.get("ticker"), one.key["protocol"], one.rows_key), []).append(one)
    rows = []
    for (ticker, protocol, _), peers in groups.items():
        periods = peers[0].dependence.periods
        count = min(MOST_BLOCKS, periods.max() + 1) // 2 * 2
        if len(peers) > 1 and count >= FEWEST_BLOCKS:
            block, estimates = periods * count // (periods.max() + 1), [peer.estimate(metric) for peer in peers]
            # To first order, a score is the mean of these parts.
            parts = np.array([np.bincount(block, e.influence + e.value / len(block), count) for e in estimates])
            row = {"protocol": protocol, "variants": len(peers), "blocks": count}
            rows.append({"ticker": ticker, **row, "probability": overfitting_probability(parts)})
    table = pd.DataFrame(rows, columns=["ticker", "protocol", "variants", "blocks", "probability"])
    return table if "ticker" in outcomes[0].key else table.drop(columns="ticker")
