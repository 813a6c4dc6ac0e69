"""What each stage is told. A stage gets nothing else, so its spec is also all that its result depends on."""

from typing import NamedTuple

from learnable.config.study import Variant
from learnable.usercode.loading import Code


class Trial(NamedTuple):
    study: str
    task: str
    variant: Variant
    # The settings that make it a try of its own.
    definition: str
    is_own: bool


class Scoring(NamedTuple):
    variants: list[Variant]
    # None for a variant whose protocol gives no verdict.
    trials: list[Trial | None]
    # The task's way to make the tables and findings.
    tables: Code
    figures: tuple[str, ...]
    source: str
    glossary: dict[str, str]
    # Tries that no record holds.
    elsewhere: int = 0
    # Feature sets that were found to know the future.
    suspects: tuple[str, ...] = ()
    # The feature sets that may take the headline. If none is listed, any may.
    leading: tuple[str, ...] = ()
