"""Which of the user's columns are predictions. Files hold outcomes, errors and features beside them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.differences import differences
from learnable.auditing.matching import Matched
from learnable.auditing.recognising import PRICE, ROWS_JUDGED, Known, prices_and_returns
from learnable.core.errors import Option, UserError, either, listing, suggest
from learnable.data.files.vocabulary import plain, words_of

NOT_ASKED_FOR = "not asked for"
# Whole headers, in letters and digits alone.
_OUTCOME = re.compile(
    r"(label|actual|target|truth|realized|realised|observed|ytrue|ytest|y)s?\d*|(actual|true|realized|realised).+|"
    r"(forward|fwd|future|next)(day|week|month|\d+d?)?(ret|return|close|price)s?(\d+d?)?"
)
_ERROR = re.compile(r"(pred\w*|forecast|model|abs\w*|sq\w*|pct|percent\w*)?(err|error|resid(ual)?)s?|diff(erence)?")
_BOOKKEEPING = re.compile(r"(fold|sample)s?\d*|year|month|week|weekday|day|quarter|pnl|profit|correct|hit")
_BARS = {"open", "high", "low", "close", "adjclose", "price", "volume"}
# Words within a header.
_PREDICTION = re.compile(
    r"\b(pred\w*|forecast\w*|fcst|y ?pred\w*|y?hat\d*|prob(a|s|ability)?\d*|exp|expected|estimated?)\b"
)
_MODEL = re.compile(
    r"\b(naive|ensemble|lstm|gru|rnn|cnn|mlp|nn|transformer|xgb(oost)?|lgbm?|"
    r"lightgbm|catboost|forest|rf|svm|svr|ridge|lasso|ols|logit|logistic|(auto)?(s?arima|ets)|prophet|"
    r"nhits|nbeats|deepar|tft|tcn|patchtst|timegpt|chronos)s?\d*\b"
)
_SCORE = re.compile(r"\b(score|signal|alpha|factor|rank|model)s?\d*\b")
_PLAIN_SCORES = {"score", "scores", "signal", "alpha", "factor", "rank"}
_OF_A_PREDICTION = re.compile(r"\b(err|error|resid\w*|diff\w*|loss|pnl|profit|correct|hit|actual|true|reali[sz]ed)\b")
_EARNED = re.compile(r"\b(ret|returns?|price|close)\b")


class Choice(NamedTuple):
    """Which columns are judged, and why the others are not."""

    judged: list[str]
    # Those of them that may take the headline; none, if any may.
    leading: list[str]
    # Each column that is left out, and what it is.
    left_out: dict[str, str]
    # The columns that hold what happened after their date, or on it.
    outcomes: dict[str, Known]

    def unnamed_outcomes(self) -> list[str]:
        """Returns the columns that only their values show to be outcomes."""
        return [name for name, known in self.outcomes.items() if known.end > 0 and not is_named_as_none(name)]

    def horizons(self, spacing: int) -> dict[str, int]:
        """Returns the trading days that each outcome spans, of those that may be what was predicted."""
        spans = {name: known.end - known.start for name, known in self.outcomes.items() if known.end > 0}
        # Beside monthly scores, the next day's return or price is there for a backtest.
        return {
            name: days
            for name, days in spans.items()
            if _is_named_as_outcome(name) or (self.outcomes[name].kind != PRICE and days >= spacing)
        }


def choose_columns(matched: Matched, prices: pd.DataFrame, use: Sequence[str], names_day_predicted: bool) -> Choice:
    """Returns the columns to judge. One that is named as a prediction always is, so that a leak in it is found."""
    names = list(matched.values.columns)
    used = [column_called(name, names) for name in use]
    if len(names) == 1:
        return Choice(names, [], {}, {})
    sample = np.unique(np.linspace(0, len(matched.rows) - 1, ROWS_JUDGED).astype(int))
    # In one block, since each step on a frame of many costs a call for every column.
    values = pd.DataFrame(matched.values.take(sample).to_numpy(float), columns=names)
    predictions = used or [name for name in names if is_named_as_prediction(name)]
    others = _without(names, predictions)
    known = prices_and_returns(values[others], prices, matched.rows[sample]) if others else {}
    first_unknown_day = 0 if names_day_predicted else 1
    outcomes = {
        name: what for name, what in known.items() if what.end >= first_unknown_day or _is_named_as_outcome(name)
    }
    if used:
        return Choice(_without(names, others), [], dict.fromkeys(others, NOT_ASKED_FOR), outcomes)

    left_out = _left_out(values, others, known, outcomes)
    judged = _without(names, left_out)
    # `score` is a prediction, where `z_score` and `alpha_12` beside it are features.
    leading = [name for name in predictions if not _is_named_like_a_feature(name)] or predictions
    if len(leading) == len(judged):
        leading = []
    outcomes = {name: what for name, what in outcomes.items() if name in left_out}
    return Choice(judged, leading, left_out, outcomes)


def _left_out(
    values: pd.DataFrame, others: list[str], known: dict[str, Known], outcomes: dict[str, Known]
) -> dict[str, str]:
    """Returns the columns to leave out, each with what it is. `others` are those not named as predictions."""
    described = {name: what.in_words() for name, what in known.items()}
    happened = [name for name in others if name in outcomes or _is_named_as_outcome(name)]
    unexplained = set(others).difference(known, happened)
    errors = _errors(values, unexplained, happened)
    reasons = errors | described

    named_as_none = {name: reasons.get(name, "no prediction") for name in others if is_named_as_none(name)}
    known_prices = {name: described[name] for name in known if known[name].kind == PRICE and name not in outcomes}
    what_happened = {name: described[name] for name in outcomes}
    left_out: dict[str, str] = {}
    # A kind stays if nothing else would. A past return goes last, since it may be the signal.
    for kind in (named_as_none, errors, known_prices, what_happened, described):
        if len(left_out | kind) < len(values.columns):
            left_out = kind | left_out
    return {name: left_out[name] for name in values if name in left_out}


def _without(names: list[str], unwanted: Iterable[str]) -> list[str]:
    """Returns the other names, in their order."""
    dropped = set(unwanted)
    return [name for name in names if name not in dropped]


def is_named_as_prediction(name: str) -> bool:
    """Returns whether a header names a prediction: `predicted_return` does, and `signal_return` does not."""
    words = words_of(name)
    if _OF_A_PREDICTION.search(words) or _ERROR.fullmatch(plain(name)):
        return False
    if _PREDICTION.search(words) or _MODEL.search(words):
        return True
    return bool(_SCORE.search(words)) and not _EARNED.search(words)


def is_named_as_forecast(name: str) -> bool:
    """Returns whether a header surely names what a model predicts: `y_pred` and `lstm` do, and `signal` does not."""
    return is_named_as_prediction(name) and bool(_PREDICTION.search(words_of(name)) or _MODEL.search(words_of(name)))


def _is_named_as_outcome(name: str) -> bool:
    return bool(_OUTCOME.fullmatch(plain(name)))


def _is_named_like_a_feature(name: str) -> bool:
    words = words_of(name)
    return not (_PREDICTION.search(words) or _MODEL.search(words) or words in _PLAIN_SCORES or "model" in words)


def is_named_as_none(name: str) -> bool:
    """Returns whether a header names something that is surely no prediction."""
    return plain(name) in _BARS or any(pattern.fullmatch(plain(name)) for pattern in (_OUTCOME, _ERROR, _BOOKKEEPING))


def column_called(name: str, names: list[str]) -> str:
    """Returns the column that the user means by this name."""
    if name.strip().lower() not in names:
        raise UserError(f"no column of numbers is called '{name}'.", suggest(name, names), setting="use")
    return name.strip().lower()


def _errors(values: pd.DataFrame, unexplained: set[str], outcomes: list[str]) -> dict[str, str]:
    """Returns those of the unexplained columns that are the difference of two others, each with that in words."""
    if not unexplained:
        return {}
    found: dict[str, tuple[str, str]] = {}
    for name, first, second in differences(values, outcomes):
        # A prediction is also its outcome less its error.
        if name in unexplained and not any(_ERROR.fullmatch(plain(part)) for part in (first, second)):
            found.setdefault(name, (first, second))
    sizes = values.abs().median()
    errors = {}
    for name, parts in found.items():
        rivals = [part for part in parts if name in found.get(part, ())]
        # A forecast of a price is far larger than its error.
        is_much_smaller = all(sizes[name] < sizes[rival] / 5 for rival in rivals)
        if is_much_smaller:
            errors[name] = f"the difference of {parts[0]} and {parts[1]}"
        elif set(parts) & set(outcomes) and not all(sizes[rival] < sizes[name] / 5 for rival in rivals):
            raise _which_is_the_prediction(name, rivals[0], parts)
    return errors


def _which_is_the_prediction(name: str, rival: str, parts: tuple[str, str]) -> UserError:
    return UserError(
        f"{name} is the difference of {listing(parts)}, so either it or {rival} is the other's error.",
        "Say which is the prediction: ",
        *either([Option("use", [name]), Option("use", [rival])]),
        ".",
    )
