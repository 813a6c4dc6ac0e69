"""Figures of a ranking study."""

from collections.abc import Iterator

import pandas as pd

from learnable.report.figures.gallery import Drawing
from learnable.report.figures.scores import by_protocol
from learnable.report.figures.style import (
    BLUE,
    GREY,
    MARKERS,
    SKY,
    Picture,
    as_dates,
    as_percent,
    legend_above,
    panels,
    wrapped,
)
from learnable.tables import StudyTables, rows_where
from learnable.wording import variant_names

MAX_VARIANTS = 8
SMOOTHED_OVER = "183D"


def drawings(study: StudyTables) -> list[Drawing]:
    return [Drawing(figure, study) for figure in (by_protocol, ic_over_time, ic_by_year, decay, quantiles, long_short)]


def _by_variant(study: StudyTables, table: str) -> list[tuple[str, pd.DataFrame]]:
    rows = rows_where(study.tables[table], protocol=study.facts.protocol)
    return list(rows.groupby(variant_names(rows, study.tables["scores"]), sort=False))[:MAX_VARIANTS]


def _one_panel_each(study: StudyTables, table: str, extra: float = 0.5) -> tuple:
    variants = _by_variant(study, table)
    figure, axes = panels(max(len(variants), 1), 1.45 + 0.8 * (len(variants) < 3), 2, extra, sharex=True, sharey=True)
    for ax, (name, _) in zip(axes, variants, strict=False):
        ax.set_title(wrapped(name, 32), fontsize=9)
        ax.axhline(0, color=GREY, linewidth=0.8)
    return figure, axes, [rows for _, rows in variants]


def ic_over_time(study: StudyTables) -> Iterator[Picture]:
    figure, axes, variants = _one_panel_each(study, "dates", 0.8)
    for ax, rows in zip(axes, variants, strict=False):
        ic = rows.set_index("date")["rank_ic"]
        ax.plot(ic, color=SKY, linewidth=0.5, label="each date")
        ax.plot(ic.rolling(SMOOTHED_OVER).mean(), color=BLUE, label="mean of the last half year")
    as_dates(axes[0].xaxis, 5)
    figure.supylabel("Rank IC")
    legend_above(figure, axes, 2)
    caption = "A real edge keeps the dark line above zero in most periods; a lucky one rests on a few."
    yield Picture("ic_over_time", "results", "The rank IC over time", caption, figure)


def ic_by_year(study: StudyTables) -> Iterator[Picture]:
    figure, axes, variants = _one_panel_each(study, "years")
    for ax, rows in zip(axes, variants, strict=False):
        ax.bar(rows["year"].astype(int), rows["rank_ic"], color=BLUE)
        ax.locator_params(axis="x", integer=True, nbins=4)
    figure.supylabel("Mean rank IC")
    yield Picture("ic_by_year", "results", "The rank IC by year", "The first and last years may be partial.", figure)


def decay(study: StudyTables) -> Iterator[Picture]:
    figure, axes = panels(2, 2.2, 2, extra=1.0, sharey=True)
    labels = {"delay": "Days until it is bought", "horizon": "Days that it is held"}
    for ax, (by, label) in zip(axes, labels.items(), strict=True):
        for number, (name, rows) in enumerate(_by_variant(study, "decay")):
            rows = rows_where(rows, by=by)
            ax.plot(rows[by], rows["rank_ic"], marker=MARKERS[number], markersize=3, color=f"C{number}", label=name)
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set_xlabel(label)
    axes[0].set_ylabel("Rank IC")
    legend_above(figure, axes, 3)
    caption = "On a sample of the test dates. An edge that is gone after one day's delay is hard to trade."
    yield Picture("ic_decay", "results", "The rank IC by delay and by horizon", caption, figure)


def quantiles(study: StudyTables) -> Iterator[Picture]:
    figure, axes, variants = _one_panel_each(study, "quantiles")
    for ax, rows in zip(axes, variants, strict=False):
        means = rows.filter(like="quantile_").iloc[0]
        ax.bar(range(1, len(means) + 1), means - means.mean(), color=BLUE)
        ax.locator_params(axis="x", integer=True)
    as_percent(axes[0].yaxis, 4)
    figure.supxlabel("Quantile of the score, lowest first")
    figure.supylabel("Return over all stocks'")
    caption = f"Over {study.facts.own.label.horizon} days. A ranking that can be traded rises from left to right."
    yield Picture("quantile_returns", "trading", "Returns by quantile", caption, figure)


def long_short(study: StudyTables) -> Iterator[Picture]:
    figure, axes, variants = _one_panel_each(study, "dates", 0.8)
    for ax, rows in zip(axes, variants, strict=False):
        ax.plot(rows["date"], rows["gross_return"], color=SKY, label="before costs")
        ax.plot(rows["date"], rows["net_return"], color=BLUE, label="after costs")
    as_dates(axes[0].xaxis, 5)
    as_percent(axes[0].yaxis, 4)
    figure.supylabel("Sum of returns")
    legend_above(figure, axes, 2)
    caption = "Long the top quantile and short the bottom one, by the date of ranking and with no compounding."
    yield Picture("long_short", "trading", "The long-short curve", caption, figure)
