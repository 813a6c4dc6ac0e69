"""Figures of a charts study."""

from collections.abc import Iterator
from typing import Any

from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from learnable.core.wording import counted
from learnable.report.figures.gallery import Drawing
from learnable.report.figures.scores import against_time, by_period, by_protocol, importance
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    ROLE_COLOURS,
    VERMILION,
    Picture,
    as_percent,
    chance_line,
    legend_above,
    panels,
    wrapped,
)
from learnable.tables import StudyTables, rows_where


def drawings(study: StudyTables) -> list[Drawing]:
    figures = [by_protocol, examples, reconstruction, protocol_map, sweep, against_time, by_period, importance]
    return [Drawing(figure, study) for figure in figures]


def examples(study: StudyTables) -> Iterator[Picture]:
    windows = study.tables["examples"]
    by_class = {label: list(rows_where(windows, label=label).groupby("sample")) for label in (1, 0)}
    count = min(map(len, by_class.values()))
    figure, axes = panels(2 * count, 1.05, columns=2, sharex=True, sharey=True)
    for column, (label, drawn) in enumerate(by_class.items()):
        for ax, (_, rows) in zip(axes[column::2], drawn, strict=False):
            ax.plot(rows["day"], rows["scaled"], color=BLUE if label else VERMILION)
            name = f"{study.facts.own.class_names[label]}: {rows['ticker'].iloc[0]}, {rows['start'].iloc[0]:%b %Y}"
            ax.set_title(wrapped(name, 34), fontsize=9)
    figure.supxlabel("Day of the window")
    figure.supylabel("Price, scaled to 0 to 1")
    caption = "Windows drawn at random, class 1 on the left and class 0 on the right, scaled to 0 to 1."
    yield Picture("example_windows", "exploration", "Example windows of each class", caption, figure)


def reconstruction(study: StudyTables) -> Iterator[Picture]:
    if not study.tables["timings"]["features"].str.contains(r"(?:^|\+)(?:modulus|complex)_").any():
        return
    windows = study.tables["examples"]
    rows = rows_where(windows, sample=windows["sample"].iloc[0])
    rebuilt = rows.filter(like="terms_")
    figure, axes = panels(rebuilt.shape[1], 1.3, extra=0.9, sharex=True, sharey=True)
    for ax, (column, values) in zip(axes, rebuilt.items(), strict=True):
        ax.plot(rows["day"], rows["scaled"], color=GREY, linewidth=1, label=f"chart of {rows['ticker'].iloc[0]}")
        ax.plot(rows["day"], values, color=BLUE, label="reconstruction")
        ax.set_title(f"{column.removeprefix('terms_')} terms")
    figure.supxlabel("Day of the window")
    figure.supylabel("Price, scaled to 0 to 1")
    legend_above(figure, axes, 2)
    caption = "The blue line is all that the first terms keep of the chart; more terms bring back the daily wiggles."
    yield Picture("reconstruction", "exploration", "A chart rebuilt from its DFT terms", caption, figure)


def protocol_map(study: StudyTables) -> Iterator[Picture]:
    table = study.tables["protocol_map"]
    table = table.assign(code=table["role"].map({role: code for code, role in enumerate(ROLE_COLOURS)}))
    # One order for all panels, with the held-out tickers together.
    held_out = table[(table["protocol"] != "random") & (table["role"] == "test")]["ticker"]
    order = sorted(table["ticker"].unique(), key=set(held_out).__contains__)
    protocols = list(table.groupby("protocol", sort=False))
    figure, axes = panels(len(protocols), 1.9, columns=2, extra=0.9, sharex=True)
    for ax, (protocol, rows) in zip(axes, protocols, strict=True):
        grid = rows.pivot(index="ticker", columns="period", values="code").reindex(order).fillna(0)
        look: dict[str, Any] = {
            "cmap": ListedColormap(list(ROLE_COLOURS.values())),
            "vmin": 0,
            "vmax": 2,
            "edgecolors": "white",
        }
        ax.pcolormesh(grid.columns, range(len(grid)), grid, linewidth=0.3 if grid.shape[1] < 40 else 0, **look)
        ax.set(title=f"{protocol} ({counted(rows['folds'].iloc[0], 'fold')})", yticks=[])
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    figure.supxlabel("Window, oldest first")
    figure.supylabel(f"{len(order)} tickers, drawn at random")
    handles = [Patch(color=colour, label=role) for role, colour in ROLE_COLOURS.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    caption = "Each cell is one window in the protocol's last fold. Train and test in one column share their dates."
    yield Picture("protocols", "protocols", "What each protocol trains and tests on", caption, figure)


def sweep(study: StudyTables) -> Iterator[Picture]:
    table, scores = study.tables["sweep"], study.tables["scores"]
    if table.empty:
        return
    groups = list(table.groupby(["model", "protocol"], sort=False))
    distinct = study.facts.own.length // 2 + 1
    repeats = table["terms"].max() > distinct
    figure, axes = panels(len(groups), 2.2, columns=2, extra=0.9, sharex=True, sharey=True)
    for ax, ((model, protocol), points) in zip(axes, groups, strict=True):
        for number, (encoding, rows) in enumerate(points.groupby("encoding")):
            look: dict[str, Any] = {"color": f"C{number}", "marker": MARKERS[number], "markersize": 3}
            ax.plot(rows["terms"], rows["balanced_accuracy"], label=encoding, **look)
            band = rows["balanced_accuracy_low"], rows["balanced_accuracy_high"]
            ax.fill_between(rows["terms"], *band, color=look["color"], alpha=0.15, linewidth=0)
        for value in rows_where(scores, role="benchmark", selector="all", model=model, protocol=protocol).itertuples():
            ax.axhline(value.balanced_accuracy, color=INK, linestyle="--", linewidth=1, label="raw (benchmark)")
        chance_line(ax.axhline)
        if repeats:
            label = f"same data as {distinct} terms, fitted once"
            ax.axvspan(distinct, table["terms"].max(), color=GREY, alpha=0.12, linewidth=0, label=label)
        ax.set_title(protocol if table["model"].nunique() == 1 else wrapped(f"{protocol}, {model}", 28))
    as_percent(axes[0].yaxis)
    figure.supxlabel("DFT terms")
    figure.supylabel("Balanced accuracy")
    legend_above(figure, axes, 3)
    caption = (
        f"Bands are {study.facts.confidence:.0%} intervals for each point alone. "
        "Read the shape: the highest of many points is partly luck, and is no finding."
    )
    yield Picture("accuracy_by_terms", "results", "Accuracy against the number of terms", caption, figure)
