"""Groups, neutral scores, factors and the choice of book, against plain pandas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from harness import Project, only

from learnable import UserError, audit, evaluate

DAYS = pd.bdate_range("2012", periods=700, name="date")
TICKERS = pd.Index([f"T{number:02}" for number in range(40)], name="ticker")
RNG = np.random.default_rng(0)
STYLE = pd.Series(RNG.normal(0.002, 0.005, len(DAYS)), DAYS)
LOADINGS = np.linspace(-1, 1, 40)
RETURNS = RNG.normal(0, 0.01, (700, 1)) + np.outer(STYLE, LOADINGS) + RNG.normal(0, 0.01, (700, 40))
CLOSES = pd.DataFrame(1e4 * np.cumprod(1 + RETURNS, axis=0), DAYS, TICKERS)
SCORES = pd.DataFrame(LOADINGS + RNG.normal(0, 0.5, (700, 40)), DAYS, TICKERS)[5:-15:5]
CAPS = pd.DataFrame(np.exp(RNG.normal(size=SCORES.shape)), SCORES.index, TICKERS)
SECTORS = pd.DataFrame({"ticker": TICKERS, "sector": np.repeat(list("abcd"), 10)})
LABELS = (CLOSES.shift(-6) / CLOSES.shift(-1) - 1).loc[SCORES.index]
# The number of shares is fixed by the close before the purchase.
EARNED = ((CLOSES.shift(-6) - CLOSES.shift(-1)) / CLOSES).loc[SCORES.index]
WITH_CAPS = pd.DataFrame({"score": SCORES.stack(), "market_cap": CAPS.stack()})


def judged(scores=SCORES, **options):
    return audit(scores, CLOSES, tries=None, **{"horizon": 5} | options)


def scaled(sizes):
    return sizes.div(sizes.sum(axis="columns"), axis="index")


PLACES = SCORES.rank(axis="columns", ascending=False)
FROM_THE_MEDIAN = SCORES.sub(SCORES.median(axis="columns"), axis="index").abs()
BOOKS = {
    "top 6": ({"side": "long_only", "top": 6}, scaled(PLACES <= 6)),
    "top fifth": ({"side": "long_only"}, scaled(PLACES <= 8)),
    "both ends": ({"top": 6}, scaled(PLACES <= 6) - scaled(PLACES > 34)),
    "more than there are": ({"top": 500}, scaled(PLACES <= 20) - scaled(PLACES > 20)),
    "by score": ({"side": "long_only", "weights": "score"}, scaled(FROM_THE_MEDIAN * (PLACES <= 8))),
    "by cap": ({"side": "long_only", "weights": "market_cap"}, scaled(CAPS * (PLACES <= 8))),
}


@pytest.mark.parametrize("book", BOOKS)
def test_each_book_earns_what_its_weights_do(book):
    options, weights = BOOKS[book]
    result = judged(WITH_CAPS if book == "by cap" else SCORES, **options)
    record = result.tables["track_record"]
    gross = (weights * EARNED).sum(axis="columns")
    market = (scaled(CAPS) * EARNED).sum(axis="columns") if book == "by cap" else EARNED.mean(axis="columns")
    np.testing.assert_allclose(record["gross_return"], gross, atol=1e-6)
    np.testing.assert_allclose(record["benchmark_return"], market, atol=1e-6)
    found = result.scores.iloc[0]
    a_year = found["sharpe_gross"] ** 2 * gross.var() / gross.mean() ** 2
    assert a_year == pytest.approx(52.2, abs=0.1)
    assert found["alpha_gross"] == pytest.approx(a_year * (gross.mean() - found["beta"] * market.mean()), abs=1e-4)
    assert list(result.scores["features"]) == ["score"]


def test_overlapping_books_share_the_capital():
    record = judged(horizon=10, side="long_only", top=6).tables["track_record"]
    weights = scaled(PLACES <= 6)
    expected = ((weights + weights.shift().fillna(0)) / 2 * EARNED).sum(axis="columns")
    np.testing.assert_allclose(record["gross_return"], expected, atol=1e-6)


def rank_ic(scores):
    return scores.round(9).corrwith(LABELS, axis="columns", method="spearman").mean()


def test_neutral_to_groups_is_the_rank_less_its_groups_mean():
    ranks = SCORES.rank(axis="columns")
    groups = SECTORS.set_index("ticker")["sector"].mask(lambda own: own == "d", "none")
    expected = rank_ic(ranks - ranks.T.groupby(groups).transform("mean").T)
    result = judged(groups=SECTORS[:30], neutral_to="group")
    assert result.scores["rank_ic"].item() == pytest.approx(expected)
    assert expected < rank_ic(SCORES) / 2
    assert "no group form one more (T30" in result.findings


def test_a_dated_group_counts_only_from_its_date():
    first = SECTORS.assign(date=DAYS[0], sector="all")
    dated = pd.concat([first, SECTORS.assign(date=DAYS[350])])
    ranks = SCORES.rank(axis="columns")
    within = ranks - ranks.T.groupby(SECTORS["sector"].to_numpy()).transform("mean").T
    expected = rank_ic(pd.concat([ranks[: DAYS[349]], within[DAYS[350] :]]))
    assert judged(groups=dated, neutral_to="group").scores["rank_ic"].item() == pytest.approx(expected)


@pytest.mark.parametrize("trait", ["size", "beta", "reversal"])
def test_neutral_to_a_trait_is_the_residual_on_its_ranks(trait):
    returns = CLOSES.pct_change()
    market = returns.mean(axis="columns")
    betas = (
        returns.rolling(252, min_periods=63).cov(market).div(market.rolling(252, min_periods=63).var(), axis="index")
    )
    values = {"size": CAPS, "beta": betas, "reversal": -CLOSES.pct_change(21)}[trait].loc[SCORES.index]
    others = values.rank(axis="columns").fillna(20.5) - 20.5
    ranks = SCORES.rank(axis="columns") - 20.5
    slopes = ((ranks * others).sum(axis="columns") / (others**2).sum(axis="columns")).fillna(0)
    found = judged(WITH_CAPS if trait == "size" else SCORES, neutral_to=trait).scores["rank_ic"].item()
    assert found == pytest.approx(rank_ic(ranks - others.mul(slopes, axis="index")), abs=1e-5)


def test_a_factor_takes_away_the_alpha_that_it_explains():
    factors = pd.DataFrame({"style": STYLE, "RF": 0.0001})
    assert judged(trained_until="2000-01-01").scores["alpha_gross_p_value"].item() < 0.01
    result = judged(factors=factors[:600], side="long_only", top=6)
    record = result.tables["track_record"].set_index("date")
    style = (1 + STYLE).rolling(5).apply(np.prod)[record.index] - 1
    interest = 1.0001**5 - 1
    regressors = sm.add_constant(np.column_stack([record["benchmark_return"] - interest, style]))
    fit = sm.OLS(record["gross_return"] - interest, regressors).fit()
    assert result.scores["alpha_gross"].item() == pytest.approx(52.2 * fit.params.iloc[0], abs=1e-3)
    assert result.scores["alpha_gross_p_value"].item() > 0.5
    assert "dates that the factors do not cover" in result.findings


def test_the_interest_on_a_low_beta_is_no_alpha():
    """In the 1980s, when bills paid 9%, each stock earns that and its beta times the market's excess."""
    rng = np.random.default_rng(1)
    days = pd.bdate_range("1979", periods=2500, name="date")
    betas = np.linspace(0.2, 1.8, 40)
    returns = 0.09 / 261 + np.outer(rng.normal(0, 0.01, 2500), betas) + rng.normal(0, 0.005, (2500, 40))
    closes = pd.DataFrame(1e4 * np.cumprod(1 + returns, axis=0), days, TICKERS)
    scores = pd.DataFrame(-betas + np.zeros((2500, 1)), days, TICKERS)[::21]
    checks = audit(scores, closes, tries=None, trained_until="1970-01-01").tables["checks"].set_index("check")["passed"]
    assert checks["The return beats luck"] and not checks["Holds after interest"]


