"""Both studies, through the real Snakemake."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import xgboost
from frozen import FROZEN, assert_frozen
from harness import SMALL, Project, only, study
from sklearn.metrics import balanced_accuracy_score

import learnable
from learnable.core.spreadsheet import write_csv
from learnable.study.load import load_settings


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("both"), FROZEN)
    project.output = project.run()
    return project


@pytest.mark.parametrize("name", ["market_cap", "direction"])
def test_the_frozen_scores_hold(finished, name):
    if name == "market_cap" and not xgboost.__version__.startswith("3.5."):
        pytest.skip("these scores are those of XGBoost 3.5, and other versions grow other trees")
    assert_frozen(finished.table(f"{name}/scores.csv"), name)


@pytest.mark.parametrize(("name", "task"), [("market_cap", "charts"), ("direction", "direction")])
def test_evaluate_equals_the_workflow(finished, name, task):
    with pytest.MonkeyPatch.context() as patch:
        # `evaluate` has no keyword for the settings of built-in models.
        config = {"models": FROZEN["models"]}
        patch.setattr("learnable.study.evaluating.load_settings", lambda given: load_settings(config, given))
        result = learnable.evaluate(task=task, **FROZEN["studies"][name])
    own_files = ["sweep"] if task == "charts" else []
    assert (finished.results / name / "sweep.csv").exists() == bool(own_files)
    for table in ("scores", "comparisons", "baselines", *own_files):
        write_csv(result.tables[table], text := io.StringIO())
        assert text.getvalue() == (finished.results / name / f"{table}.csv").read_text()
    assert result.findings == (finished.results / name / "findings.txt").read_text()


def test_without_a_terminal_progress_is_a_few_plain_lines(finished):
    progress = finished.output.rpartition("jobs done")[0] + "jobs done"
    assert re.fullmatch(r"(.*\n){0,3}(\d+ of \d+ jobs done\n?){4}", progress)
    assert "\r" not in finished.output
    assert len(finished.output.splitlines()) < 80


def test_the_public_files_have_their_columns(finished):
    columns = {
        "prices.parquet": "date ticker open high low close adj_close volume",
        "samples.parquet": "sample ticker start end label",
        "scores.csv": "features selector model protocol n_test accuracy balanced_accuracy precision recall f1 auc "
        "balanced_accuracy_low balanced_accuracy_high auc_low auc_high p_value p_bonferroni p_adjusted verdict",
    }
    for name in ("market_cap", "direction"):
        for path, expected in columns.items():
            assert " ".join(finished.table(f"{name}/{path}").columns).startswith(expected)
    assert " ".join(finished.table("market_cap/sweep.csv")).startswith("encoding terms model protocol n_test accuracy")
    assert list(finished.table("direction/folds/holdout.parquet")) == ["fold", "sample", "role"]


def test_scores_follow_from_the_stored_predictions_and_folds(finished):
    for name in ("market_cap", "direction"):
        samples = finished.table(f"{name}/samples.parquet")
        for row in finished.table(f"{name}/scores.csv").itertuples():
            made = finished.table(
                f"{name}/predictions/{row.features}/{row.selector}/{row.model}/{row.protocol}.parquet"
            )
            tested = finished.table(f"{name}/folds/{row.protocol}.parquet").query("role == 'test'")
            np.testing.assert_array_equal(made[["fold", "sample"]], tested[["fold", "sample"]])
            expected = balanced_accuracy_score(samples["label"][made["sample"]], made["predicted"])
            assert row.balanced_accuracy == pytest.approx(expected)


def test_sweep_points_past_the_last_distinct_term_share_a_fit_and_get_no_verdict(finished):
    sweep = finished.table("market_cap/sweep.csv").query("protocol == 'unseen'").set_index("terms")
    assert sweep["distinct_terms"].to_dict() == {5: 5, 25: 21, 30: 21}
    assert sweep["auc"][25] == sweep["auc"][30]
    assert "verdict" not in sweep
    assert "complex_21" not in finished.output.rpartition("jobs done")[2]


def test_the_best_direction_variant_is_chosen_by_cross_validation(finished):
    scores = finished.table("direction/scores.csv").query("protocol == 'holdout'")
    assert list(scores.index[scores["best"]]) == [scores["cv_auc"].idxmax()]
    baselines = finished.table("direction/baselines.csv").query("protocol == 'holdout'").set_index("features")
    tested = finished.table("direction/samples.parquet")["label"].iloc[-scores["n_test"][0] - 1 :].to_numpy()
    assert baselines["accuracy"]["always_up"] == pytest.approx(tested[1:].mean())
    assert baselines["accuracy"]["same_as_today"] == pytest.approx((tested[1:] == tested[:-1]).mean())


def test_the_run_ends_with_tables_findings_and_where_to_look(finished):
    ending = " ".join(finished.output.rpartition("jobs done")[2].split())
    for text in ("SIMULATED", "rfecv / rbf_svm", "one-column baseline volatility", "results/direction/"):
        assert text in ending
    assert set(finished.table("market_cap/scores.csv")["data"]) == {"SIMULATED"}
    assert "data" not in finished.table("direction/scores.csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (study("market_cap", featurs=[]), "studies.market_cap.featurs: unknown key"),
        (study("direction", prices="gone.csv"), "studies.direction.prices: 'gone.csv' matches no file"),
    ],
)
def test_a_bad_config_starts_no_job(tmp_path, change, message):
    project = Project(tmp_path).with_data().edit(change)
    assert project.refusal().count(message) == 1
    assert not project.results.exists()


def test_bad_data_gets_one_message(tmp_path):
    project = Project(tmp_path, SMALL).with_data().edit(only("direction", start="2019-10-01", splits={"cv_splits": 20}))
    assert project.edit(study("direction", selectors=["all", "pca_2"])).refusal().count("splits.cv_splits: ") == 1


@pytest.mark.slow
def test_a_tiny_universe_is_not_shown_and_says_why(tmp_path):
    changes = {
        "universe": {"size": 12},
        "protocols": ["unseen", "matched"],
        "splits": {"price_tolerance": 1e-9},
    }
    project = Project(tmp_path).with_data().edit(only("market_cap", **changes))
    assert "too little data" in " ".join(project.run().split())
    scores = project.table("market_cap/scores.csv")
    assert set(scores["verdict"]) == {"not shown"}
    assert pd.isna(scores["balanced_accuracy_low"]).all()
