"""The figures of the tear sheet."""

import calendar
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from learnable.core.tables import StudyTables
from learnable.portfolio.track_record import drawdowns, equity_of
from learnable.report.figures.gallery import Drawing, Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    SKY,
    VERMILION,
    as_dates,
    as_percent,
    legend_above,
    name_rows,
    panels,
)
from learnable.tasks.common.tear_sheet import BENCHMARK, SECTION, STRATEGY

# With more years than this, the cells are too small for their numbers.
_MOST_YEARS_NUMBERED = 36
_MOST_GROUPS = 25
# A smaller deviation is rounding.
_FLAT = 1e-9


def tear_sheet_drawings(study: StudyTables) -> list[Drawing]:
    """Returns the figures of the tear sheet, if the study has one. The page opens on its equity curve."""
    if "track_record" not in study.tables:
        return [Drawing(against_luck, study)]
    others = [
        against_luck,
        by_year,
        by_month,
        at_equal_risk,
        rolling,
        distribution,
        loadings,
        exposure,
        exposure_by_group,
    ]
    return [Drawing(equity_and_drawdown, study, is_main=True), *(Drawing(figure, study) for figure in others)]


def equity_and_drawdown(study: StudyTables) -> Iterator[Picture]:
    record = study.frame("track_record")
    dates = record["date"]
    figure, (above, below) = panels(2, 1.45, share_x=True)
    figure.axes[0].get_gridspec().set_height_ratios([2.3, 1])  # type: ignore[union-attr]
    equity = equity_of(record["net_return"].to_numpy())
    above.plot(dates, equity, color=BLUE, linewidth=1.6, label="after costs", zorder=4)
    below.fill_between(dates, -drawdowns(equity), color=BLUE, alpha=0.45, linewidth=0, rasterized=True)
    if not record["gross_return"].equals(record["net_return"]):
        above.plot(dates, equity_of(record["gross_return"].to_numpy()), color=SKY, label="before costs", zorder=3)
    if "benchmark_return" in record:
        held = equity_of(record["benchmark_return"].to_numpy())
        above.plot(dates, held, color=GREY, linewidth=1, label=BENCHMARK)
        below.plot(dates, -drawdowns(held), color=GREY, linewidth=0.6)
    _as_log_scale_if_wide(above)
    above.set_ylabel("Value of 1 invested")
    below.set_ylabel("Drawdown")
    as_percent(below.yaxis, 3)
    as_dates(below.xaxis)
    figure.align_ylabels()
    legend_above(figure, [above], 3)
    yield Picture("equity_and_drawdown", "equity", "Equity and drawdown", study.tables["track_record"].note, figure)


def _as_log_scale_if_wide(ax: Axes) -> None:
    """Otherwise growth that is manyfold would flatten the early years."""
    if not ax.dataLim.ymax > 5 * ax.dataLim.ymin > 0:
        return
    is_narrow = ax.dataLim.ymax < 200 * ax.dataLim.ymin
    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
    ax.yaxis.set_major_formatter("{x:,g}")
    ax.yaxis.set_minor_formatter(NullFormatter())


def at_equal_risk(study: StudyTables) -> Iterator[Picture]:
    record = study.frame("track_record")
    if "benchmark_return" not in record or not record["net_return"].std() > _FLAT:
        return
    scale = record["benchmark_return"].std() / record["net_return"].std()
    figure, (ax,) = panels(1, 2.0)
    scaled = equity_of(scale * record["net_return"].to_numpy())
    ax.plot(record["date"], scaled, color=BLUE, label=f"after costs, times {scale:.2g}", zorder=3)
    ax.plot(record["date"], equity_of(record["benchmark_return"].to_numpy()), color=GREY, linewidth=1, label=BENCHMARK)
    _as_log_scale_if_wide(ax)
    ax.set_ylabel("Value of 1 invested")
    as_dates(ax.xaxis)
    legend_above(figure, [ax], 2)
    caption = "Its returns are scaled to the benchmark's volatility, with no interest paid or earned for that."
    yield Picture("equal_risk", SECTION, "Equity at equal risk", caption, figure)


