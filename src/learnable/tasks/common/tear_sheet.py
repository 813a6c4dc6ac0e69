"""The tables of the tear sheet, which shows how the headline did as it is traded. Every kind of trade gets the same."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.tables import Format, Table
from learnable.core.wording import percent
from learnable.portfolio import measures
from learnable.portfolio.track_record import TrackRecord
from learnable.stats.evidence import Candidate
from learnable.stats.inference import infer
from learnable.stats.judge import Judgement
from learnable.stats.periods import Periods, period_name
from learnable.stats.regression import Regression
from learnable.stats.stepdown import TriesErrors

SECTION = "tear_sheet"
STRATEGY = "strategy"
BENCHMARK = "benchmark"
FEWEST_FOR_LUCK = 5
_FEWEST_PERIODS = 3
_DRAWDOWNS_LISTED = 10
# The rolling figures cover a year of days or weeks, and three years of longer periods.
_FEWEST_IN_A_YEAR = 35

_RATIOS = {
    *("sharpe", "sortino", "calmar", "skewness", "excess_kurtosis", "tail_ratio", "payoff_ratio", "profit_factor"),
    *("correlation", "r_squared", "information_ratio", "up_capture", "down_capture", "loading"),
}
_COUNTS = {"longest_drawdown_days", "most_wins_in_a_row", "most_losses_in_a_row", "days", "trades"}
_HEADERS = {"of": "", "sharpe": "Sharpe", "sortino": "Sortino", "calmar": "Calmar", "r_squared": "R²"}
_SMALL = {"value_at_risk", "expected_shortfall", "mean_win", "mean_loss"}


class Held(NamedTuple):
    """What a portfolio held."""

    times: pd.DatetimeIndex
    # (times, tickers): signed shares of the capital.
    weights: np.ndarray
    # In the same shape, each one's position among the names. None if there are no groups.
    groups: np.ndarray | None = None
    group_names: Sequence[str] = ()


def formats_of(frame: pd.DataFrame) -> dict[str, Format]:
    """Returns how the page shows each column of a tear sheet's table. Most are shares."""
    formats = {}
    for column in frame:
        show: Callable[[float], str] = percent
        if column in _RATIOS:
            show = "{:,.2f}".format
        elif column in _COUNTS:
            show = "{:,.0f}".format
        elif column in _SMALL:
            show = "{:.2%}".format
        formats[column] = Format(_HEADERS.get(column, column.replace("_", " ")), show)
    return formats


def _table(frame: pd.DataFrame, title: str, note: str = "") -> Table:
    return Table(frame, SECTION, title, note, formats_of(frame))


def tear_sheet(record: TrackRecord, what: str, confidence: float, held: Held | None = None) -> dict[str, Table]:
    """Returns the tables by name, or none for a record that is too short. `what` says what was traded, and how."""
    if len(record.net) < _FEWEST_PERIODS:
        return {}
    both = {STRATEGY: record}
    if benchmark := record.of_benchmark():
        both[BENCHMARK] = benchmark

    def side_by_side(measure: Callable[[TrackRecord], dict[str, float]]) -> pd.DataFrame:
        return pd.DataFrame({"of": name, **measure(own)} for name, own in both.items())

    period = period_name(record.periods_a_year)
    tables = {
        "track_record": Table(_by_period(record), note=what),
        "return_and_risk": _table(
            side_by_side(measures.return_and_risk),
            "Return and risk",
            "Sharpe, Sortino and Calmar set the return against its volatility, its losses alone, and the worst "
            "drawdown. The ulcer index is the root mean square of the drawdown.",
        ),
        "tails": _table(
            side_by_side(measures.tails),
            "Tails",
            f"A period is a {period}. One in twenty loses more than the value at risk, and the expected shortfall is "
            "their mean loss.",
        ),
        "wins_and_losses": _table(
            side_by_side(measures.consistency),
            "Wins and losses",
            f"By {period}. The payoff ratio is the mean win over the mean loss. The profit factor is all the wins "
            "over all the losses.",
        ),
        "lately": _table(side_by_side(measures.lately), "Up to the last date", "Spans over a year are yearly."),
    }
    if record.benchmark is not None:
        tables["against_benchmark"] = _table(
            pd.DataFrame([measures.against_benchmark(record, record.benchmark)]),
            "Against the benchmark",
            "The tracking error and the information ratio are of the plain difference. Capture is its share of the "
            "benchmark's rises, and of its falls.",
        )
    if record.factors and len(record.net) > len(record.factors) + _FEWEST_PERIODS:
        tables["loadings"] = _loadings(record, confidence)
    years = pd.DataFrame({name: measures.compounded(own, "Y") for name, own in both.items()})
    tables["yearly_returns"] = _table(
        years.set_axis(years.index.astype(str)).reset_index(names="year"),
        "Returns by year",
        "The first and last years may be partial.",
    )
    months = measures.compounded(record, "M")
    tables["monthly_returns"] = Table(
        pd.DataFrame({"year": months.index.year, "month": months.index.month, STRATEGY: months.to_numpy()})
    )
    worst = measures.falls(record).head(_DRAWDOWNS_LISTED)
    tables["drawdowns"] = _table(worst, "The worst drawdowns", "The days are those of the calendar, from the peak on.")
    return tables | (_exposure(held) if held else {})


