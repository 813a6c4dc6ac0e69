"""What a formula means, how one is refused, and how grids and files list them."""

import random
import re

import numpy as np
import pytest
from formula_helpers import computed, one
from hypothesis import given, settings
from hypothesis import strategies as st
from random_formulas import random_formulas

from learnable import UserError
from learnable.features.formulas.operators import OPERATORS
from learnable.features.formulas.parsing import parse
from learnable.study.formulas import MOST_IN_A_BATCH, in_batches
from learnable.study.load import load_settings


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "1 + 2 * 3 - 4 / 8": 6.5,
        "10 - 3 - 2": 5,
        "-2 ^ 2": -4,
        "2 ** -1 * 4": 2,
        "2 ^ 3 ^ 2": 512,
        "1 < 2 && 3 < 2 || 1": 1,
        "not 1 < 2 or 0": 0,
        "0 ? 1 : 0 ? 2 : 3": 3,
        "1 ? 0 ? 4 : 5 : 6": 5,
        "1 + 1 > 1 ? .5 : 1e3": 0.5,
        "If(Gt(2, 1), Add(1, 2), 0)": 3,
        "(\N{MINUS SIGN}1 \N{ASTERISK OPERATOR}\n3)": -3,
    }.items(),
)
def test_signs_bind_as_in_arithmetic(text, value):
    assert parse(text).value == value


def test_the_dialects_are_told_apart_by_the_arguments_and_the_dollar():
    assert parse("Rank(close, 5)") is parse("TS_RANK( Close , 5.7 )")
    assert parse("rank(close)") is not parse("rank(close, 5)")
    assert parse("max(close, 5)") is parse("ts_max(close, 5)")
    assert parse("max(close, open)") is parse("Greater($close, $open)")
    close = [1, np.nan, 3, 5]
    np.testing.assert_array_equal(one("mean(close, 2)", close=close), [np.nan, np.nan, np.nan, 4])
    np.testing.assert_array_equal(one("Mean($close, 2)", close=close), [1, 1, 3, 4])


@pytest.mark.parametrize(
    ("text", "words", "pointed_at"),
    [
        ("rank(delay(close, -1))", "look into the future", "delay"),
        ("Ref($close, 1 - 3) / $close", "look into the future", "Ref"),
        ("mean(close, -5)", "look into the future", "mean"),
        ("delta(close, -0.5)", "look into the future", "delta"),
        ("ema(close, -3)", "look into the future", "ema"),
        ("Max($close, -2)", "look into the future", "Max"),
        ("1 + stdev(close, 5)", "Did you mean stddev()?", "stdev"),
        ("mean(close)", "write mean(x, n)", "mean"),
        ("mean(close, volume)", "must be a number", "mean"),
        ("mean(close, 5001)", "limit of 5,000", "mean"),
        ("stddev(close, 1)", "at least 2 days", "stddev"),
        ("min(volume / adv20, 1)", "use greater() or less()", "min"),
        ("volume / adv0", "at least 1 day", "adv0"),
        ("(close + open", "ends where ')'", ""),
        ("close open", "'open' stands where an operator", "open"),
        ("close = open", "write ==", "="),
        ("low < close < high", "cannot be chained", "< high"),
        ("mean(close, {n})", "key of `grid`", "{n}"),
        ("close[-1]", "'[' stands", "["),
        ("__import__('os').system('touch hacked')", "no operator", "__import__"),
        ("indneutralize(close, country)", "study's `groups`", "country"),
        ("(" * 5000 + "close", "limit of 100 levels", "("),
        ("close" + "+1" * 400, "limit of 300 steps", "+1"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_points_at_its_place(text, words, pointed_at):
    with pytest.raises(UserError, match=re.escape(words)) as refused:
        parse(text)
    *_, shown, mark = str(refused.value).splitlines()
    assert shown[mark.index("^") :].startswith(pointed_at)
    assert pointed_at or mark.index("^") == len(shown)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("close - vwap", r"needs 'vwap', which the data lacks.*\n    close - vwap\n {12}\^"),
        ("clsoe", "Did you mean 'close'"),
        ("close / adv20", r"needs 'volume'.*\n.*\n {12}\^"),
        ("delisting_return", "needs 'delisting_return'"),
        ("pe", "could be any of the columns PE, pe"),
    ],
)
def test_a_missing_field_is_named(text, words):
    with pytest.raises(UserError, match=words):
        one(text, close=[1, 2], delisting_return=[0, -1], PE=[1, 1], pe=[2, 2])


def test_further_columns_go_by_their_headers_in_any_case():
    fields = {"close": [1], "P/E": [20], "Book Value": [3], "Market Cap": [9]}
    assert one("`p/e` + book_value + CAP", **fields) == [32]


PIECES = [
    *OPERATORS,
    *[
        "(",
        "(",
        ")",
        ")",
        ",",
        ",",
        "?",
        ":",
        "close",
        "$close",
        "x",
        "group",
        "adv5",
        "0",
        "1",
        "2",
        "5",
        "-1",
        ".5",
        "1e308",
        "1e-320",
        "1e999",
        "{",
        "`",
        ".",
        "$",
        "\x00",
        "é",
    ],
]
FIELDS = dict.fromkeys(["close", "open", "high", "low", "volume", "x"], np.arange(1.0, 37).reshape(9, 4))


def assert_clear(text):
    """Returns whether it gives numbers. If not, its refusal must show the place, in a few short lines."""
    try:
        values = computed([text], FIELDS, step=2, groups=np.zeros((9, 4)))
    except UserError as error:
        assert str(error).endswith("^") and len(str(error)) < 500
        return False
    assert not np.isinf(values).any()
    return True


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_text_is_computed_or_clearly_refused(text):
    assert_clear(text)


@pytest.mark.filterwarnings("error")
def test_damaged_formulas_are_computed_or_clearly_refused():
    rng = random.Random(0)
    outcomes = []
    for formula in random_formulas(2500, 0).values():
        tokens = re.findall(r"\w+|\S", formula)
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.choice([0, 1, 1, 1])] = rng.choices(PIECES, k=rng.choice([0, 1, 1, 1]))
        outcomes.append(assert_clear(" ".join(tokens)))
    assert 0.05 < np.mean(outcomes) < 0.5


