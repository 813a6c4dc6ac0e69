"""The verdicts, and the hurdles that decide them."""

from typing import NamedTuple

LEARNABLE = "learnable"
SUSPECT = "suspect"
LABEL_ONLY = "label only"
NOT_SHOWN = "not shown"
IN_PERIOD = "in-period"
# Among several rows, a headline goes to the first of these that any has.
BY_INTEREST = [LEARNABLE, SUSPECT, LABEL_ONLY, NOT_SHOWN, IN_PERIOD]


class Check(NamedTuple):
    """One hurdle, as one try met it.

    name: what must be so, such as "Beats luck".
    passed: whether it is so.
    figure: the numbers that decided, in words.
    reason: what failing means, as a sentence.
    verdict: the verdict that failing gives.
    """

    name: str
    passed: bool
    figure: str
    reason: str
    verdict: str

    def details(self) -> str:
        """Returns the figure as a sentence, and the reason if it failed."""
        return f"{self.figure}." if self.passed else f"{self.figure}. {self.reason}"

    def __str__(self) -> str:
        return f"[{'passed' if self.passed else 'FAILED'}] {self.name}: {self.details()}"