def by_year(study: StudyTables) -> Iterator[Picture]:
    table = study.frame("yearly_returns")
    years = table["year"].astype(int)
    figure, (ax,) = panels(1, 2.1)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.bar(years, table[STRATEGY], color=BLUE, label="after costs")
    if BENCHMARK in table:
        ax.plot(years, table[BENCHMARK], "o", color=ORANGE, markersize=3.5, label=BENCHMARK)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="x", useOffset=False)
    as_percent(ax.yaxis)
    legend_above(figure, [ax], 2)
    yield Picture("yearly_returns", SECTION, "Returns by year", study.tables["yearly_returns"].note, figure)


def by_month(study: StudyTables) -> Iterator[Picture]:
    table = study.frame("monthly_returns").pivot(index="year", columns="month", values=STRATEGY)
    table = table.reindex(range(table.index.min(), table.index.max() + 1), columns=range(1, 13))
    returns = table.to_numpy()
    is_numbered = len(table) <= _MOST_YEARS_NUMBERED
    figure, (ax,) = panels(1, max(0.16 * min(len(table), _MOST_YEARS_NUMBERED), 0.7), extra=0.4)
    # One wild month would otherwise leave all the others pale.
    strongest = np.nanquantile(np.abs(returns), 0.98) or 1
    edges = (-0.5, 11.5, table.index[-1] + 0.5, table.index[0] - 0.5)
    image = ax.imshow(returns, cmap="RdBu", norm=CenteredNorm(0, strongest), aspect="auto", extent=edges)
    ax.set_xticks(range(12), calendar.month_abbr[1:])
    ax.yaxis.set_major_locator(MaxNLocator(18, integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="y", useOffset=False)
    if is_numbered:
        for row, month in np.argwhere(~np.isnan(returns)):
            value = returns[row, month]
            colour = "white" if abs(value) > 0.6 * strongest else INK
            text = f"{round(100 * value, 1) + 0:.1f}"
            ax.text(int(month), table.index[row], text, ha="center", va="center", size=7, color=colour, in_layout=False)
    else:
        as_percent(figure.colorbar(image, ax=ax, aspect=40).ax.yaxis)
    yield Picture("monthly_returns", SECTION, "Returns by month", "In percent, after costs.", figure)


def rolling(study: StudyTables) -> Iterator[Picture]:
    record = study.frame("track_record")
    labels = {"rolling_sharpe": "Sharpe ratio", "rolling_beta": "Beta", "rolling_volatility": "Volatility"}
    labels = {column: label for column, label in labels.items() if column in record}
    figure, axes = panels(len(labels), 1.15, extra=0.3, share_x=True)
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.plot(record["date"], record[column], color=BLUE, linewidth=1)
        ax.set_ylabel(label)
    as_percent(axes[-1].yaxis, 4)
    as_dates(axes[-1].xaxis)
    figure.align_ylabels()
    window = record["rolling_volatility"].isna().sum() + 1
    caption = f"Over the {window} periods up to each date. Luck alone moves a one-year Sharpe ratio by 1 or 2."
    yield Picture("rolling", SECTION, "Rolling Sharpe ratio and risk", caption, figure)


def distribution(study: StudyTables) -> Iterator[Picture]:
    record = study.frame("track_record")
    returns = record.filter(["net_return", "benchmark_return"])
    edges = np.histogram_bin_edges(returns, min(60, len(record) // 3 + 2))
    figure, (ax,) = panels(1, 2.0)
    ax.stairs(np.histogram(returns["net_return"], edges)[0], edges, fill=True, color=SKY, label="after costs")
    if "benchmark_return" in returns:
        ax.stairs(np.histogram(returns["benchmark_return"], edges)[0], edges, color=INK, label=BENCHMARK)
    ax.set(xlabel="Return of one period", ylabel="Periods", yscale="log", ylim=(0.7, None))
    ax.yaxis.set_major_formatter("{x:,g}")
    ax.yaxis.set_minor_formatter(NullFormatter())
    as_percent(ax.xaxis)
    legend_above(figure, [ax], 2)
    caption = "The scale is logarithmic, so that rare large losses show."
    yield Picture("returns_by_size", SECTION, "How often each return came", caption, figure)


def loadings(study: StudyTables) -> Iterator[Picture]:
    # One loading is only the beta.
    if "loadings" not in study.tables or len(study.frame("loadings")) < 2:
        return
    table = study.frame("loadings")
    figure, (ax,) = panels(1, 0.25 * len(table), extra=0.7)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(table.index, table["loading_low"], table["loading_high"], color=BLUE)
    ax.plot(table["loading"], table.index, "o", color=BLUE)
    name_rows(ax, table["factor"])
    ax.set_xlabel("Loading")
    caption = f"Bars are {study.facts.confidence:.0%} intervals. What these explain is no part of the alpha."
    yield Picture("loadings", SECTION, "Factor loadings", caption, figure)


def exposure(study: StudyTables) -> Iterator[Picture]:
    if "exposure" not in study.tables:
        return
    table = study.frame("exposure")
    if np.ptp(table[["long", "short"]].to_numpy(), axis=0).max() < 0.01:
        return
    figure, (ax,) = panels(1, 1.6)
    for side, colour in {"long": BLUE, "short": VERMILION}.items():
        if table[side].any():
            ax.fill_between(
                table["date"], table[side], color=colour, step="pre", linewidth=0, label=side, rasterized=True
            )
    as_percent(ax.yaxis)
    as_dates(ax.xaxis)
    legend_above(figure, [ax], 2)
    yield Picture("exposure", SECTION, "Exposure over time", "As a share of the capital.", figure)


def exposure_by_group(study: StudyTables) -> Iterator[Picture]:
    if "exposure_by_group" not in study.tables or study.frame("exposure_by_group").empty:
        return
    table = study.frame("exposure_by_group")
    largest: pd.DataFrame = table[(table["long"] - table["short"]).rank(ascending=False) <= _MOST_GROUPS]
    rows = np.arange(len(largest))
    figure, (ax,) = panels(1, 0.22 * len(largest), extra=0.9)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.barh(rows, largest["long"], color=SKY, label="long")
    if largest["short"].any():
        ax.barh(rows, largest["short"], color=ORANGE, label="short")
        ax.plot(largest["net"], rows, "D", color=INK, label="net")
    name_rows(ax, largest["group"])
    as_percent(ax.xaxis)
    legend_above(figure, [ax], 3)
    caption = "The mean share of the capital."
    if len(largest) < len(table):
        caption += f" These are the largest {len(largest)} of {len(table):,}."
    yield Picture("exposure_by_group", SECTION, "Exposure by group", caption, figure)


def against_luck(study: StudyTables) -> Iterator[Picture]:
    if "best_by_luck" not in study.tables:
        return
    t_values = study.frame("alpha_t")["t"]
    luck = study.frame("best_by_luck").set_index("chance_of_less")["t"]
    low, middle, high = np.interp([0.025, 0.5, 0.975], luck.index, luck)
    figure, (ax,) = panels(1, 2.1)
    ax.axvspan(low, high, color=ORANGE, alpha=0.25, linewidth=0, label="the best by luck alone")
    ax.axvline(middle, color=ORANGE, linewidth=1)
    counts, edges = np.histogram(t_values, min(40, 2 * len(t_values)))
    ax.stairs(counts, edges, fill=True, color=SKY, label=f"the {len(t_values):,} tries", zorder=2)
    ax.axvline(t_values.max(), color=BLUE, linewidth=2, label="the best of them", zorder=3)
    what = "the alpha" if "track_record" in study.tables else "the score's lead"
    ax.set(xlabel=f"t: {what} over its standard error", ylabel="Tries")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    legend_above(figure, [ax], 3)
    caption = (
        f"With no skill, the best of tries as alike as these has a t in the band 19 times in 20, and {middle:.1f} in "
        f"the middle. This best has {t_values.max():.1f}."
    )
    section = "search" if "search" in study.tables else SECTION
    yield Picture("against_luck", section, "The best, against luck", caption, figure)