def _by_period(record: TrackRecord) -> pd.DataFrame:
    table = pd.DataFrame({"date": record.times, "net_return": record.net, "gross_return": record.gross})
    if record.benchmark is not None:
        table["benchmark_return"] = record.benchmark
    years = 1 if record.periods_a_year >= _FEWEST_IN_A_YEAR else 3
    window = max(min(round(years * record.periods_a_year), len(table) // 2), 2)
    return table.join(measures.rolling(record, window).add_prefix("rolling_"))


def _loadings(record: TrackRecord, confidence: float) -> Table:
    regression = Regression(np.column_stack(list(record.factors.values())))
    fitted = regression.fit(record.excess)
    loadings = regression.loadings(fitted)
    tests = infer(loadings, 0.0, Periods.of(record.net, fitted.residuals, record.periods_a_year), confidence)
    frame = pd.DataFrame(
        {"factor": name, "loading": loading.value, "loading_low": test.low, "loading_high": test.high}
        for name, loading, test in zip(record.factors, loadings, tests, strict=True)
    )
    formats = formats_of(frame[["factor", "loading"]])
    formats["loading"] = formats["loading"]._replace(interval=("loading_low", "loading_high"))
    return Table(frame, SECTION, "Factor loadings", "What it earns when that factor alone earns 1.", formats)


def _exposure(held: Held) -> dict[str, Table]:
    sides = {"long": np.maximum(held.weights, 0), "short": np.minimum(held.weights, 0)}
    by_date = pd.DataFrame({"date": held.times} | {side: own.sum(axis=1) for side, own in sides.items()})
    tables = {"exposure": Table(by_date.assign(net=by_date["long"] + by_date["short"]))}
    if held.groups is not None:
        by_group = pd.DataFrame({"group": held.group_names})
        for side, own in sides.items():
            by_group[side] = np.bincount(held.groups.ravel(), own.ravel(), len(by_group)) / len(held.times)
        by_group = by_group[(by_group["long"] > 0) | (by_group["short"] < 0)]
        by_group = by_group.assign(net=by_group["long"] + by_group["short"]).sort_values("net", ascending=False)
        tables["exposure_by_group"] = _table(by_group, "Exposure by group", "The mean share of the capital.")
    return tables


def t_of(candidate: Candidate) -> float:
    """Returns by how many standard errors a try is ahead of chance in the deciding test. NaN if it has no test."""
    metric, estimate, inference, _ = candidate.deciding
    placebo = candidate.outcome.placebo
    chance = np.fmax(metric.chance, placebo.score) if placebo and not candidate.returns else metric.chance
    return float((estimate.value - chance) / inference.error) if inference.error > 0 else np.nan


def luck_tables(judgements: Sequence[Judgement]) -> dict[str, Table]:
    """Returns, for many tries, each one's t, and what the best of such tries would have by luck alone."""
    candidates = [one.candidate for one in judgements if not one.candidate.outcome.in_period]
    tested = [one for one in candidates if one.deciding.inference.error > 0]
    if len(tested) < FEWEST_FOR_LUCK:
        return {}
    t_values = list(map(t_of, tested))
    errors = TriesErrors(np.array([one.outcome.sketch(one.deciding.metric) for one in tested]))
    chances = np.linspace(0.005, 0.995, 199)
    luck = pd.DataFrame({"chance_of_less": chances, "t": np.quantile(errors.luckiest(), chances)})
    tries = pd.DataFrame(one.outcome.key for one in tested).assign(t=t_values)
    return {"alpha_t": Table(tries), "best_by_luck": Table(luck)}
