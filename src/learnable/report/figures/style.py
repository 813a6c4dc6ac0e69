"""One look for every figure: the Okabe-Ito palette, at the width of a paper's text block."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from learnable.splits import PROTOCOLS

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#777777", "#E8E8E8"
PALETTE = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, GREY]
MARKERS = "osD^vP*X"
# In-period protocols are warm, out-of-time ones are cool.
_LOOKS = {False: [(VERMILION, "^"), (ORANGE, "s"), (PURPLE, "v")], True: [(BLUE, "o"), (GREEN, "D"), (SKY, "P")]}
ROLE_COLOURS = {"unused": PALE, "train": SKY, "test": VERMILION}
WIDTH = 6.0

STYLE: Any = {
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


class Picture(NamedTuple):
    name: str
    section: str
    title: str
    caption: str
    figure: Figure


def panels(count: int, height: float, columns: int = 1, extra: float = 0.5, **share: Any) -> tuple[Figure, list[Axes]]:
    """`height` is one row's, in inches; `extra` leaves room for a legend and shared labels."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, rows * height + extra), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **share).flat)
    for position in range(count, len(axes)):
        axes[position].remove()
        axes[position - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def legend_above(figure: Figure, axes: Iterable[Axes], columns: int = 4) -> None:
    entries = {label: handle for ax in axes for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    labels = [wrapped(label, 84 // columns) for label in entries]
    figure.legend(entries.values(), labels, loc="outside upper center", ncols=columns, columnspacing=1.2)


def as_percent(axis: Any, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value + 0:.4g}%"))


def as_dates(axis: Any, ticks: int = 8) -> None:
    locator = AutoDateLocator(minticks=ticks // 2 - 1, maxticks=ticks)
    axis.set_major_locator(locator)
    axis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))


def protocol_look(name: str) -> tuple[str, str]:
    """A colour and a marker."""
    own = PROTOCOLS[name]
    alike = [key for key, p in PROTOCOLS.items() if (p.settings, p.out_of_time) == (own.settings, own.out_of_time)]
    return _LOOKS[own.out_of_time][alike.index(name) % 3]


def chance_line(draw: Any, chance: float = 0.5) -> None:
    """`draw` is an Axes' axhline or axvline."""
    draw(chance, color=GREY, linestyle=":", linewidth=1.2, label="chance", zorder=1)


def name_rows(ax: Axes, names: Iterable[str]) -> None:
    labels = [wrapped(name, 30) for name in names]
    ax.set_yticks(np.arange(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")
