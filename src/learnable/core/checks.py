"""The verdicts, and the hurdles that decide them."""

from typing import NamedTuple

LEARNABLE = "learnable"
SUSPECT = "suspect"
BELOW_COSTS = "below costs"
LABEL_ONLY = "label only"
NOT_SHOWN = "not shown"
IN_PERIOD = "in-period"
# Among several rows, a headline goes to the first of these that any has.
BY_INTEREST = [LEARNABLE, SUSPECT, BELOW_COSTS, LABEL_ONLY, NOT_SHOWN, IN_PERIOD]


class Check(NamedTuple):
    """One hurdle, as one try met it.

    name: what must be so, such as "Beats luck".
    passed: whether it is so.
    figure: the numbers that decided, in words.
    reason: what failing means, as a sentence.
    verdict: the verdict that failing gives.
    remedy: where the cause is known, what would clear it. It follows "To clear this,".
    """

    name: str
    passed: bool
    figure: str
    reason: str
    verdict: str
    remedy: str = ""

    def details(self) -> str:
        """Returns the figure as a sentence, and the reason if it failed."""
        if self.passed:
            return f"{self.figure}."
        if self.remedy:
            return f"{self.figure}. {self.reason} To clear this, {self.remedy}."
        return f"{self.figure}. {self.reason}"

    def __str__(self) -> str:
        return f"[{'passed' if self.passed else 'FAILED'}] {self.name}: {self.details()}"
