"""Turns the text of a formula into terms. Nothing in it is ever run as code."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from learnable.core.errors import UserError
from learnable.features.formulas.operators import GROUPS, OPERATORS, Misuse, mean_traded, returns
from learnable.features.formulas.terms import Term, field, number

LONGEST_TEXT = 10_000
# Of brackets and operators within each other.
DEEPEST = 100
# An operator may stand for a few terms, and a long sum is as deep as it is long.
_DEEPEST_TERM = 3 * DEEPEST
_SHOWN_AROUND = 35

_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)"
    r"|(?P<name>\$?[^\W\d][\w.]*|`[^`]+`)"
    r"|(?P<sign>\*\*|&&|\|\||[<>=!]=|[-+*/^<>&|!~?:(),])"
    r"|(?P<unknown>\S)"
)
# As a paper prints them, and a word processor turns them.
_TYPESET = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{ASTERISK OPERATOR}\N{MULTIPLICATION SIGN}", "--**")

# How tightly each sign binds.
_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER = range(1, 10)
_BETWEEN = {
    "?": _CHOICE,
    **dict.fromkeys(["||", "|", "or"], _OR),
    **dict.fromkeys(["&&", "&", "and"], _AND),
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], _COMPARISON),
    **dict.fromkeys(["+", "-"], _SUM),
    **dict.fromkeys(["*", "/"], _PRODUCT),
    **dict.fromkeys(["^", "**"], _POWER),
}
_BEFORE = {"-": _SIGN, "+": _SIGN, "!": _SIGN, "~": _SIGN, "not": _NOT}
_GROUPS = re.compile(r"(indclass\.)?(group|sector|industry|subindustry)")


class _Token(NamedTuple):
    kind: str
    # In lower case.
    text: str
    place: int


def _pointing_at(text: str, place: int) -> str:
    """Returns two more lines of a message: the formula around this place, and a mark under it."""
    first = max(place - _SHOWN_AROUND, 0)
    last = place + _SHOWN_AROUND
    before = ("..." if first else "") + text[first:place]
    shown = before + text[place:last] + ("..." if last < len(text) else "")
    printable = "".join(letter if letter.isprintable() else " " for letter in shown)
    return f"\n    {printable}\n    {' ' * len(before)}^"


def pointing_at_field(text: str, name: str) -> str:
    """Returns those lines for the first part of a formula that needs this field."""
    parser = _Parser(text)
    parser.whole()
    return _pointing_at(text, parser.first_uses[name])


def _tokens(text: str) -> list[_Token]:
    found = _TOKEN.finditer(text.translate(_TYPESET))
    tokens = [_Token(str(match.lastgroup), match[0].lower(), match.start()) for match in found]
    return [*tokens, _Token("end", "", len(text.rstrip()))]


@lru_cache(maxsize=2000)
def parse(text: str) -> Term:
    """Returns a formula's term. With a `$` in it, it is in qlib's dialect. Raises a UserError that shows the fault."""
    if len(text) > LONGEST_TEXT:
        raise UserError(f"a formula of {len(text):,} characters passes the limit of {LONGEST_TEXT:,}.")
    return _Parser(text).whole()


class _Parser:
    """Pratt's method: an expression goes on for as long as the next sign binds more tightly than the one before it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokens(text)[::-1]
        self._in_qlib = any(token.kind == "name" and token.text[0] == "$" for token in self._tokens)
        self._depth = 0
        # By field, the place that first needs it.
        self.first_uses: dict[str, int] = {}

    def whole(self) -> Term:
        parsed = self._expression()
        if self._next.kind != "end":
            raise self._unexpected("an operator such as + or *")
        return parsed

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self, sign: str) -> bool:
        """Steps over the next token if it is this sign, and returns whether it was."""
        is_next = self._next.text == sign
        if is_next:
            self._tokens.pop()
        return is_next

    def _require(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(f"'{sign}'")

    def _error(self, token: _Token, problem: str) -> UserError:
        return UserError(problem + _pointing_at(self._text, token.place))

    def _unexpected(self, wanted: str) -> UserError:
        token = self._next
        if token.kind == "end":
            return self._error(token, f"the formula ends where {wanted} should follow.")
        if token.text in ("{", "}"):
            return self._error(token, "a name in braces must be a key of `grid`.")
        if token.text == "=":
            return self._error(token, "to compare two values, write ==.")
        return self._error(token, f"{token.text[:30]!r} stands where {wanted} should.")

    def _expression(self, looser: int = 0) -> Term:
        """Returns all up to the next sign that binds no more tightly than `looser`."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise self._error(self._next, f"the formula passes the limit of {DEEPEST} levels.")
        left = self._operand()
        while (binding := _BETWEEN.get(self._next.text, 0)) > looser:
            sign = self._tokens.pop()
            if binding == _CHOICE:
                if_true = self._expression()
                self._require(":")
                left = self._apply(sign, "if", [left, if_true, self._expression()])
                continue
            # 2^3^2 is 2^(3^2).
            left = self._apply(sign, sign.text, [left, self._expression(binding - (binding == _POWER))])
            if binding == _COMPARISON == _BETWEEN.get(self._next.text):
                raise self._error(self._next, "comparisons cannot be chained. Join two with &&.")
        self._depth -= 1
        return left

    def _operand(self) -> Term:
        token = self._next
        if token.kind not in ("number", "name") and token.text not in (*_BEFORE, "("):
            raise self._unexpected("a number, a name or '('")
        self._tokens.pop()
        if token.kind == "number":
            if float(token.text) == float("inf"):
                raise self._error(token, "this number is too large.")
            return number(float(token.text))
        if token.text == "(":
            inner = self._expression()
            self._require(")")
            return inner
        if token.kind == "name" and self._take("("):
            return self._call(token)
        if token.text in _BEFORE:
            operand = self._expression(_BEFORE[token.text])
            return operand if token.text == "+" else self._apply(token, token.text.replace("-", "neg"), [operand])
        return self._noted(token, self._field(token))

    def _noted(self, token: _Token, made: Term) -> Term:
        for name in made.fields:
            self.first_uses.setdefault(name, token.place)
        return made

    def _field(self, token: _Token) -> Term:
        name = token.text.strip("$`")
        if name == "returns" or token.text == "$change":
            return returns()
        if days := re.fullmatch(r"adv([0-9]{1,9})", name):
            try:
                return mean_traded(int(days[1]))
            except Misuse as misuse:
                raise self._error(token, f"in {name}, {misuse}.") from None
        if name.startswith("indclass."):
            raise self._error(token, "groups can only be the last argument of an operator such as indneutralize().")
        # The spaces are those of no field but ours.
        return field(re.sub(r"\s", "_", name))

    def _call(self, name: _Token) -> Term:
        if name.text not in OPERATORS:
            nearest = get_close_matches(name.text[:30], OPERATORS, n=1)
            hint = f"Did you mean {nearest[0]}()?" if nearest else "docs/formulas.md lists them all."
            raise self._error(name, f"no operator is called {name.text[:30]!r}. {hint}")
        forms = OPERATORS[name.text].forms
        arguments = [self._expression()]
        while self._take(","):
            arguments.append(self._groups() if forms == ("x, g",) else self._expression())
        self._require(")")
        if len(arguments) not in [form.count(",") + 1 for form in forms]:
            usage = " or ".join(f"{name.text}({form})" for form in forms)
            raise self._error(name, f"write {usage}. This has {len(arguments)} of those arguments.")
        return self._apply(name, name.text, arguments)

    def _groups(self) -> Term:
        if not _GROUPS.fullmatch(self._next.text):
            raise self._unexpected("`group`, which means the study's `groups`,")
        self._tokens.pop()
        return field(GROUPS)

    def _apply(self, token: _Token, operator: str, arguments: list[Term]) -> Term:
        try:
            made = OPERATORS[operator].build(self._in_qlib, *arguments)
        except Misuse as misuse:
            raise self._error(token, f"in {token.text}(), {misuse}.") from None
        if made.depth > _DEEPEST_TERM:
            raise self._error(token, f"the formula passes the limit of {_DEEPEST_TERM} steps, one upon the other.")
        return self._noted(token, made)
