from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from harness import quick, series
from sklearn.metrics import balanced_accuracy_score

from learnable.stats.overfitting import overfitting_probability


@pytest.mark.parametrize(
    ("performance", "expected"),
    [
        pytest.param([[3, 3, 3, 3], [1, 2, 1, 2], [2, 1, 0, 0]], 0, id="one is always best"),
        pytest.param([[7, -1, -2, -4], [-7, 1, 2, 4], [0, 0, 0, 0]], 1, id="each gain is given back"),
        pytest.param([[1, 2, 3, 4]] * 3, 0.5, id="all are the same"),
        # The first wins on blocks 01, 02 and 12 and loses on the other three halves, which are their opposites.
        pytest.param([[1, 1, 1, -2], [0, 0, 0, 0]], 1, id="one bad block"),
        # Only the halves 01 and 23 disagree.
        pytest.param([[3, 3, -1, -1], [0, 0, 0, 0]], 2 / 6, id="two of six halves"),
    ],
)
def test_known_probabilities(performance, expected):
    assert overfitting_probability(np.array(performance, float)) == pytest.approx(expected)


def test_it_is_the_share_of_negative_logits_in_the_papers_procedure():
    performance, logits = np.random.default_rng(0).normal(size=(6, 8)), []
    for half in combinations(range(8), 4):
        best = performance[:, half].mean(axis=1).argmax()
        rank = pd.Series(np.delete(performance, half, axis=1).mean(axis=1)).rank()[best] / 7
        logits.append(np.log(rank / (1 - rank)))
    assert overfitting_probability(performance) == pytest.approx(np.mean(np.array(logits) < 0))


def test_luck_gives_a_half():
    draws = np.random.default_rng(0).normal(size=(500, 10, 8))
    assert np.mean([overfitting_probability(draw) for draw in draws]) == pytest.approx(0.5, abs=0.04)


def test_a_study_in_which_one_signal_knows_the_answer_is_not_overfitted():
    prices = series()
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a", "b"])
    table = noise.assign(date=prices["date"], answer=prices["close"].pct_change().shift(-1).fillna(0))
    result = quick(prices, extra={"x": {"file": table, "lag": 0}}, features=[], signals=["x_a", "x_answer", "x_b"])
    assert result.tables["overfitting"][["variants", "blocks", "probability"]].values.tolist() == [[3, 16, 0]]
    assert "The probability of backtest overfitting among 3 variants is 0%" in result.findings


def test_cpcv_gives_five_paths_and_no_verdict():
    result = quick(series(), protocols=["cpcv"], features=["reversal", "low_volatility"])
    assert result.verdict == "in-period" and set(result.scores["verdict"]) == {"in-period"}
    assert result.tables["overfitting"].empty
    assert "gives no verdict" in result.findings and "over 5 paths" in result.findings

    made, paths = (table.query("features == 'reversal'") for table in (result.predictions, result.tables["paths"]))
    assert made["fold"].nunique() == 15
    assert made["sample"].value_counts().to_dict() == dict.fromkeys(result.samples["sample"], 5)
    # A day that is tested five times counts once.
    assert set(result.scores["n_test"]) == {len(result.samples)}
    by_path = [made.sort_values("fold").groupby("sample").nth(path) for path in range(5)]
    expected = [balanced_accuracy_score(path["label"], path["predicted"]) for path in by_path]
    assert paths["balanced_accuracy"].tolist() == pytest.approx(expected)