STUDY = {"features": [], "signals": ["momentum", "reversal"], "label": {"horizon": 5}}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"neutral_to": "group"}, "groups: the scores are to be neutral to groups"),
        ({"neutral_to": "size"}, "market cap, which is not known"),
        ({"neutral_to": "betta"}, "Did you mean 'beta'"),
        ({"backtest": {"weights": "momentum"}}, "weights must be above zero"),
        ({"factors": STYLE.resample("ME").sum().to_frame("style")}, "not daily"),
        ({"groups": SECTORS.rename(columns={"sector": "a"}).assign(b="x")}, "Call one `group`"),
        ({"extra": {"sectors": SECTORS}}, "goes under `groups`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_settings_get_a_message(settings, words):
    with pytest.raises(UserError, match=words):
        evaluate(CLOSES, "ranking", **STUDY, **settings)


def test_each_book_is_a_new_try_and_a_cost_is_none():
    def tries(**settings):
        return evaluate(CLOSES, "ranking", **STUDY, **settings).scores["tries"].iloc[0]

    assert [tries(), tries(backtest={"cost_bps": 9}), tries(backtest={"top": 5}), tries(neutral_to="beta")] == [
        2,
        2,
        4,
        6,
    ]


@pytest.mark.slow
def test_the_workflow_follows_its_groups_file_and_refits_nothing(tmp_path):
    CLOSES.to_parquet(tmp_path / "prices.parquet")
    SECTORS.to_csv(tmp_path / "sectors.csv", index=False)
    settings = STUDY | {"signals": ["momentum"], "neutral_to": ["group", "reversal"], "backtest": {"top": 5}}
    project = Project(tmp_path, only("s", task="ranking", prices="prices.parquet", groups="sectors.csv", **settings))
    for sectors in (SECTORS, SECTORS.assign(sector=list("ab") * 20)):
        sectors.to_csv(tmp_path / "sectors.csv", index=False)
        fitted = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/s/predictions/**/*.parquet")}
        project.run()
        expected = evaluate(CLOSES, "ranking", groups=sectors, tries=None, **settings).scores
        assert project.table("s/scores.csv")["sharpe"].item() == pytest.approx(expected["sharpe"].item())
    assert fitted == {path: path.stat().st_mtime_ns for path in fitted} != {}
    assert (project.results / "s/plots/exposure_by_group.png").exists()

    rows = [line.split() for line in project.learnable("predict", "s").stdout.splitlines()[2:42]]
    scores = pd.Series({row[1]: float(row[3]) for row in rows})
    assert scores.groupby(sectors.set_index("ticker")["sector"]).mean().abs().max() < 1e-3 < scores.std()
