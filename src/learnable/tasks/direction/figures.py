"""Which figures a direction study gets, and those of one series' prices and trading."""

import re
from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator

from learnable.report.figures.gallery import Drawing
from learnable.report.figures.scores import by_period, by_protocol, importance
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    ROLE_COLOURS,
    SKY,
    Picture,
    as_dates,
    as_percent,
    legend_above,
    name_rows,
    panels,
)
from learnable.stats.outcomes import VARIANT
from learnable.tables import StudyTables, rows_where
from learnable.tasks.direction.model_figures import chosen_features, confusion_matrices, cv_heat_maps, roc_curves

# Later series are in the tables only.
MAX_SERIES_DRAWN = 8


def drawings(study: StudyTables) -> list[Drawing]:
    figures = [history, distribution, protocol_spans, scree, chosen_features, cv_heat_maps, roc_curves]
    figures += [confusion_matrices, by_period, importance, equity_curves]
    work, tickers = [Drawing(by_protocol, study)], study.tables["scores"]["ticker"].unique()
    for number, ticker in enumerate(tickers[:MAX_SERIES_DRAWN], start=1):
        own = {name: rows_where(t, ticker=ticker) if "ticker" in t else t for name, t in study.tables.items()}
        suffix = f"_{number}_{re.sub(r'[^A-Za-z0-9]+', '-', ticker)[:20]}" if len(tickers) > 1 else ""
        work += [Drawing(figure, StudyTables(study.facts, own), ticker, suffix) for figure in figures]
    return work


def history(study: StudyTables) -> Iterator[Picture]:
    daily = study.tables["daily"]
    lines = {
        "adj_close": "Adjusted close",
        "log_return": "Daily log return",
        "sigma": "Daily volatility",
    }
    figure, axes = panels(3, 1.5, extra=0.3, sharex=True)
    for ax, (column, label) in zip(axes, lines.items(), strict=True):
        ax.plot(daily["date"], daily[column], color=BLUE, linewidth=0.6 if column == "log_return" else 1)
        ax.set_ylabel(label)
        ax.grid(axis="y")
    for ax in axes[1:]:
        as_percent(ax.yaxis)
    as_dates(axes[-1].xaxis)
    axes[-1].set_xlabel("Date")
    figure.align_ylabels()
    caption = "The volatility is the one known at each day's close."
    yield Picture("price_returns_volatility", "exploration", "Price, returns and volatility", caption, figure)


def distribution(study: StudyTables) -> Iterator[Picture]:
    returns = study.tables["daily"]["log_return"].dropna()
    overall = rows_where(study.tables["return_statistics"], period="overall").iloc[0]
    figure, (ax,) = panels(1, 2.3)
    counts, edges = np.histogram(returns, 80)
    ax.stairs(counts, edges, fill=True, color=SKY, label="observed")
    density = np.exp(-0.5 * ((edges - overall["mean"]) / overall["std"]) ** 2) / overall["std"] / np.sqrt(2 * np.pi)
    ax.plot(
        edges,
        density * len(returns) * (edges[1] - edges[0]),
        color=INK,
        label="normal, same mean and variance",
    )
    ax.set(xlabel="Daily log return", ylabel="Days")
    as_percent(ax.xaxis)
    legend_above(figure, [ax], 2)
    caption = (
        f"Skewness is {overall['skewness']:.2f} and excess kurtosis {overall['excess_kurtosis']:.1f}; "
        "both are 0 for a normal distribution."
    )
    yield Picture("return_distribution", "exploration", "The distribution of returns", caption, figure)


def protocol_spans(study: StudyTables) -> Iterator[Picture]:
    folds = list(study.tables["protocol_map"].groupby(["protocol", "fold"]))
    if "grid" not in study.tables:
        return
    figure, (ax,) = panels(1, 0.3 * len(folds), extra=1.0)
    for row, (_, spans) in enumerate(folds):
        for span in spans.itertuples():
            label = {"train": "screen, scale, select, tune and train", "test": "test"}[span.role]
            ax.barh(row, span.end - span.start, 0.6, span.start, color=ROLE_COLOURS[span.role], label=label)
    name_rows(ax, [protocol for (protocol, _), _ in folds])
    as_dates(ax.xaxis)
    ax.set_xlabel("Date")
    legend_above(figure, [ax], 2)
    caption = "Each row is one fit. Tuning uses forward-chaining splits of the blue days; a gap precedes every test."
    yield Picture("protocols", "protocols", "What each protocol trains and tests on", caption, figure)


def scree(study: StudyTables) -> Iterator[Picture]:
    if "scree" not in study.tables:
        return
    table = rows_where(study.tables["scree"], protocol=study.facts.protocol)
    groups = list(rows_where(table, fold=table["fold"].min()).groupby("features", sort=False))
    figure, axes = panels(len(groups), 2.2)
    for ax, (features, rows) in zip(axes, groups, strict=True):
        ax.bar(rows["component"], rows["variance_share"], color=SKY, label="each component")
        ax.plot(rows["component"], rows["variance_share"].cumsum(), "o-", color=BLUE, label="running total")
        ax.set(title=features, xlabel="Principal component", ylabel="Share of variance")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        as_percent(ax.yaxis)
    legend_above(figure, axes, 2)
    caption = "Screened, scaled features on the training days. Where the bars flatten, more components add little."
    yield Picture("scree", "features", "Scree plot", caption, figure)


def equity_curves(study: StudyTables) -> Iterator[Picture]:
    if "equity" not in study.tables:
        return
    protocol = study.facts.protocol
    equity = rows_where(study.tables["equity"], protocol=protocol)
    best = tuple(rows_where(study.tables["scores"], protocol=protocol, best=True)[VARIANT].iloc[0])
    figure, (ax,) = panels(1, 2.8)
    for variant, rows in equity.groupby(VARIANT, sort=False):
        if rows["role"].iloc[0] == "baseline":
            ax.plot(rows["date"], rows["equity"], "--", color=INK, linewidth=1, label="buy and hold", zorder=3)
        elif variant == best:
            ax.plot(rows["date"], rows["equity"], color=BLUE, linewidth=1.8, label="the chosen variant", zorder=4)
        else:
            ax.plot(rows["date"], rows["equity"], color=GREY, linewidth=0.6, alpha=0.6, label="other variants")
    ax.set(xlabel="Date", ylabel="Value of 1 invested")
    as_dates(ax.xaxis)
    legend_above(figure, [ax], 3)
    caption = (
        f"Long or flat under {protocol}, filled at the {study.facts.own.fill.replace('_', ' ')}, at "
        f"{study.facts.own.cost_bps:g} basis points a trade."
    ) + " The top grey line is hindsight." * (equity.groupby(VARIANT).ngroups > 2)
    yield Picture("equity_curves", "trading", "Trading the predictions", caption, figure)
