"""Reads an audit's tables, and settles which task judges them."""

from typing import NamedTuple

import pandas as pd

from learnable.auditing.matching import mismatch
from learnable.auditing.options import Options
from learnable.auditing.scores import Scores, keeping, of_tickers
from learnable.config.study import is_yahoo
from learnable.core.errors import UserError, blaming
from learnable.core.notes import Note
from learnable.core.progress import progress_bar
from learnable.core.wording import counted
from learnable.data.files.members import read_members
from learnable.data.frames import Loaded, of_table
from learnable.data.sources import read_prices_from, refuse_for_other_tickers
from learnable.tasks.auditor import Auditor
from learnable.tasks.auditors import auditor_for

MAX_COLUMNS = 1000


class Tables(NamedTuple):
    auditor: Auditor
    scores: Scores
    # Of the scores' tickers, cleaned.
    prices: pd.DataFrame
    members: Loaded | None
    notes: list[Note]
    # By date, how many prices the other tickers have.
    unscored_prices: pd.Series


def prepare_tables(asked: Options, scores: Scores, loaded: Loaded) -> Tables:
    """Returns the scores with their tickers, and the cleaned prices and the members that go with them."""
    prices, notes = loaded
    with progress_bar(2, "Cleaning", "step") as bar:
        with blaming("scores"):
            scores = _within_the_limit(of_tickers(scores, prices), asked)
            is_scored = prices["ticker"].isin(scores.table["ticker"].unique())
            if not is_scored.any():
                refuse_for_other_tickers(notes, asked.price_settings, "they have none of the scores' tickers.")
                raise mismatch(scores, prices, 0)
        bar.update()

        tickers_a_date = round(scores.table["date"].value_counts().median())
        auditor = auditor_for(asked.task, tickers_a_date, has_members=asked.members is not None)
        scores.assumed.insert(0, f"{auditor.judged}, with {counted(tickers_a_date, 'ticker')} on a usual date")
        unscored_prices = prices.loc[~is_scored, "date"].value_counts().sort_index()
        if not is_scored.all():
            prices = prices[is_scored]
        with blaming("prices"):
            prices, faults = auditor.clean(prices)
    # A note with no ticker is about the whole table.
    noted = {"", *scores.table["ticker"].cat.categories}
    notes = [note for note in notes if note.ticker in noted] + of_table("scores", scores.notes) + faults
    return Tables(auditor, scores, prices, read_members_of(asked, prices), notes, unscored_prices)


def read_prices_of(asked: Options) -> Loaded | None:
    """Returns the prices, if any are given."""
    if asked.prices is None:
        return None
    if is_yahoo(asked.prices):
        advice = "Give the prices.parquet of a study that has downloaded them."
        raise UserError("an audit reads files.", advice, setting="prices")
    prices, notes = read_prices_from(asked.prices, asked.price_settings)
    # A lone close is read as both closes, and one will do.
    if "open" not in prices and "close" in prices and prices["close"].equals(prices["adj_close"]):
        prices = prices.drop(columns="close")
    return Loaded(prices, notes)


def _within_the_limit(scores: Scores, asked: Options) -> Scores:
    if len(asked.use or scores.names) > MAX_COLUMNS:
        problem = f"{len(scores.names):,} columns pass the limit of {MAX_COLUMNS:,}."
        raise UserError(problem, "Keep fewer, and count the rest among the other tries.")
    return keeping(scores, list(scores.names))


def read_members_of(asked: Options, prices: pd.DataFrame) -> Loaded | None:
    """Returns the spells of membership, if there are members. They fall back on the scores' settings."""
    if asked.members is None:
        return None
    file_settings = asked.member_settings.falling_back_on(asked.score_settings)
    notes: list[Note] = []
    with blaming("members"):
        spells = read_members(asked.members, **file_settings, tickers=prices["ticker"].cat.categories, notes=notes)
    return Loaded(spells, of_table("members", notes))
