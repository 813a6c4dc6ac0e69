"""Figures of one series' fitted variants."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from learnable.core.tables import StudyTables, rows_where
from learnable.report.figures.gallery import Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    legend_above,
    name_rows,
    panels,
    wrapped,
)
from learnable.tasks.common.figures import by_variant

# The AUC, either side of chance, at which a heat map's colours saturate unless a cell goes further.
AUC_REACH = 0.1


def cv_heat_maps(study: StudyTables) -> Iterator[Picture]:
    grids = [(name, rows) for name, rows in by_variant(study, "grid") if rows["cv_auc"].count() > 1]
    if not grids:
        return
    reach = max(AUC_REACH, (study.frame("grid")["cv_auc"] - 0.5).abs().max())
    figure, axes = panels(len(grids), 1.65, columns=2, extra=0.2)
    for ax, (name, rows) in zip(axes, grids, strict=True):
        _heat_map(ax, rows, reach)
        ax.set_title(wrapped(name, 30), fontsize=9)
    caption = "Mean AUC over the tuning splits: purple is above chance, orange below. The boxed cell was chosen."
    yield Picture("cv_heat_maps", "features", "Cross-validation over each grid", caption, figure)


def _heat_map(ax: Axes, rows: pd.DataFrame, reach: float) -> None:
    """The first parameter runs across, and every combination of the others runs down."""
    points = pd.DataFrame([{k: str(v) for k, v in json.loads(text).items()} for text in rows["params"]])
    points = points.loc[:, points.nunique() > 1]
    column, across = pd.factorize(points.iloc[:, 0])
    row, down = pd.factorize(pd.Series([", ".join(rest) for rest in points.iloc[:, 1:].to_numpy()]))
    values = np.full((len(down), len(across)), np.nan)
    values[row, column] = rows["cv_auc"]
    ax.pcolormesh(values, cmap="PuOr", vmin=0.5 - reach, vmax=0.5 + reach)
    ax.set_xticks(np.arange(len(across)) + 0.5, across)
    ax.set_yticks(np.arange(len(down)) + 0.5, down)
    ax.set(xlabel=points.columns[0], ylabel=", ".join(points.columns[1:]))
    for x, y, value, chosen in zip(column, row, rows["cv_auc"], rows["chosen"], strict=True):
        if len(across) <= 7 and len(down) <= 6:
            colour = "white" if abs(value - 0.5) > 0.6 * reach else INK
            text = f"{value:.3f}".removeprefix("0")
            ax.text(x + 0.5, y + 0.5, text, ha="center", va="center", size=8, color=colour, in_layout=False)
        if chosen:
            ax.add_patch(Rectangle((x, y), 1, 1, fill=False, edgecolor=INK, linewidth=1.8, clip_on=False, zorder=3))


def chosen_features(study: StudyTables) -> Iterator[Picture]:
    if "screening" not in study.tables:
        return
    choices = rows_where(study.frame("choices"), protocol=study.facts.protocol)
    screening = rows_where(study.frame("screening"), protocol=study.facts.protocol)
    names = list(screening["feature"].unique())
    columns = {}
    for row in choices.drop_duplicates(["features", "selector"]).itertuples():
        kept = [f", {name}, " in f", {row.chosen_features}, " for name in names]
        if any(kept):
            columns[row.selector if choices["features"].nunique() == 1 else f"{row.features} / {row.selector}"] = kept
    if not columns or set(choices["selector"]) == {"all"}:
        return
    figure, (ax,) = panels(1, 0.19 * len(names), extra=0.9)
    y, x = np.nonzero(np.transpose(list(columns.values())))
    ax.plot(x, y, "o", color=BLUE, markersize=7)
    name_rows(ax, names)
    ax.set_xticks(range(len(columns)), [wrapped(name, 14) for name in columns], rotation=90 if len(columns) > 5 else 0)
    ax.set(xlim=(-0.5, len(columns) - 0.5), xlabel="Selector")
    ax.grid(axis="y", color=PALE)
    caption = "A dot is a feature kept for the first fit; an empty row was screened out, or chosen by none."
    yield Picture("chosen_features", "features", "The features that each selector chose", caption, figure)


def roc_curves(study: StudyTables) -> Iterator[Picture]:
    scores = dict(by_variant(study, "scores"))
    curves = [(name, rows) for name, rows in by_variant(study, "roc") if scores[name]["auc"].notna().all()]
    if not curves:
        return
    figure, axes = panels(len(curves), 1.75, columns=3, extra=0.9, share_x=True, share_y=True)
    for ax, (name, rows) in zip(axes, curves, strict=True):
        ax.plot([0, 1], [0, 1], ":", color=GREY, label="chance")
        ax.plot(rows["false_positive_rate"], rows["true_positive_rate"], color=BLUE, label="test days")
        ax.text(1, 0.03, f"AUC {scores[name]['auc'].iloc[0]:.3f}", ha="right", size=9)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        ax.set_title(wrapped(name, 22), fontsize=9)
    figure.supxlabel("False positive rate")
    figure.supylabel("True positive rate")
    legend_above(figure, axes, 2)
    caption = f"Under {study.facts.protocol}. A curve that hugs the diagonal ranks days no better than chance."
    yield Picture("roc_curves", "results", "ROC curves", caption, figure)


def confusion_matrices(study: StudyTables) -> Iterator[Picture]:
    matrices = by_variant(study, "confusion")
    figure, axes = panels(len(matrices), 1.4, columns=3, share_x=True, share_y=True)
    for ax, (name, rows) in zip(axes, matrices, strict=True):
        counts = rows["days"].to_numpy().reshape(2, 2)
        most = 0.6 * rows["days"].sum()
        ax.pcolormesh([0, 1], [0, 1], counts, cmap="Blues", vmin=0, vmax=most)
        for (label, predicted), count in np.ndenumerate(counts):
            ax.text(
                predicted,
                label,
                count,
                ha="center",
                va="center",
                color="white" if count > 0.6 * most else INK,
            )
        ax.set(xticks=[0, 1], yticks=[0, 1], ylim=(1.5, -0.5))
        ax.set_title(wrapped(name, 22), fontsize=9)
    figure.supxlabel("Predicted class")
    figure.supylabel("True class")
    caption = "Test days. Right answers lie top left and bottom right; one dark column means one answer for all days."
    yield Picture("confusion_matrices", "results", "Confusion matrices", caption, figure)
