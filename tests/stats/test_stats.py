import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.regression.linear_model import OLS

from learnable.config.sections import Statistics
from learnable.stats.dependence import Bootstrap, Days, TickersAndDates, date_blocks
from learnable.stats.evidence import Evidence
from learnable.stats.inference import Inference
from learnable.stats.judge import judge
from learnable.stats.metrics import AUC, BALANCED_ACCURACY
from learnable.stats.outcomes import Outcome, against_chance
from learnable.stats.ranks import balanced_accuracy, mean_ranks
from learnable.tasks.common.classes import class_score_table, period_table
from learnable.tasks.common.comparisons import compare
from learnable.tasks.common.tables import verdict_columns
from learnable.tasks.direction.diagnostics import error_tables
from learnable.tasks.examination import VariantOutcome, in_period

STATISTICS = Statistics(alpha=0.05, confidence=0.95)


def panel(right, tickers=40, periods=8, seed=0):
    """Predictions that are right with the probability `right(rows)`."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"ticker": np.repeat(np.arange(tickers), periods), "period": np.tile(np.arange(periods), tickers)}
    )
    label = rows["ticker"] % 2
    predicted = np.where(rng.random(len(rows)) < right(rows), label, 1 - label)
    return rows.assign(
        label=label, predicted=predicted, score=predicted + rng.normal(size=len(rows)), fold=0, sample=rows.index
    )


def result(rows, features="f", role="variant", protocol="unseen"):
    key = {"features": features, "selector": "all", "model": "m", "protocol": protocol, "role": role}
    return VariantOutcome(key, rows, TickersAndDates(rows, 2), in_period(protocol))


def score(rows, **key):
    outcomes = [result(rows, **key)]
    return class_score_table(outcomes, judge(Evidence(outcomes, BALANCED_ACCURACY))).iloc[0]


def test_metrics_match_scikit_learn():
    rows = panel(lambda rows: 0.7).iloc[13:].assign(score=lambda rows: rows["score"].round())
    row = score(rows)
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        assert row[name] == pytest.approx(getattr(metrics, f"{name}_score")(rows["label"], rows["predicted"]))
    assert row["auc"] == pytest.approx(metrics.roc_auc_score(rows["label"], rows["score"]))


@pytest.mark.parametrize("changes", [{}, {"predicted": 1}, {"label": 0}, {"label": 0, "predicted": 1}])
def test_the_classification_report_matches_scikit_learn(changes):
    rows = panel(lambda rows: 0.7).iloc[13:].assign(**changes)
    ours = error_tables([result(rows)])["classification_report"].frame
    theirs = metrics.classification_report(
        rows["label"], rows["predicted"], labels=[0, 1], output_dict=True, zero_division=np.nan
    )
    expected = pd.DataFrame(theirs[name] for name in ("0", "1", "macro avg", "weighted avg"))
    np.testing.assert_allclose(ours[["precision", "recall", "f1", "support"]], expected)


def test_the_roc_curve_and_the_ranks_match_their_libraries_where_scores_tie():
    rows = panel(lambda rows: 0.7).assign(score=lambda rows: rows["score"].round(1))
    curve = error_tables([result(rows)])["roc"].frame
    expected = np.interp(curve["false_positive_rate"], *metrics.roc_curve(rows["label"], rows["score"])[:2])
    np.testing.assert_allclose(curve["true_positive_rate"], expected)
    np.testing.assert_array_equal(mean_ranks(rows["score"].to_numpy()), stats.rankdata(rows["score"]))


def test_auc_is_taken_within_each_fold():
    rows = pd.DataFrame({"label": [0, 1, 0, 1], "score": [0, 1, 10, 11], "fold": [0, 0, 1, 1]})
    assert AUC.estimate(rows, np.arange(len(rows))).value == 1


def test_auc_influence_gives_the_variance_of_hanley_and_mcneil_under_the_null():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"label": np.arange(6000) % 3 // 2, "score": rng.normal(size=6000), "fold": 0})
    assert (AUC.estimate(rows, np.arange(len(rows))).influence ** 2).sum() == pytest.approx(
        6001 / (12 * 2000 * 4000), rel=0.05
    )


def test_when_dates_dominate_the_test_is_a_t_test_of_the_date_blocks():
    rows = panel(lambda rows: np.array([0.9, 0.45, 0.8, 0.55])[rows["period"] // 2], tickers=200, seed=2)
    blocks = (rows["label"] == rows["predicted"]).groupby(rows["period"] // 2).mean()
    expected = stats.ttest_1samp(blocks, 0.5).pvalue
    row = score(rows)
    assert row["p_value"] == pytest.approx(expected, rel=0.02)
    assert (row["verdict"], row["balanced_accuracy"] > 0.65) == ("not shown", True)


def test_tickers_that_are_always_right_or_always_wrong_count_once():
    rows = panel(lambda rows: rows["ticker"] < 26)
    right = (rows["label"] == rows["predicted"]).astype(float)
    clustered = OLS(right, np.ones(len(rows))).fit(cov_type="cluster", cov_kwds={"groups": rows["ticker"]}).bse.iloc[0]
    by_row = right.var(ddof=0) / len(rows)
    error = TickersAndDates(rows, 2).standard_errors([result(rows).estimate(BALANCED_ACCURACY).influence])[0].error
    assert error**2 == pytest.approx(2 * clustered**2 - by_row)
    assert score(rows)["verdict"] == "not shown"


def test_a_steady_edge_is_learnable_but_only_on_later_dates():
    rows = panel(lambda rows: 0.7, tickers=200)
    assert score(rows)["verdict"] == "learnable"
    assert score(rows, protocol="random")["verdict"] == "in-period"


def test_the_bootstrap_of_days_widens_with_runs_of_luck():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 3000)
    days = Days(3000, Bootstrap(20, 1000, 0), labels)

    def error(right):
        rows = pd.DataFrame({"label": labels, "predicted": np.where(right, labels, 1 - labels)})
        return days.standard_errors([BALANCED_ACCURACY.estimate(rows, days.units).influence])[0].error

    assert error(rng.random(3000) < 0.5) == pytest.approx(0.5 / np.sqrt(3000), rel=0.15)
    assert error(np.repeat(rng.random(750) < 0.5, 4)) == pytest.approx(0.5 / np.sqrt(750), rel=0.15)


def test_corrections_for_multiple_tests():
    """No two of these share their rows, so the step-down is nearly Holm's."""
    family = []
    for p_value, role in [(0.01, "variant"), (0.04, "variant"), (0.03, "benchmark"), (0.005, "baseline")]:
        family.append(result(panel(lambda rows: 0.5, 200).assign(sample=len(family)), role=role))
        family[-1].inferences[BALANCED_ACCURACY, 0.95] = Inference(0.5, 0.6, p_value, 0.02, 1e9)
    table = verdict_columns(judge(Evidence(family, BALANCED_ACCURACY)))
    np.testing.assert_allclose(table["p_bonferroni"], [0.02, 0.08, np.nan, np.nan])
    np.testing.assert_allclose(table["p_adjusted"], [0.03, 0.06, 0.06, 0.02], rtol=0.02)
    assert list(table["verdict"]) == ["learnable", "not shown", "not shown", "learnable"]
    assert table["detectable_edge"][1] == pytest.approx((2.4977 + 0.8416) * 0.02, rel=1e-4)


