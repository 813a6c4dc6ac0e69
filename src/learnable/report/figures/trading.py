"""The backtest of one series."""

from collections.abc import Iterator

from learnable.report.figures.style import BLUE, GREY, INK, Picture, as_dates, legend_above, panels
from learnable.stats.scoring import VARIANT
from learnable.tables import StudyTables, rows_where


def equity_curves(study: StudyTables) -> Iterator[Picture]:
    protocol = study.facts["protocol"]
    equity = rows_where(study.tables["equity"], protocol=protocol)
    best = tuple(rows_where(study.tables["scores"], protocol=protocol, best=True)[VARIANT].iloc[0])
    figure, (ax,) = panels(1, 2.8)
    for variant, rows in equity.groupby(VARIANT, sort=False):
        if rows["role"].iloc[0] == "baseline":
            ax.plot(rows["date"], rows["equity"], "--", color=INK, linewidth=1, label="buy and hold", zorder=3)
        elif variant == best:
            ax.plot(rows["date"], rows["equity"], color=BLUE, linewidth=1.8, label="best by CV", zorder=4)
        else:
            ax.plot(rows["date"], rows["equity"], color=GREY, linewidth=0.6, alpha=0.6, label="other variants")
    ax.set(xlabel="Date", ylabel="Value of 1 invested")
    as_dates(ax.xaxis)
    legend_above(figure, [ax], 3)
    caption = (
        f"Long or flat under {protocol}, filled at the close that the signal uses, at {study.facts['cost_bps']:g} "
        "basis points a trade. Judge the blue line: the top grey one is hindsight."
    )
    yield Picture("equity_curves", "trading", "Trading the predictions", caption, figure)
