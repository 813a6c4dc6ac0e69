"""The figure that an audit of forecasts adds to its task's, and which ones a backtest gets."""

from collections.abc import Iterator

import numpy as np

from learnable.core.tables import StudyTables, rows_where
from learnable.report.figures.gallery import Drawing, Picture
from learnable.report.figures.style import BLUE, GREY, titled_panels
from learnable.tasks.common.figures import by_protocol
from learnable.tasks.common.tear_figures import tear_sheet_drawings


def drawings(study: StudyTables) -> list[Drawing]:
    return [Drawing(around_the_date, study)]


def backtest_drawings(study: StudyTables) -> list[Drawing]:
    """Returns the tear sheet, after the figure of the alphas if there are several."""
    of_alphas = [Drawing(by_protocol, study, is_main=True)] if len(study.frame("scores")) > 1 else []
    return of_alphas + tear_sheet_drawings(study)


def around_the_date(study: StudyTables) -> Iterator[Picture]:
    names = list(study.facts.best.frame["features"].unique())
    figure, axes = titled_panels(names)
    for ax, name in zip(axes, names, strict=True):
        rows = rows_where(study.frame("lead_lag"), features=name)
        ax.bar(rows["day"], rows["rank_correlation"], color=np.where(rows["day"] > 0, BLUE, GREY))
    figure.supxlabel("Trading days from the score's date")
    figure.supylabel("Rank correlation")
    caption = "Each bar is for one day's return. The grey days were known by the score's date; skill shows in the blue."
    yield Picture("lead_lag", "results", "The scores and the returns around their dates", caption, figure)
