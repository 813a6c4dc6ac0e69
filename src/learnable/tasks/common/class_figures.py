"""Figures of two-class predictions, for one series or for charts."""

from collections.abc import Iterator

from learnable.core.tables import StudyTables
from learnable.report.figures.gallery import Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    as_dates,
    as_percent,
    chance_line,
    legend_above,
    name_rows,
    panels,
    wrapped,
)
from learnable.tasks.common.figures import by_variant, protocol_look
from learnable.tasks.common.naming import variant_names

IMPORTANT_FEATURES = 6
# Longer names of features need a whole row of the figure.
_SHORT_NAME = 18


def by_period(study: StudyTables) -> Iterator[Picture]:
    periods = study.frame("periods")
    variants = list(periods.groupby(variant_names(periods, study.frame("scores")), sort=False))
    if not variants:
        return
    figure, axes = panels(len(variants), 1.25, columns=2, extra=0.9, share_x=True, share_y=True)
    for ax, (name, own) in zip(axes, variants, strict=True):
        for protocol, rows in own.groupby("protocol", sort=False):
            colour, marker = protocol_look(protocol)
            ax.plot(rows["end"], rows["balanced_accuracy"], marker=marker, markersize=2.5, color=colour, label=protocol)
        chance_line(ax.axhline, 0.5)
        ax.set_title(wrapped(name, 34), fontsize=9)
    as_dates(axes[0].xaxis)
    as_percent(axes[0].yaxis, 4)
    figure.supxlabel("Last day of the test period")
    figure.supylabel("Balanced accuracy")
    legend_above(figure, axes, 5)
    caption = "A real edge stays above the dotted line in most periods; a lucky one rests on a few."
    yield Picture("score_by_period", "results", "The score in each test period", caption, figure)


def importance(study: StudyTables) -> Iterator[Picture]:
    variants = [(name, rows) for name, rows in by_variant(study, "importance") if rows["role"].iloc[0] != "baseline"]
    if not variants:
        return
    shown = min(IMPORTANT_FEATURES, max(len(rows) for _, rows in variants))
    longest_name = max(rows["feature"].str.len().max() for _, rows in variants)
    columns = 2 if longest_name <= _SHORT_NAME else 1
    figure, axes = panels(len(variants), 0.45 + 0.17 * shown, columns=columns, share_x=True)
    for ax, (name, rows) in zip(axes, variants, strict=True):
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
    if any((rows["auc_drop"] == 0).all() for _, rows in variants):
        caption += " An empty panel is a model that no single feature moves."
    yield Picture("importance", "results", "Permutation importance", caption, figure)