def formulas(entry, **study):
    config = {"run": ["s"], "features": {"a": entry}, "studies": {"s": {"task": "ranking", "signals": ["a"], **study}}}
    return load_settings(config).formulas["a"]


def test_a_grid_fans_a_formula_out():
    entry = {"formula": "{x} * 2 - mean(close, {n})^{p}", "grid": {"n": [10, 3], "x": ["high - low"], "p": -1}}
    assert [(one.name, one.text) for one in formulas(entry)] == [
        ("a(x=high - low, n=3, p=-1)", "(high - low) * 2 - mean(close, 3)^(-1)"),
        ("a(x=high - low, n=10, p=-1)", "(high - low) * 2 - mean(close, 10)^(-1)"),
    ]
    grid = {"s": {"from": 5, "to": 250, "step": 5}, "l": np.arange(5, 251, 5)}
    assert len(formulas({"formula": "mean(close, {s}) > mean(close, {l})", "grid": grid, "where": "{s} < {l}"})) == 1225


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"formula": "close", "function": "a.py:b"}, "set one of"),
        ({"formula": "close", "panel": True}, "a formula does not use it"),
        ({"formula": 5}, "write it as text"),
        ({"formula": "1 + 2"}, "only a number"),
        ({"formula": "close", "grid": {"n": [1]}}, "no formula has {n}"),
        ({"formula": "delay(close, {n})", "grid": {"n": [1, -1]}}, "future"),
        ({"formula": "delay(close, {n})", "grid": {"n": []}}, "list numbers"),
        ({"formula": "delay(close, {n})", "grid": {"n": {"from": 1, "to": 10**15}}}, "limit of 100,000"),
        ({"formula": "close + {a} + {b}", "grid": {"a": range(400), "b": range(400)}}, "160,000 points"),
        ({"formula": "close + {a} + {b}", "grid": {"a": range(200), "b": range(101)}}, "20,200 formulas"),
        ({"formula": "close + {a}", "grid": {"a": [1]}, "where": "a > 0"}, "only compare numbers of the grid"),
        ({"formula": "close + {a}", "grid": {"a": [1]}, "where": "{a} > 5"}, "leaves no point"),
        ({"formula": "group_rank(close, group)"}, "under `groups`"),
        ({"formulas": "none.txt"}, "none.txt: it cannot be read"),
    ],
)
def test_a_bad_entry_is_refused(entry, words):
    with pytest.raises(UserError, match=re.escape(words)):
        formulas(entry)


def test_a_series_has_no_other_stocks_and_charts_take_no_formula():
    with pytest.raises(UserError, match=r"stands alone.*\n.*\n {8}\^"):
        formulas({"formula": "1 - rank(close)"}, task="direction")
    with pytest.raises(UserError, match="takes no formula"):
        load_settings({"run": ["market_cap"], "studies": {"market_cap": {"features": ["-close"]}}})


FILE = """# My factors

gap = open / delay(close, 1)   # overnight
Alpha#23: (((sum(high, 20) / 20) < high) ?
  returns : 0)
close >= open
Alpha #2: rank(close)
    - rank(volume) *
2
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_file_lists_many(tmp_path, encoding, newline):
    (tmp_path / "f.txt").write_text(FILE, encoding, newline=newline)
    assert {one.name: one.text for one in formulas({"formulas": tmp_path / "f.txt"})} == {
        "gap": "open / delay(close, 1)",
        "Alpha#23": "(((sum(high, 20) / 20) < high) ? returns : 0)",
        "close >= open": "close >= open",
        "Alpha #2": "rank(close) - rank(volume) * 2",
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a = close\na = open", "line 2: the name 'a' is taken"),
        ("a = (close\nb = open", "line 1: the formula ends"),
        ("#", "no formula"),
        ("a = close\n- open", "line 2: this may be the rest"),
    ],
)
def test_a_fault_in_a_file_names_its_line(tmp_path, text, words):
    (tmp_path / "f.txt").write_text(text)
    with pytest.raises(UserError, match=words):
        formulas({"formulas": tmp_path / "f.txt"})


def test_one_more_formula_leaves_the_other_batches_as_they_were():
    many = formulas({"formula": "close + {n}", "grid": {"n": range(1001)}})
    after = in_batches(many)
    assert sorted(one.name for batch in after.values() for one in batch) == sorted(one.name for one in many)
    for place in (0, 500, 1000):
        before = in_batches(many[:place] + many[place + 1 :])
        assert 1 <= sum(len(batch) for name, batch in after.items() if before.get(name) != batch) <= MOST_IN_A_BATCH + 1
