"""The Checks that a direction study adds to the judge's own."""

from functools import partial

from learnable.stats.checks import believable
from learnable.stats.evidence import Checker

# A balanced accuracy that no honest forecast of returns is sure to pass.
BEYOND_BELIEF = 0.65

# For a label that is a return.
LEAK_CHECKS: list[Checker] = [partial(believable, BEYOND_BELIEF)]
EDGE_CHECKS: list[Checker] = []
