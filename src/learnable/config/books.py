"""Which stocks a ranking buys and sells, and how much of each."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from learnable.config.fields import Count, Section, Text
from learnable.core.errors import UserError

Side = Literal["long_short", "long_only"]
EQUAL = "equal"
SCORE = "score"
GROUP = "group"


class Book(Section):
    side: Side | None = Field(
        default=None,
        description="`long_only` buys the top stocks, and `long_short` also sells the bottom ones short. With none of "
        "`side`, `top` and `weights`, every stock is held by its rank. With any, the book that they describe is the "
        "one that is judged, and this is `long_short` unless it is set.",
    )
    top: Count | None = Field(
        default=None, description="The number of stocks on each side of that book. Left out, it is one quantile."
    )
    weights: Text | None = Field(
        default=None,
        description="How much of each stock that book holds: `equal`, which it is unless set; `score`, by how far the "
        "score is from its date's median; or by a field, such as a market cap.",
    )

    @property
    def is_by_rank(self) -> bool:
        """Whether every stock is held by its rank."""
        return self.side is None and self.top is None and self.weights is None

    @property
    def field(self) -> str | None:
        """The field that sets the weights, if one does."""
        return None if self.weights in (None, EQUAL, SCORE) else self.weights

    def chosen(self) -> dict[str, object]:
        """Returns those of these three settings that are set."""
        return {name: getattr(self, name) for name in Book.model_fields if getattr(self, name) is not None}


def require_groups(neutral_to: Sequence[str], groups: object) -> None:
    """Refuses to take out groups that are not given."""
    if GROUP in neutral_to and groups is None:
        raise UserError(
            "the scores are to be neutral to groups.", "Give a table of ticker and group.", setting="groups"
        )
