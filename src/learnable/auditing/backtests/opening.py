"""Takes a table that has been found to be a backtest to the reader of its kind."""

from pathlib import Path

from learnable.auditing.backtests.brought import Brought
from learnable.auditing.backtests.judging import judge_backtest
from learnable.auditing.backtests.kinds import CASH, EQUITY, POSITIONS, TRADES, Chosen
from learnable.auditing.backtests.measuring import require_a_yardstick
from learnable.auditing.backtests.positions import Positions
from learnable.auditing.backtests.priced import priced
from learnable.auditing.backtests.returns import Equity, Returns
from learnable.auditing.backtests.trades import Trades
from learnable.auditing.backtests.weights import as_shares, is_wide
from learnable.auditing.options import Options
from learnable.auditing.scores import Scores, keeping
from learnable.core.errors import UserError, blaming, listing
from learnable.data.factors import Benchmark, benchmark_of
from learnable.data.files.sheets import name_of
from learnable.data.files.trades.reading import read_trades
from learnable.data.frames import Loaded
from learnable.study.result import Result

MOST_BACKTESTS = 20_000
MOST_VALUES = 250_000_000


def audit_trades(asked: Options, prices: Loaded | None) -> Result:
    """Returns the verdict on a list of trades."""
    with blaming("scores", name_of(asked.scores)):
        listed = read_trades(asked.scores, asked.score_settings)
    asked.require_all_used(TRADES)
    require_a_yardstick(asked)
    with blaming("scores"):
        _require_few_enough(listed.trades["strategy"].nunique(), len(listed.trades))
        brought = Trades(listed, asked, prices)
    return judge_backtest(brought, asked)


def audit_table(scores: Scores, chosen: Chosen, asked: Options, prices: Loaded | None) -> Result:
    """Returns the verdict on a table of positions, returns or equity."""
    asked.require_all_used(chosen.kind)
    if chosen.kind == POSITIONS and prices is None:
        raise UserError("positions are traded here, which takes their prices.", "Give those too.", setting="prices")
    require_a_yardstick(asked)
    own_benchmark = _benchmark_within(scores, asked)
    names = [name for name in chosen.names if not (own_benchmark and name == str(asked.benchmark).strip().lower())]
    is_one_portfolio = chosen.kind == POSITIONS and prices is not None and is_wide(scores.table, prices.frame)
    with blaming("scores"):
        _require_few_enough(1 if is_one_portfolio else len(names), len(names) * len(scores.table))
        brought = _brought(scores, chosen._replace(names=names), asked, prices)
    brought.assumed.insert(0, f"the values are {chosen.kind}{chosen.because}")
    judged = set(names)
    others = [name for name in scores.names if name not in judged]
    if others and (asked.use or not is_one_portfolio):
        brought.assumed.append(f"these columns are not judged: {listing(others, 30)} (choose with `--use`)")
    return judge_backtest(brought, asked, own_benchmark)


def _brought(scores: Scores, chosen: Chosen, asked: Options, prices: Loaded | None) -> Brought:
    if chosen.kind == POSITIONS:
        assert prices
        return Positions(as_shares(scores, chosen.names, asked, prices.frame), asked, prices)
    scores = keeping(scores, chosen.names, drops_rows=False)
    market = priced(prices, prices.frame["ticker"].unique(), asked) if prices else None
    return Equity(scores, asked, market) if chosen.kind == EQUITY else Returns(scores, asked, market)


def _benchmark_within(scores: Scores, asked: Options) -> Benchmark | None:
    """Returns the benchmark, if that names a column of the table itself and no file."""
    if not isinstance(asked.benchmark, str) or "ticker" in scores.table or Path(asked.benchmark).expanduser().exists():
        return None
    name = asked.benchmark.strip().lower()
    if name == CASH or name not in scores.names:
        return None
    with blaming("benchmark"):
        return benchmark_of(scores.table.set_index("date")[[name]], [])


def _require_few_enough(backtests: int, values: int) -> None:
    if backtests > MOST_BACKTESTS or values > MOST_VALUES:
        raise UserError(
            f"{backtests:,} backtests with {values:,} values pass the limit of {MOST_BACKTESTS:,} backtests, or of "
            f"{MOST_VALUES:,} values.",
            "Keep fewer, and count the rest among the other tries.",
        )
