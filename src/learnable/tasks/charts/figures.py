"""Figures of a charts study."""

from collections.abc import Iterator

from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from learnable.core.tables import StudyTables, rows_where
from learnable.core.wording import counted
from learnable.report.figures.gallery import Drawing, Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    ROLE_COLOURS,
    VERMILION,
    as_percent,
    chance_line,
    legend_above,
    numbered_look,
    panels,
    wrapped,
)
from learnable.tasks.common.class_figures import by_period, importance
from learnable.tasks.common.figures import by_protocol
from learnable.tasks.common.naming import only_shown, variant_names


def drawings(study: StudyTables) -> list[Drawing]:
    of_all = [Drawing(by_protocol, study, is_main=True)]
    of_all += [Drawing(figure, study) for figure in (examples, reconstruction, protocol_map, sweep)]
    best = only_shown(study)
    return of_all + [Drawing(figure, best) for figure in (against_time, by_period, importance)]


def examples(study: StudyTables) -> Iterator[Picture]:
    windows = study.frame("examples")
    by_class = {label: list(rows_where(windows, label=label).groupby("sample")) for label in (1, 0)}
    count = min(map(len, by_class.values()))
    figure, axes = panels(2 * count, 1.05, columns=2, share_x=True, share_y=True)
    for column, (label, drawn) in enumerate(by_class.items()):
        for ax, (_, rows) in zip(axes[column::2], drawn, strict=False):
            ax.plot(rows["day"], rows["scaled"], color=BLUE if label else VERMILION)
            first = rows.iloc[0]
            ax.set_title(wrapped(f"{first['class_name']}: {first['ticker']}, {first['start']:%b %Y}", 34), fontsize=9)
    figure.supxlabel("Day of the window")
    figure.supylabel("Price, scaled to 0 to 1")
    caption = "Windows drawn at random, class 1 on the left and class 0 on the right, scaled to 0 to 1."
    yield Picture("example_windows", "exploration", "Example windows of each class", caption, figure)


def reconstruction(study: StudyTables) -> Iterator[Picture]:
    uses_dft = study.frame("timings")["features"].str.contains(r"(?:^|\+)(?:modulus|complex)_").any()
    if not uses_dft:
        return
    windows = study.frame("examples")
    rows = rows_where(windows, sample=windows["sample"].iloc[0])
    rebuilt = rows.filter(like="terms_")
    figure, axes = panels(rebuilt.shape[1], 1.3, extra=0.9, share_x=True, share_y=True)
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
    table = study.frame("protocol_map")
    table = table.assign(code=table["role"].map(list(ROLE_COLOURS).index))
    # One order for all panels, with the held-out tickers together.
    held_out = set(table.loc[(table["protocol"] != "random") & (table["role"] == "test"), "ticker"])
    order = sorted(table["ticker"].unique(), key=lambda ticker: ticker in held_out)
    protocols = list(table.groupby("protocol", sort=False))
    colours = ListedColormap(list(ROLE_COLOURS.values()))
    figure, axes = panels(len(protocols), 1.9, columns=2, extra=0.9, share_x=True)
    for ax, (protocol, rows) in zip(axes, protocols, strict=True):
        grid = rows.pivot(index="ticker", columns="period", values="code").reindex(order).fillna(0)
        gap = 0.3 if grid.shape[1] < 40 else 0
        ax.pcolormesh(
            grid.columns, range(len(grid)), grid, cmap=colours, vmin=0, vmax=2, edgecolors="white", linewidth=gap
        )
        ax.set(title=f"{protocol} ({counted(rows['folds'].iloc[0], 'fold')})", yticks=[])
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    figure.supxlabel("Window, oldest first")
    figure.supylabel(f"{len(order)} tickers, drawn at random")
    handles = [Patch(color=colour, label=role) for role, colour in ROLE_COLOURS.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    caption = "Each cell is one window in the protocol's last fold. Train and test in one column share their dates."
    yield Picture("protocols", "protocols", "What each protocol trains and tests on", caption, figure)


def sweep(study: StudyTables) -> Iterator[Picture]:
    table = study.frame("sweep")
    if table.empty:
        return
    benchmarks = rows_where(study.frame("scores"), role="benchmark", selector="all")
    groups = list(table.groupby(["model", "protocol"], sort=False))
    most_distinct = table["distinct_terms"].max()
    most_terms = table["terms"].max()
    figure, axes = panels(len(groups), 2.2, columns=2, extra=0.9, share_x=True, share_y=True)
    for ax, ((model, protocol), points) in zip(axes, groups, strict=True):
        for number, (encoding, rows) in enumerate(points.groupby("encoding")):
            colour, marker = numbered_look(number)
            ax.plot(rows["terms"], rows["balanced_accuracy"], label=encoding, color=colour, marker=marker, markersize=3)
            low = rows["balanced_accuracy_low"]
            high = rows["balanced_accuracy_high"]
            ax.fill_between(rows["terms"], low, high, color=colour, alpha=0.15, linewidth=0)
        for score in rows_where(benchmarks, model=model, protocol=protocol)["balanced_accuracy"]:
            ax.axhline(score, color=INK, linestyle="--", linewidth=1, label="raw (benchmark)")
        chance_line(ax.axhline, 0.5)
        if most_terms > most_distinct:
            label = f"same data as {most_distinct} terms, fitted once"
            ax.axvspan(most_distinct, most_terms, color=GREY, alpha=0.12, linewidth=0, label=label)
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


def against_time(study: StudyTables) -> Iterator[Picture]:
    rows = study.frame("scores").merge(study.frame("timings"))
    rows["name"] = variant_names(rows)
    protocols = list(dict.fromkeys([rows["protocol"].iloc[0], study.facts.protocol]))
    names = list(rows["name"].unique())
    figure, axes = panels(len(protocols), 2.6, columns=2, extra=0.5 + 0.07 * len(names), share_y=True)
    for ax, protocol in zip(axes, protocols, strict=True):
        for number, name in enumerate(names):
            row = rows_where(rows, protocol=protocol, name=name)
            colour, marker = numbered_look(number)
            ax.plot(row["fit_seconds"], row["balanced_accuracy"], marker, color=colour, label=name, markersize=6)
        ax.axhline(0.5, color=GREY, linestyle=":")
        ax.set_title(protocol)
        ax.set_xlim(left=0)
    as_percent(axes[0].yaxis)
    axes[0].set_ylabel("Balanced accuracy")
    figure.supxlabel("CPU seconds for one fit")
    legend_above(figure, axes, 4 if max(map(len, names)) < 18 else 2)
    caption = "Up and to the left is better: more accuracy for less fitting time. The dotted line is chance."
    yield Picture("accuracy_by_fit_time", "results", "Accuracy against fit time", caption, figure)
