"""How a ranking's scores become a portfolio, in a study or an audit."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from learnable.config.books import Book, require_groups
from learnable.config.study import FileSettings
from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.data.factors import Factors, read_factors
from learnable.data.files.sheets import Source
from learnable.data.groups import Groups, read_groups
from learnable.data.growth import LONG_WEEKEND, usual_spacing


class BookRules(NamedTuple):
    book: Book
    # What is taken out of each date's scores.
    neutral_to: Sequence[str] = ()
    groups: Groups | None = None
    factors: Factors | None = None

    def notes(self) -> list[Note]:
        """Returns how its tables were read."""
        return [note for table in (self.groups, self.factors) if table for note in table.notes]


def read_book_rules(
    book: Book,
    neutral_to: Sequence[str],
    groups: Source | None,
    factors: Source | None,
    settings: FileSettings,
    tickers: Collection[str],
) -> BookRules:
    """Returns the rules, with the tables that they name."""
    require_groups(neutral_to, groups)
    rules = BookRules(
        book,
        neutral_to,
        groups=None if groups is None else read_groups(groups, settings, tickers),
        factors=None if factors is None else read_factors(factors, settings),
    )
    if rules.factors and usual_spacing(rules.factors.others.days) > LONG_WEEKEND:
        problem = "a ranking's books may begin and end on any day, and these factors are not daily."
        raise UserError(problem, "Give the daily ones.", setting="factors")
    return rules
