"""The figure that an audit adds to its study's."""

from collections.abc import Iterator

import numpy as np

from learnable.report.figures.gallery import Drawing
from learnable.report.figures.style import BLUE, GREY, Picture, panels, wrapped
from learnable.tables import StudyTables

MAX_DRAWN = 8


def drawings(study: StudyTables) -> list[Drawing]:
    return [Drawing(around_the_date, study)]


def around_the_date(study: StudyTables) -> Iterator[Picture]:
    names, table = study.tables["scores"].sort_values("p_value")["features"].unique(), study.tables["lead_lag"]
    figure, axes = panels(min(len(names), MAX_DRAWN), 1.45 + 0.8 * (len(names) < 3), 2, 0.5, sharex=True, sharey=True)
    for ax, name in zip(axes, names, strict=False):
        rows = table[table["features"] == name]
        ax.bar(rows["day"], rows["rank_correlation"], color=np.where(rows["day"] > 0, BLUE, GREY))
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set_title(wrapped(name, 32), fontsize=9)
    figure.supxlabel("Trading days from the score's date")
    figure.supylabel("Rank correlation")
    caption = "Each bar is for one day's return. The grey days were known by the score's date; skill shows in the blue."
    yield Picture("lead_lag", "results", "The scores and the returns around their dates", caption, figure)
