"""Finds the column that says whether a row's ticker is in or out: a flag, a weight, or a word such as `removed`."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError, listing
from learnable.data.files.numbers import decimal_mark, looks_numeric, to_numbers
from learnable.data.files.values import without_percent_signs
from learnable.data.files.vocabulary import Vocabulary, plain, quoted, words_of

ADDED = re.compile(
    r"a|\+|add|added|additions?|adds|join|joined|joins|enter|entered|entry|inclusion|new|insert(ed)?|joiners?|纳入|调入"
)
REMOVED = re.compile(
    r"d|r|-|remove[ds]?|removals?|del|delete[ds]?|deletions?|drop(ped|s)?|exit(ed)?|leave|left|exclusion|leavers?|剔除|调出"
)
_STAYS = re.compile(r"keep|kept|stay|stays|unchanged|retained|existing|initial|base")
_IN = re.compile(r"in|member|included?|constituent")
_OUT = re.compile(r"out|nonmember|notmember|excluded?")
_YES = re.compile(r"\+?1(\.0*)?|true|t|yes|y|x|active|wahr|vrai|verdadero|ja|oui|s[ií]")
_NO = re.compile(r"0(\.0*)?|false|f|no|n|inactive|falsch|faux|falso|nein|non|")
# Headers, by their words.
_MEMBER = re.compile(
    r"\b(in|ismember|inindex|index|universe|member\w*|constituent\w*|component|includ\w*|selected|eligible|held|"
    r"flag|sp ?\d+|spx|russell\w*|ndx)\b"
)
_MAY_BE_TODAYS = re.compile(r"\b(active|current\w*|status|listed|tradable|tradeable|valid|present|alive)\b")
_OPPOSITE = re.compile(
    r"\b(not|non|ex|out|remov\w*|delet\w*|delist\w*|exclu\w*|drop\w*|new|add\w*|chang\w*|bad|error)\b"
)
_WEIGHT = re.compile(r"\b(weight\w*|wt|wgt|w|pct|percent\w*|gewicht\w*|poids|peso|alloc\w*|holding|position)\b|%|权重")
_UNRELATED = re.compile(
    r"\b(price|sale|close|volume|cap|value|return|ret|dividend|yield|id|rank|code|"
    r"exchange|sector|industry|country|location|currency|name|class|reason|note|notes|comment)\b"
)
_FEW_WORDS = 3


class Flags(NamedTuple):
    column: int
    is_in: pd.Series
    # Whether each row is an addition or a removal, whatever the other rows show.
    are_changes: bool = False


def find_flags(
    header: list[str], texts: pd.DataFrame, tickers: pd.Series, is_open: pd.Series | None, vocabulary: Vocabulary
) -> Flags | None:
    """Returns the column that says who is in, or None if every row counts.

    `texts` has the spare columns, by position. In a table of spells, `is_open` says which have no end.
    """
    for n in texts:
        if vocabulary.is_mapped(header[n], "member"):
            return _as_mapped(n, header[n], texts[n])
    # A fund's list of holdings has only what it holds, and rounds the weights of the smallest to zero.
    if "assetclass" in map(plain, header):
        texts = texts[[n for n in texts if not _WEIGHT.search(words_of(header[n]))]]
    found = [flags for n in texts if (flags := _of_column(n, header[n], texts[n], tickers, is_open, vocabulary))]
    changes = [flags for flags in found if flags.are_changes]
    if len(changes) == 1:
        return changes[0]
    if any(not flags.is_in.equals(found[0].is_in) for flags in found):
        names = [header[flags.column] for flags in found]
        problem = f"{quoted(names)} each say who is a member, and they differ."
        raise UserError(problem, "Name the one that counts, as in ", vocabulary.option(member=names[0]), ".")
    return found[0] if found else None


def yes_or_no(texts: pd.Series) -> pd.Series | None:
    """Returns a column of flags as booleans, and None for any other. A blank is a no."""
    return _meanings(texts, _YES, _NO)


def amounts(texts: pd.Series, name: str) -> pd.Series | None:
    """Returns a column of numbers, with 0 for a blank, and None for one of text. A stray word in it is an error."""
    cells, _ = without_percent_signs(pa.chunked_array([texts.to_list()], pa.string()))
    if not looks_numeric(cells):
        return None
    return pd.Series(to_numbers(cells, decimal_mark([cells], ".", None), name), texts.index).fillna(0)


def _meanings(texts: pd.Series, *sides: re.Pattern[str]) -> pd.Series | None:
    """Returns False where a cell fits the last pattern and True where it fits another. None if any fits none."""
    meanings = {}
    for text in texts.unique():
        word = re.sub(r"[\s_]|(?<=\w)-", "", text.casefold())
        if not any(side.fullmatch(word) for side in sides):
            return None
        meanings[text] = not sides[-1].fullmatch(word)
    return texts.map(meanings).astype(bool)


def _by_its_words(n: int, texts: pd.Series) -> Flags | None:
    """Returns the flags of words such as `add` and `out`, which need no header to explain them."""
    is_in = _meanings(texts, ADDED, _STAYS, REMOVED)
    # A lone letter may be a share class, and a lone dash a blank.
    if is_in is not None and (is_in.nunique() == 2 or texts.str.len().min() > 1):
        return Flags(n, is_in, are_changes=True)
    if (is_in := _meanings(texts, re.compile(r"\+?1(\.0)?"), re.compile(r"-1(\.0)?"))) is not None and not is_in.all():
        return Flags(n, is_in, are_changes=True)
    if (is_in := _meanings(texts, _IN, _OUT)) is not None and not is_in.all():
        return Flags(n, is_in)
    return None


def _as_mapped(n: int, name: str, texts: pd.Series) -> Flags:
    """Returns the flags of the column that the user has named."""
    if flags := _by_its_words(n, texts):
        return flags
    if (is_in := yes_or_no(texts)) is not None:
        return Flags(n, is_in)
    if (weights := amounts(texts, name)) is not None:
        return Flags(n, weights != 0)
    raise UserError(
        f"the column '{name}' holds {listing(texts.unique(), 5)}, which do not say who is a member.",
        "Write 1 and 0, weights, or add and remove.",
    )


def _of_column(
    n: int, name: str, texts: pd.Series, tickers: pd.Series, is_open: pd.Series | None, vocabulary: Vocabulary
) -> Flags | None:
    """Returns None for a column that has no bearing, and asks about one that may have."""
    words = words_of(name)
    flags = _by_its_words(n, texts)
    is_in = flags.is_in if flags else yes_or_no(texts)
    if is_in is not None and is_open is not None and (is_in.equals(is_open) or is_in.equals(~is_open)):
        # It marks today's members, and to keep only those would keep only survivors.
        return None
    if flags and is_open is None:
        return flags
    is_named = bool(_WEIGHT.search(words) or _MEMBER.search(words)) and not _OPPOSITE.search(words)
    if is_in is not None:
        if is_in.nunique() == 1 and not (is_named and (texts != "").any()):
            return None
        if _MAY_BE_TODAYS.search(words):
            # A flag such as `active` that is the same on every date says who is a member today.
            is_named = _varies(texts, tickers) and not _OPPOSITE.search(words)
        if is_named:
            return Flags(n, is_in)
    elif _UNRELATED.search(words) and "weight" not in plain(name):
        return None
    elif is_named and (weights := amounts(texts, name)) is not None:
        return Flags(n, weights != 0)
    else:
        has_a_few_words = is_named and 1 < texts.nunique() <= _FEW_WORDS
        if not has_a_few_words and not _may_say_who_is_in(texts, tickers, has_spells=is_open is not None):
            return None
    raise _does_it_count(n, name, texts, vocabulary)


def _varies(texts: pd.Series, tickers: pd.Series) -> bool:
    return bool(texts.groupby(tickers).nunique().max() > 1)


def _may_say_who_is_in(texts: pd.Series, tickers: pd.Series, has_spells: bool) -> bool:
    """Returns whether the column holds amounts with some zeros, or words that may be changes or flags."""
    values = pd.Series(texts.unique()).str.casefold()
    if values.str.fullmatch(r"0([.,]0*)?\s*%?").any():
        return not values.str.match(r"-\d").any()
    if has_spells or values.str.contains(r"\d").all():
        return False
    has_changes = any(len(value) > 1 and (ADDED.fullmatch(value) or REMOVED.fullmatch(value)) for value in values)
    return has_changes or (len(values) <= _FEW_WORDS and _varies(texts, tickers))


def _does_it_count(n: int, name: str, texts: pd.Series, vocabulary: Vocabulary) -> UserError:
    if not name:
        return UserError(f"column {n + 1} has no header, and may say who is a member.", "Call it member, or delete it.")
    return UserError(
        f"the column '{name}' holds {listing(filter(None, texts.unique()), 3)}, and may say who is a member.",
        "If it has no bearing on that, set ",
        vocabulary.ignoring(name),
        ". If 0 or a blank marks a ticker that is out, set ",
        vocabulary.option(member=name),
        ". Any other meaning must be rewritten as 1 and 0, or as add and remove.",
    )
