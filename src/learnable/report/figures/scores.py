"""Figures of the scores, which tasks share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALE,
    Picture,
    as_dates,
    as_percent,
    chance_line,
    legend_above,
    name_rows,
    panels,
    protocol_look,
    wrapped,
)
from learnable.splits import PROTOCOLS
from learnable.tables import StudyTables, rows_where
from learnable.wording import variant_names

MAX_ROWS = 24
IMPORTANT_FEATURES = 6


def by_protocol(study: StudyTables) -> Iterator[Picture]:
    scores, metric = study.tables["scores"], study.facts.metric
    scores = scores.assign(name=variant_names(scores))
    constant = (scores[f"{metric.name}_low"] == scores[f"{metric.name}_high"]).any()
    note = " A dot on the line with no bar gives one answer for every row." if constant else ""
    if "ticker" in scores and study.facts.tickers > 1:
        if len(rows_where(scores, protocol=study.facts.protocol)) > MAX_ROWS:
            scores = scores[scores["best"]]
            note += " Each series shows the variant that cross-validation chose."
        scores = scores.assign(name=scores["ticker"] + ": " + scores["name"])
    scores = scores.assign(name=scores["name"].mask(scores["role"] == "baseline", scores["name"] + " (baseline)"))
    names = pd.Index(scores["name"].unique())
    protocols = list(scores["protocol"].unique())
    figure, (ax,) = panels(1, max(1.2, len(names) * (0.2 + 0.045 * len(protocols))), extra=1.0)
    for row in range(0, len(names), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=PALE, alpha=0.5, linewidth=0)
    # With no in-period protocol to compare with, the training rows stand in.
    all_later = all(PROTOCOLS[name].out_of_time for name in protocols)
    if shows_training := all_later and scores.filter([f"train_{metric.name}"]).notna().any(axis=None):
        first = scores.drop_duplicates("name")
        position = names.get_indexer(first["name"])
        ax.plot(first[f"train_{metric.name}"], position, "s", color=ORANGE, label="training rows (in-period)")
    for number, protocol in enumerate(protocols):
        rows = rows_where(scores, protocol=protocol)
        offset = (number - (len(protocols) - 1) / 2) * 0.8 / len(protocols)
        _intervals(ax, rows, names.get_indexer(rows["name"]) + offset, protocol, metric.name)
    if "paths" in study.tables:
        keys = ["ticker", "features", "selector", "model", "protocol"]
        paths = study.tables["paths"].merge(scores[[*keys, "name"]])
        offset = (paths["protocol"].map(protocols.index) - (len(protocols) - 1) / 2) * 0.8 / len(protocols)
        ax.plot(paths[metric.name], names.get_indexer(paths["name"]) + offset, "|", color=INK, label="each path")
    chance_line(ax.axvline, metric.chance)
    name_rows(ax, names)
    if "%" in metric.form:
        as_percent(ax.xaxis)
    ax.set_xlabel(metric.title[0].upper() + metric.title[1:])
    legend_above(figure, [ax], 3)
    title = "The scores"
    if shows_training or not all_later:
        title, note = "In-period and out-of-time scores", f" Only blue and green marks test on later dates.{note}"
    caption = f"Bars are {study.facts.confidence:.0%} intervals; one across the dotted line could be chance.{note}"
    yield Picture("variants_by_protocol", "headline", title, caption, figure)


def _intervals(ax: Axes, rows: pd.DataFrame, position: np.ndarray, protocol: str, column: str) -> None:
    colour, marker = protocol_look(protocol)
    kind = "later dates" if PROTOCOLS[protocol].out_of_time else "in-period"
    ax.hlines(position, rows[f"{column}_low"], rows[f"{column}_high"], color=colour, linewidth=1.2)
    ax.plot(rows[column], position, marker, color=colour, markersize=4, label=f"{protocol} ({kind})")


def by_period(study: StudyTables) -> Iterator[Picture]:
    """The study is of one series, or of charts."""
    scores, periods = study.tables["scores"], study.tables["periods"]
    periods = periods.assign(name=variant_names(periods, scores))
    names = list(periods["name"].unique())[:MAX_ROWS]
    if not names:
        return
    figure, axes = panels(len(names), 1.25, columns=2, extra=0.9, sharex=True, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        for protocol, rows in rows_where(periods, name=name).groupby("protocol", sort=False):
            colour, marker = protocol_look(protocol)
            ax.plot(
                rows["end"],
                rows["balanced_accuracy"],
                marker=marker,
                markersize=2.5,
                color=colour,
                label=protocol,
            )
        chance_line(ax.axhline)
        ax.set_title(name, fontsize=9, wrap=True)
    as_dates(axes[0].xaxis)
    as_percent(axes[0].yaxis, 4)
    figure.supxlabel("Last day of the test period")
    figure.supylabel("Balanced accuracy")
    legend_above(figure, axes, 5)
    caption = "A real edge stays above the dotted line in most periods; a lucky one rests on a few."
    yield Picture("score_by_period", "results", "The score in each test period", caption, figure)


def against_time(study: StudyTables) -> Iterator[Picture]:
    scores = study.tables["scores"]
    rows = scores.merge(study.tables["timings"]).assign(name=variant_names(scores))
    protocols = list(dict.fromkeys([scores["protocol"].iloc[0], study.facts.protocol]))
    names = list(rows["name"].unique())[:MAX_ROWS]
    figure, axes = panels(len(protocols), 2.6, columns=2, extra=0.5 + 0.07 * len(names), sharey=True)
    for ax, protocol in zip(axes, protocols, strict=True):
        for number, name in enumerate(names):
            row = rows_where(rows, protocol=protocol, name=name)
            look = MARKERS[(number + number // 8) % 8] + f"C{number % 8}"
            ax.plot(row["fit_seconds"], row["balanced_accuracy"], look, label=name, markersize=6)
        ax.axhline(0.5, color=GREY, linestyle=":")
        ax.set_title(protocol)
        ax.set_xlim(left=0)
    as_percent(axes[0].yaxis)
    axes[0].set_ylabel("Balanced accuracy")
    figure.supxlabel("CPU seconds for one fit")
    legend_above(figure, axes, 4 if max(map(len, names)) < 18 else 2)
    caption = "Up and to the left is better: more accuracy for less fitting time. The dotted line is chance."
    yield Picture("accuracy_by_fit_time", "results", "Accuracy against fit time", caption, figure)


def importance(study: StudyTables) -> Iterator[Picture]:
    """The study is of one series, or of charts."""
    table = rows_where(study.tables["importance"], protocol=study.facts.protocol)
    table = table[table["role"] != "baseline"]
    groups = list(table.groupby(variant_names(table, study.tables["scores"]), sort=False))[:MAX_ROWS]
    if not groups:
        return
    shown = min(IMPORTANT_FEATURES, max(len(rows) for _, rows in groups))
    columns = 2 if table["feature"].str.len().max() <= 18 else 1
    figure, axes = panels(len(groups), 0.45 + 0.17 * shown, columns=columns, sharex=True)
    for ax, (name, rows) in zip(axes, groups, strict=True):
        top = rows.nlargest(shown, "auc_drop")
        ax.barh(range(len(top)), top["auc_drop"], color=BLUE)
        name_rows(ax, top["feature"])
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.locator_params(axis="x", nbins=3)
        ax.set_title(wrapped(name, 22 if columns == 2 else 50), fontsize=9)
    figure.supxlabel("Fall in test AUC when the feature is shuffled")
    caption = (
        f"The features that each model leans on most, under {study.facts.protocol}. "
        "Where a model is not shown to be learnable, this order is mostly noise."
    )
    if any((rows["auc_drop"] == 0).all() for _, rows in groups):
        caption += " An empty panel is a model that no single feature moves."
    yield Picture("importance", "results", "Permutation importance", caption, figure)
