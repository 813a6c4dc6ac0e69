"""From a config's entry to the formulas that it stands for: one, a grid of them, or those of a file."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from learnable.config.features import OwnFeatures
from learnable.core.errors import UserError, blaming, listing
from learnable.features.formulas.parsing import parse

MOST_FORMULAS = 20_000
# Before `where` leaves some out.
MOST_POINTS = 100_000
_MOST_BYTES = 20_000_000
_PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
# As in `reversal = ...`, or in WorldQuant's `Alpha#12: ...`.
_NAMED = re.compile(r"([\w#][\w#. -]{0,79}?)\s*(?:=(?!=)|:)(.*)", re.DOTALL)
_COMMENT = re.compile(r"(^|\s)#(?![0-9]+\s*[:=]).*")


class Formula(NamedTuple):
    name: str
    text: str
    # For messages: the setting that holds it, and where it is in a file.
    setting: str = ""
    place: str = ""
    # Of one point of a grid: the name of the formula that was fanned out, and the point.
    grid: str = ""
    point: Mapping[str, object] = {}


def formulas_of(name: str, entry: OwnFeatures, setting: str) -> list[Formula]:
    """Returns the formulas of one entry under `features`, and refuses any that cannot be parsed."""
    with blaming(setting):
        if entry.formulas is None:
            written = [Formula(name, str(entry.formula), setting)]
        else:
            written = [one._replace(setting=setting) for one in read_formulas(entry.formulas)]
        used = {key for formula in written for key in _PLACEHOLDER.findall(formula.text)}
        if unused := sorted(entry.grid.keys() - used):
            raise UserError(f"`grid` has {listing(unused)}, but no formula has {{{unused[0]}}}.")
        grids = [_own_grid(formula, entry.grid) for formula in written]
        points = sum(math.prod(map(len, grid.values())) for grid in grids)
        if points > MOST_POINTS:
            raise UserError(f"a grid of {points:,} points passes the limit of {MOST_POINTS:,}.", "Use fewer values.")
        formulas = [one for both in zip(written, grids, strict=True) for one in _fanned_out(*both, entry)]
        require_count(len(formulas))
        if not formulas:
            raise UserError("`where` leaves no point of the grid.")
        for formula in formulas:
            with blaming(file=formula.place):
                if not parse(formula.text).fields:
                    raise UserError(f"{formula.text:.60} is only a number.", "A formula needs a field, such as close.")
    # A line's number changes when another is put above it, and that must compute nothing again.
    return [one._replace(place=one.place and f"{entry.formulas}, {one.name:.60}") for one in formulas]


def require_count(formulas: int) -> None:
    """Refuses more formulas than a study takes."""
    if formulas > MOST_FORMULAS:
        raise UserError(f"{formulas:,} formulas pass the limit of {MOST_FORMULAS:,}.", "Try fewer.")


def _own_grid(formula: Formula, grid: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
    """Returns the keys that the formula uses, in its own order."""
    return {key: grid[key] for key in _PLACEHOLDER.findall(formula.text) if key in grid}


def _fanned_out(formula: Formula, grid: Mapping[str, Sequence[object]], entry: OwnFeatures) -> Iterator[Formula]:
    if not grid:
        yield formula
        return
    # A formula of a file may lack a key that the condition is about.
    lacking = (entry.grid.keys() - grid.keys()).intersection(_PLACEHOLDER.findall(entry.where or ""))
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        if entry.where is None or lacking or _holds(entry.where, point):
            name = f"{formula.name}({', '.join(f'{key}={value}' for key, value in point.items())})"
            yield formula._replace(name=name, text=_filled(formula.text, point), grid=formula.name, point=point)


def _filled(text: str, point: Mapping[str, object]) -> str:
    def value_of(placeholder: re.Match[str]) -> str:
        value = str(point.get(placeholder[1], placeholder[0]))
        # With `high - low` for x, `2 * {x}` must double it all.
        return value if re.fullmatch(r"[\w.$]+|\W+|\{.*\}", value) else f"({value})"

    return _PLACEHOLDER.sub(value_of, text)


def _holds(condition: str, point: Mapping[str, object]) -> bool:
    value = parse(_filled(condition, point)).value
    if value is None:
        raise UserError("`where` can only compare numbers of the grid, as in '{short} < {long}'.")
    return value != 0 and not math.isnan(value)


def read_formulas(path: str) -> list[Formula]:
    """Returns the formulas of a file, with lines of `name = formula`. One with no name is called by its text."""
    formulas: dict[str, Formula] = {}
    named = None
    for number, line in _statements(_text_of(path)):
        if named and line[0] in "+-\N{MINUS SIGN}":
            problem = "this may be the rest of the formula above it, or one of its own."
            raise UserError(problem, "Indent it, or give it a name.", file=f"{path}, line {number}")
        named = _NAMED.fullmatch(line)
        name, text = (named[1], named[2].strip()) if named else (line, line)
        place = f"{path}, line {number}"
        if name in formulas and formulas[name].text != text:
            raise UserError(f"the name '{name}' is taken by {formulas[name].place}.", "Rename one.", file=place)
        formulas.setdefault(name, Formula(name, text, place=place))
    if not formulas:
        raise UserError("it holds no formula.", "Write one on each line, as `name = formula`.", file=path)
    return list(formulas.values())


def _text_of(path: str) -> str:
    from learnable.data.files.encodings import decode

    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"it cannot be read ({error.strerror}).", "Correct the path.", file=path) from None
    if len(content) > _MOST_BYTES:
        raise UserError(f"it passes the limit of {_MOST_BYTES // 10**6} MB.", file=path)
    try:
        return decode(content, None)[0].decode()
    except UserError as error:
        raise UserError(error.problem, "Save it as plain text, in UTF-8.", file=path) from None


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Yields each formula with the number of its first line.

    It goes on while a bracket is open, after a line that ends on a sign, and on lines that are indented further.
    """
    first = 0
    indent = 0
    parts: list[str] = []
    open_brackets = 0
    for number, raw_line in enumerate(text.splitlines(), start=1):
        line = _COMMENT.sub("", raw_line).strip()
        if not line:
            continue
        own_indent = len(raw_line) - len(raw_line.lstrip())
        is_unfinished = bool(parts) and (open_brackets > 0 or parts[-1][-1] in "+-*/^<>=&|?:,")
        # In an unfinished formula, what stands before a colon may be a branch of `c ? x : y`.
        has_a_name = _NAMED.fullmatch(line.partition(":")[0] if is_unfinished else line)
        if parts and (has_a_name or not (is_unfinished or own_indent > indent)):
            yield first, " ".join(parts)
            parts = []
        if not parts:
            first = number
            indent = own_indent
            open_brackets = 0
        parts.append(line)
        open_brackets += line.count("(") - line.count(")")
    if parts:
        yield first, " ".join(parts)
