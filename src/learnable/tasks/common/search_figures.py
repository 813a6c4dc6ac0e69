"""The figure of a grid of formulas."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import PercentFormatter

from learnable.config.fields import sorted_once
from learnable.core.tables import StudyTables, rows_where
from learnable.report.figures.gallery import Picture
from learnable.report.figures.style import BLUE, INK, as_percent, chance_line, panels, wrapped
from learnable.tasks.common.search import SECTION, grid_keys

MOST_GRIDS = 4
_MOST_TICKS = 6


def formula_grids(study: StudyTables) -> Iterator[Picture]:
    """Draws the score and the t over the keys of each grid, for those with the best points."""
    if "formula_grids" not in study.tables:
        return
    grids = [points for _, points in study.frame("formula_grids").groupby("grid", sort=False) if grid_keys(points)]
    metric = study.facts.metric
    for number, points in enumerate(grids[:MOST_GRIDS], start=1):
        name = points["grid"].iat[0]
        keys = grid_keys(points)
        # The points come best first.
        fixed = {key: points[key].iat[0] for key in keys[2:]}
        points = rows_where(points, **fixed)
        figure, axes = panels(2, 2.5, 2)
        shown = [
            (metric.name, metric.title, metric.chance, "%" in metric.form),
            ("t", "t of the deciding test", 0, False),
        ]
        for ax, (column, title, chance, is_a_share) in zip(axes, shown, strict=True):
            ax.set_title(title[0].upper() + title[1:] if column != "t" else title, fontsize=9)
            draw = _line if len(keys) == 1 else _heat_map
            draw(ax, points, keys, column, chance, is_a_share)
        caption = "The ring marks the highest t. A real edge holds at the points around it; a lone peak is luck's."
        if fixed:
            caption += (
                f" Here {', '.join(f'{key[1:-1]} is {value}' for key, value in fixed.items())}, as at that point."
            )
        yield Picture(f"formula_grid_{number}", SECTION, f"{name}, over its grid", caption, figure)


def _places(axis: Axis, points: pd.DataFrame, key: str) -> np.ndarray:
    """Labels the axis with a key's values, evenly spaced, and returns each point's place on it."""
    values = sorted_once(list(points[key]))
    ticks = range(0, len(values), (len(values) - 1) // _MOST_TICKS + 1)
    axis.set_ticks(ticks, [wrapped(str(values[tick]), 10) for tick in ticks])
    axis.set_label_text(key[1:-1])
    place_of = {repr(value): place for place, value in enumerate(values)}
    return np.array([place_of[repr(value)] for value in points[key]])


def _ring(ax: Axes, x: float, y: float) -> None:
    # White under black shows on any colour.
    for colour, width in (("white", 3), (INK, 1)):
        ax.plot(x, y, "o", ms=9, markerfacecolor="none", markeredgecolor=colour, markeredgewidth=width, clip_on=False)


def _line(ax: Axes, points: pd.DataFrame, keys: list[str], column: str, chance: float, is_a_share: bool) -> None:
    places = _places(ax.xaxis, points, keys[0])
    values = points[column].to_numpy()
    order = places.argsort()
    ax.plot(places[order], values[order], "o-", color=BLUE, markersize=3)
    chance_line(ax.axhline, chance)
    _ring(ax, places[0], values[0])
    if is_a_share:
        as_percent(ax.yaxis)


def _heat_map(ax: Axes, points: pd.DataFrame, keys: list[str], column: str, chance: float, is_a_share: bool) -> None:
    across = _places(ax.xaxis, points, keys[0])
    up = _places(ax.yaxis, points, keys[1])
    cells = np.full((up.max() + 1, across.max() + 1), np.nan)
    cells[up, across] = points[column]
    image = ax.imshow(cells, cmap="RdBu", norm=CenteredNorm(chance), origin="lower", aspect="auto")
    ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1, decimals=1) if is_a_share else None)
    _ring(ax, across[0], up[0])
