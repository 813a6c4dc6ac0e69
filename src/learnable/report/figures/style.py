"""One look for every figure: the Okabe-Ito palette, at the width of a paper's text block."""

import math
import textwrap
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from cycler import cycler
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
INK = "#222222"
GREY = "#777777"
PALE = "#E8E8E8"
PALETTE = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, GREY]
MARKERS = "osD^vP*X"
ROLE_COLOURS = {"unused": PALE, "train": SKY, "test": VERMILION}
WIDTH = 6.0

# matplotlib's type for the keys is new, and is no public name.
STYLE: dict[Any, object] = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    # A fixed height spares each draw a search for one.
    "axes.titley": 1.0,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "figure.labelsize": 10,
    "grid.color": PALE,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    # A `$` in a ticker is a dollar sign.
    "text.parse_math": False,
    "svg.hashsalt": "learnable",
}


def house_style() -> AbstractContextManager[None]:
    """Returns a context in which figures get this look."""
    return rc_context(STYLE)


def panels(
    count: int, height: float, columns: int = 1, extra: float = 0.5, share_x: bool = False, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """Returns a figure of `count` panels. `height` is one row's in inches, and `extra` is room for shared labels."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, rows * height + extra), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharex=share_x, sharey=share_y).flat)
    for position in range(count, len(axes)):
        axes[position].remove()
        axes[position - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def titled_panels(titles: list[str], extra: float = 0.5) -> tuple[Figure, list[Axes]]:
    """Returns a figure with a panel for each title, two to a row. They share their scales, and have a line at zero."""
    height = 2.25 if len(titles) < 3 else 1.45
    figure, axes = panels(len(titles), height, 2, extra, share_x=True, share_y=True)
    for ax, title in zip(axes, titles, strict=True):
        ax.set_title(wrapped(title, 32), fontsize=9)
        ax.axhline(0, color=GREY, linewidth=0.8)
    return figure, axes


def numbered_look(number: int) -> tuple[str, str]:
    """Returns a colour and a marker. No two of the first 64 have the same pair."""
    rounds, colour = divmod(number, len(PALETTE))
    return PALETTE[colour], MARKERS[(number + rounds) % len(MARKERS)]


def legend_above(figure: Figure, axes: Iterable[Axes], columns: int = 4) -> None:
    """Puts one legend over the figure, with each of the panels' labels once."""
    entries = {label: handle for ax in axes for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    labels = [wrapped(label, 84 // columns) for label in entries]
    figure.legend(entries.values(), labels, loc="outside upper center", ncols=columns, columnspacing=1.2)


def as_percent(axis: Axis, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    # Adding 0 turns -0 into 0.
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value + 0:.4g}%"))


def as_dates(axis: Axis, ticks: int = 8) -> None:
    locator = AutoDateLocator(minticks=ticks // 2 - 1, maxticks=ticks)
    axis.set_major_locator(locator)
    axis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))


def chance_line(draw: Callable[..., Line2D], chance: float) -> None:
    """Marks the score that chance gives. `draw` is an Axes' axhline or axvline."""
    draw(chance, color=GREY, linestyle=":", linewidth=1.2, label="chance", zorder=1)


def name_rows(ax: Axes, names: Iterable[str]) -> None:
    """Labels the rows of a panel, from the top down."""
    labels = [wrapped(name, 30) for name in names]
    ax.set_yticks(np.arange(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def wrapped(text: str, width: int) -> str:
    """Returns the text on up to three lines."""
    return textwrap.fill(text, width, max_lines=3, placeholder="…")