@pytest.mark.parametrize(
    ("size", "reason"),
    [({"tickers": 8}, "10 test tickers"), ({"periods": 5}, "3 blocks"), ({"tickers": 0}, "has 0")],
)
def test_too_little_data_gives_a_reason_and_no_interval(size, reason):
    row = score(panel(lambda rows: 1, **size))
    assert (row["verdict"], reason in row["reason"]) == ("not shown", True)
    assert row[["balanced_accuracy_low", "auc_high", "p_value", "p_adjusted", "detectable_edge"]].isna().all()


def test_one_answer_for_every_row_is_exactly_chance():
    row = score(panel(lambda rows: 1).assign(predicted=1))
    assert row[["balanced_accuracy_low", "balanced_accuracy_high", "p_value"]].tolist() == [0.5, 0.5, 1]
    assert row["detectable_edge"] > 0.05


def test_a_score_far_below_chance_is_not_learnable():
    assert score(panel(lambda rows: 0.1, tickers=200))[["p_value", "verdict"]].tolist() == [1, "not shown"]


def test_a_short_last_block_joins_its_neighbour():
    assert date_blocks(np.arange(6, 13), 2).tolist() == [0, 0, 1, 1, 2, 2, 2]


def test_paired_comparisons():
    best, close = (result(panel(lambda rows, p=p: p, 400), f"f{p}") for p in (0.7, 0.7000001))
    poor = result(panel(lambda rows: 0.5, 400, seed=1), "poor")
    baseline = result(panel(lambda rows: 0.9, 400, seed=2), "b", "baseline")
    table = compare([best, close, poor, baseline], best, BALANCED_ACCURACY, STATISTICS).set_index(
        ["against", "features"]
    )
    assert table["outcome"]["best variant"].to_dict() == {
        "f0.7000001": "cannot be told apart",
        "poor": "worse",
    }
    row = table.loc["best baseline", "f0.7"]
    assert row["difference_low"] < -0.2 < row["difference_high"] < 0


def test_the_score_of_each_period():
    rows = panel(lambda rows: rows["period"] % 2).assign(start=0, end=1)
    assert period_table([result(rows)]).frame["balanced_accuracy"].tolist() == [0, 1] * 4


def test_a_rare_class_that_is_nearly_always_predicted_gives_no_false_verdict():
    rng, passed = np.random.default_rng(0), 0
    labels = (np.arange(600) % 20 == 0).astype(int)
    days = Days(600, Bootstrap(10, 200, 0), labels)
    for _ in range(200):
        rows = pd.DataFrame({"label": labels, "predicted": (rng.random(600) < 0.95).astype(int), "score": 0, "fold": 0})
        passed += against_chance([Outcome({}, rows, days)], BALANCED_ACCURACY, 0.95)[0].p_value < 0.05
    assert passed <= 5


def test_the_least_error_is_that_of_shuffling_the_tickers_labels():
    rows, rng = panel(lambda rows: rows["ticker"] % 3 > 0, tickers=100), np.random.default_rng(0)
    dealt = (rng.permutation(100)[rows["ticker"]] % 2 for _ in range(2000))
    spread = np.std([balanced_accuracy(labels, rows["predicted"].to_numpy()) for labels in dealt])
    assert result(rows).estimate(BALANCED_ACCURACY).least_error == pytest.approx(spread, rel=0.05)
