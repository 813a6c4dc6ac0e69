"""Which figures a direction study gets, and those of one series' prices and trading."""

import re
from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator

from learnable.core.tables import StudyTables, rows_where
from learnable.core.variants import VARIANT
from learnable.report.figures.gallery import Drawing, Picture
from learnable.report.figures.style import (
    BLUE,
    GREY,
    INK,
    ROLE_COLOURS,
    SKY,
    as_dates,
    as_percent,
    legend_above,
    name_rows,
    panels,
)
from learnable.tasks.common.class_figures import by_period, importance
from learnable.tasks.common.figures import by_protocol
from learnable.tasks.common.naming import key_of, only_shown
from learnable.tasks.common.search_figures import formula_grids
from learnable.tasks.common.tear_figures import tear_sheet_drawings
from learnable.tasks.direction.model_figures import chosen_features, confusion_matrices, cv_heat_maps, roc_curves

# Later series are in the tables only.
MAX_SERIES_DRAWN = 8


def drawings(study: StudyTables) -> list[Drawing]:
    """Returns the figure of all the scores, and then those of each series."""
    figures = [history, distribution, protocol_spans, scree, chosen_features, cv_heat_maps, roc_curves]
    figures += [confusion_matrices, by_period, importance, equity_curves]
    tickers = list(study.frame("scores")["ticker"].unique())
    work = [Drawing(by_protocol, study, is_main=True), *tear_sheet_drawings(study), Drawing(formula_grids, study)]
    for number, ticker in enumerate(tickers, start=1):
        is_headline = ticker == study.facts.headline["ticker"]
        if number > MAX_SERIES_DRAWN and not is_headline:
            continue
        suffix = f"_{number}_{re.sub(r'[^A-Za-z0-9]+', '-', ticker)[:20]}" if len(tickers) > 1 else ""
        series = only_shown(_one_series(study, ticker))
        work += [Drawing(figure, series, ticker, suffix) for figure in figures]
    return work


def _one_series(study: StudyTables, ticker: str) -> StudyTables:
    """Returns the study as if it had only this series, with that one's chosen variant as its headline."""
    if study.facts.tickers == 1:
        return study
    tables = dict(study.tables)
    for name, table in study.tables.items():
        if "ticker" in table.frame:
            tables[name] = table._replace(frame=rows_where(table.frame, ticker=ticker))
    facts = study.facts
    if ticker != facts.headline["ticker"]:
        chosen = rows_where(tables["scores"].frame, protocol=facts.protocol, best=True)
        facts = facts._replace(headline=key_of(chosen.iloc[0]))
    return StudyTables(facts, tables)


def history(study: StudyTables) -> Iterator[Picture]:
    daily = study.frame("daily")
    lines = {
        "adj_close": "Adjusted close",
        "log_return": "Daily log return",
        "sigma": "Daily volatility",
    }
    figure, axes = panels(3, 1.5, extra=0.3, share_x=True)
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
    returns = study.frame("daily")["log_return"].dropna()
    overall = rows_where(study.frame("return_statistics"), period="overall").iloc[0]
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
    if "grid" not in study.tables:
        return
    folds = list(study.frame("protocol_map").groupby(["protocol", "fold"]))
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
    table = rows_where(study.frame("scree"), protocol=study.facts.protocol)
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
    headline = study.facts.headline
    variants = rows_where(study.frame("equity"), protocol=headline["protocol"]).groupby(VARIANT, sort=False)
    figure, (ax,) = panels(1, 2.4)
    for variant, rows in variants:
        if rows["role"].iloc[0] == "baseline":
            ax.plot(rows["date"], rows["equity"], "--", color=INK, linewidth=1, label="buy and hold", zorder=3)
        elif variant == tuple(headline[part] for part in VARIANT):
            ax.plot(rows["date"], rows["equity"], color=BLUE, linewidth=1.8, label="the chosen variant", zorder=4)
        else:
            ax.plot(rows["date"], rows["equity"], color=GREY, linewidth=0.6, alpha=0.6, label="other variants")
    ax.set(xlabel="Date", ylabel="Value of 1 invested")
    # Otherwise one curve that grows manyfold would flatten the rest.
    if ax.dataLim.ymax > 10 * ax.dataLim.ymin > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter("{x:,g}")
    as_dates(ax.xaxis)
    legend_above(figure, [ax], 3)
    caption = study.tables["equity"].note
    if variants.ngroups > 2:
        caption += " The top grey line is hindsight."
    title = (
        "Trading the predictions" if study.facts.tickers == 1 else f"Trading the predictions for {headline['ticker']}"
    )
    yield Picture("equity_curves", "trading", title, caption, figure)
