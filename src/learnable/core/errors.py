"""The one exception that reaches users as a message, with no traceback."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NamedTuple


class Option(NamedTuple):
    """A setting that advice names, and the value to give it. `...` stands for a value that the user has already."""

    key: str
    value: object


class Wording:
    """How an interface spells settings and advice. This is the config's way; the command and Python override it."""

    def setting(self, error: UserError) -> str:
        """Returns the name of the setting at fault."""
        return error.setting

    def advice(self, error: UserError) -> str:
        """Returns the advice as one text."""
        return "".join(part if isinstance(part, str) else f"`{self.option(part, error)}`" for part in error.advice)

    def option(self, option: Option, error: UserError) -> str:
        """Returns the option as its user would type it."""
        return f"{option.key}: {as_yaml(option.value)}"


class UserError(Exception):
    """Bad settings or data.

    problem: what is wrong.
    advice: what to do about it, as pieces of text and `Option`s.
    setting: the setting at fault, such as `extra.vix`, if there is one.
    file: the file at fault, if there is one.
    others: further errors that were found at the same time.
    """

    def __init__(self, problem: str, *advice: str | Option, setting: str = "", file: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.advice = advice
        self.setting = setting
        self.file = file
        self.others: list[UserError] = []
        self.wording = Wording()

    def __str__(self) -> str:
        return "\n".join(self._line(error) for error in [self, *self.others])

    def _line(self, error: UserError) -> str:
        places = [place for place in (self.wording.setting(error), error.file) if place]
        advice = self.wording.advice(error)
        text = f"{error.problem} {advice}" if advice else error.problem
        return ": ".join([*places, text])


@contextmanager
def blaming(setting: str = "", file: str = "") -> Iterator[None]:
    """Names the setting and the file in an error that names none yet."""
    try:
        yield
    except UserError as error:
        error.setting = error.setting or setting
        error.file = error.file or file
        raise


@contextmanager
def options_under(section: str, name: str, file: object) -> Iterator[None]:
    """For a table with settings of its own, as under `extra`: blames it, and moves its advice's options there."""
    try:
        yield
    except UserError as error:
        error.setting = ".".join(filter(None, [section, name, error.setting]))
        named = {"file": file if isinstance(file, str) else ...}
        error.advice = tuple(
            part if isinstance(part, str) else Option(section, {name: named | {part.key: part.value}})
            for part in error.advice
        )
        raise


@contextmanager
def worded_by(wording: Wording) -> Iterator[None]:
    """Has an error speak in one interface's terms."""
    try:
        yield
    except UserError as error:
        error.wording = wording
        raise


def either(options: Iterable[Option]) -> list[str | Option]:
    """Returns pieces of advice that offer the options as alternatives."""
    pieces: list[str | Option] = []
    for option in options:
        pieces += [" or ", option]
    return pieces[1:]


def as_yaml(value: object, is_nested: bool = False) -> str:
    """Returns the value on one line, as a config takes it."""
    if value is ...:
        return "..."
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(inner, True)}" for key, inner in value.items()) + "}"
    # Nested text is the user's own, such as a header, which YAML might take for something else.
    if isinstance(value, str) and not is_nested and value[:1].isalpha():
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def listing(items: Iterable[object], most: int = 12) -> str:
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def suggest(name: object, known: Iterable[str]) -> str:
    choices = list(known)
    close = get_close_matches(str(name).lower(), choices, n=1)
    hint = f"Did you mean '{close[0]}'? " if close else ""
    return f"{hint}Choose from: {listing(choices, 30)}."
