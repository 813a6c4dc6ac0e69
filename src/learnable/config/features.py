"""An entry under the top-level `features`: a function of the user's, or formulas."""

import re
from os import PathLike, fspath
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from learnable.config.fields import BadKey, Many, OwnCode, Parameter, Section, as_list

_LONGEST_RANGE = 100_000


def _as_formula(given: object) -> object:
    if not isinstance(given, str):
        raise ValueError(f"write it as text, in quotes; not {given!r:.60}.")
    return given


def _as_path(given: object) -> object:
    return fspath(given) if isinstance(given, PathLike) else given


def _as_values(given: object) -> list[object]:
    """Returns the values of one key of a grid of formulas, which are numbers or pieces of a formula."""
    if isinstance(given, dict):
        given = _as_range({"step": 1} | given)
    if isinstance(given, range) and given[_LONGEST_RANGE:]:
        raise ValueError(f"the range passes the limit of {_LONGEST_RANGE:,} values.")
    listed = given if isinstance(given, range | np.ndarray) else as_list(given)
    values = [value.item() if isinstance(value, np.generic) else value for value in listed]
    if not values or not all(type(value) in (int, float, str) for value in values):
        raise ValueError("list numbers, or pieces of a formula such as `close`.")
    return values


def _as_range(bounds: dict[object, object]) -> range:
    # `--config` passes nested numbers as text.
    if bounds.keys() != {"from", "to", "step"} or not all(re.fullmatch(r"-?[0-9]+", str(n)) for n in bounds.values()):
        raise ValueError("write a range as {from: 5, to: 250, step: 5}, in whole numbers.")
    first, last, step = (int(str(bounds[key])) for key in ("from", "to", "step"))
    if step < 1 or last < first:
        raise ValueError("a range must rise from `from` to `to`, by a `step` of 1 or more.")
    return range(first, last + 1, step)


class OwnFeatures(Section):
    function: OwnCode | None = Field(default=None, description="The function that computes the features from prices.")
    params: dict[str, Parameter] = Field(default={}, description="Keyword arguments for the function.")
    reads: Many[str] = Field(
        default=[],
        description="The files of constants that the function may open. A dated table goes under a study's `extra` "
        "instead.",
    )
    panel: bool = Field(
        default=False,
        description="In a ranking, whether the function takes all the tickers at once. Otherwise it is called for "
        "each ticker.",
    )
    formula: Annotated[str, BeforeValidator(_as_formula)] | None = Field(
        default=None, description="In place of a function: a formula, such as `rank(-delta(close, 5))`."
    )
    formulas: Annotated[str, BeforeValidator(_as_path)] | None = Field(
        default=None, description="In place of a function: a text file with lines of `name = formula`."
    )
    grid: dict[str, Annotated[Many[Parameter], BeforeValidator(_as_values)]] = Field(
        default={},
        description="For each `{name}` in the formulas, the values to try: a list, or a range such as "
        "`{from: 5, to: 250, step: 5}`. Every combination is one formula.",
    )
    where: Annotated[str, BeforeValidator(_as_formula)] | None = Field(
        default=None, description="A condition that a point of the grid must meet, such as `'{short} < {long}'`."
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(given is not None for given in (self.function, self.formula, self.formulas)) != 1:
            raise ValueError("set one of `function`, `formula` and `formulas`.")
        of_the_other_kind = ("params", "reads", "panel") if self.function is None else ("grid", "where")
        for key in (key for key in of_the_other_kind if getattr(self, key)):
            raise BadKey(key, f"a {'formula' if self.function is None else 'function'} does not use it. Remove it.")
        if self.where and not self.grid:
            raise BadKey("where", "it chooses among the points of a `grid`, and there is none.")
        return self
