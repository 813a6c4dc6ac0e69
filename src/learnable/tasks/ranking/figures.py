"""Figures of a ranking."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnable.core.tables import StudyTables, rows_where
from learnable.report.figures.gallery import Drawing, Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    SKY,
    as_dates,
    as_percent,
    legend_above,
    numbered_look,
    panels,
    titled_panels,
)
from learnable.tasks.common.figures import by_protocol, by_variant
from learnable.tasks.common.naming import key_of, only_shown
from learnable.tasks.common.search_figures import formula_grids
from learnable.tasks.common.tear_figures import tear_sheet_drawings

SMOOTHED_OVER = "183D"


def drawings(study: StudyTables) -> list[Drawing]:
    best = only_shown(study)
    own = [Drawing(figure, best) for figure in (long_short, ic_over_time, ic_by_year, decay, quantiles)]
    return [Drawing(by_protocol, study, is_main=True), *tear_sheet_drawings(study), Drawing(formula_grids, study), *own]


def _a_panel_each(
    variants: list[tuple[str, pd.DataFrame]], extra: float = 0.5
) -> tuple[Figure, dict[Axes, pd.DataFrame]]:
    """Returns a figure, and each variant's rows by its panel."""
    figure, axes = titled_panels([name for name, _ in variants], extra)
    return figure, {ax: rows for ax, (_, rows) in zip(axes, variants, strict=True)}


def long_short(study: StudyTables) -> Iterator[Picture]:
    variants = [rows for _, rows in by_variant(study, "dates")]
    if not variants:
        return
    figure, (ax,) = panels(1, 2.4)
    ax.axhline(0, color=GREY, linewidth=0.8)
    for rows in variants:
        if key_of(rows.iloc[0]) == study.facts.headline:
            ax.plot(rows["date"], rows["gross_return"], color=SKY, label="the headline's, before costs", zorder=3)
            ax.plot(rows["date"], rows["net_return"], color=BLUE, linewidth=1.8, label="after costs", zorder=4)
        else:
            ax.plot(rows["date"], rows["net_return"], color=GREY, linewidth=0.6, alpha=0.6, label="others, after costs")
    ax.set_ylabel("Sum of returns")
    as_dates(ax.xaxis)
    as_percent(ax.yaxis)
    legend_above(figure, [ax], 3)
    caption = "Long the top quantile and short the bottom one, by the date of ranking and with no compounding."
    yield Picture("long_short", "trading", "The long-short curve", caption, figure)


def ic_over_time(study: StudyTables) -> Iterator[Picture]:
    variants = by_variant(study, "dates")
    if not variants:
        return
    figure, rows_of = _a_panel_each(variants, extra=0.8)
    for ax, rows in rows_of.items():
        rank_ic = rows.set_index("date")["rank_ic"]
        ax.plot(rank_ic, color=SKY, linewidth=0.5, label="each date")
        ax.plot(rank_ic.rolling(SMOOTHED_OVER).mean(), color=BLUE, label="mean of the last half year")
    as_dates(figure.axes[0].xaxis, 5)
    figure.supylabel("Rank IC")
    legend_above(figure, figure.axes, 2)
    caption = "A real edge keeps the dark line above zero in most periods; a lucky one rests on a few."
    yield Picture("ic_over_time", "results", "The rank IC over time", caption, figure)


def ic_by_year(study: StudyTables) -> Iterator[Picture]:
    variants = by_variant(study, "years")
    if not variants:
        return
    figure, rows_of = _a_panel_each(variants)
    for ax, rows in rows_of.items():
        ax.bar(rows["year"].astype(int), rows["rank_ic"], color=BLUE)
        ax.locator_params(axis="x", integer=True, nbins=4)
    figure.supylabel("Mean rank IC")
    yield Picture("ic_by_year", "results", "The rank IC by year", "The first and last years may be partial.", figure)


def decay(study: StudyTables) -> Iterator[Picture]:
    variants = by_variant(study, "decay")
    figure, axes = panels(2, 2.2, 2, extra=0.8 + 0.06 * len(variants), share_y=True)
    labels = {"delay": "Days until it is bought", "horizon": "Days that it is held"}
    for ax, (by, label) in zip(axes, labels.items(), strict=True):
        for number, (name, rows) in enumerate(variants):
            varied = rows_where(rows, by=by)
            colour, marker = numbered_look(number)
            ax.plot(varied[by], varied["rank_ic"], marker=marker, markersize=3, color=colour, label=name)
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set_xlabel(label)
    axes[0].set_ylabel("Rank IC")
    legend_above(figure, axes, 3)
    caption = "On a sample of the test dates. An edge that is gone after one day's delay is hard to trade."
    yield Picture("ic_decay", "results", "The rank IC by delay and by horizon", caption, figure)


def quantiles(study: StudyTables) -> Iterator[Picture]:
    figure, rows_of = _a_panel_each(by_variant(study, "quantiles"))
    for ax, rows in rows_of.items():
        means = rows.filter(like="quantile_").iloc[0]
        ax.bar(range(1, len(means) + 1), means - means.mean(), color=BLUE)
        ax.locator_params(axis="x", integer=True)
    as_percent(figure.axes[0].yaxis, 4)
    figure.supxlabel("Quantile of the score, lowest first")
    figure.supylabel("Return over all stocks'")
    caption = "Over the label's horizon. A ranking that can be traded rises from left to right."
    yield Picture("quantile_returns", "trading", "Returns by quantile", caption, figure)
