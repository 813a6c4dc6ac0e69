"""Finds the flag that parts a model's predictions for its own training rows from those for held-out rows."""

import re

import numpy as np

from learnable.core.notes import Note
from learnable.data.files.cells import distinct, encoded
from learnable.data.files.sheets import Sheet
from learnable.data.files.vocabulary import plain
from learnable.data.frames import settled

# From the rows that a model has seen most to those that it has seen least.
_STAGES = [
    re.compile(r"train(ing)?(set)?|fit(ted)?|is|insample"),
    re.compile(r"val(id)?(ation)?(set)?|dev|cv"),
    re.compile(r"test(ing)?(set)?|oos|outofsample|holdout|heldout|live|future"),
]
_TRAINED, _TESTED = 0, 2
_FLAG = re.compile(r"(is|in)?((?P<trained>train(ing)?|insample)|test|oos|outofsample|holdout)(set|flag|row|period)?")
_MOST_WORDS = 8
_NO, _YES = ("0", "false", "no"), ("1", "true", "yes")


def held_out_rows(sheet: Sheet, notes: list[Note]) -> Sheet:
    """Returns the sheet less its flag, with just the rows of the last stage, such as `test` after `train`."""
    for n, name in enumerate(sheet.header):
        first = distinct(sheet.body[n][:_MOST_WORDS])
        if not first or any(_stage(name, text) is None for text in first):
            continue
        codes, texts = encoded(sheet.body[n])
        stages = [_stage(name, text) if text else -1 for text in texts]
        if None in stages or len(set(stages) - {-1}) < 2:
            continue
        stage_of_row = np.array(stages)[codes]
        is_held_out = stage_of_row == stage_of_row.max()
        kept = texts[codes[is_held_out.argmax()]]
        reading = f"only the rows whose '{name}' is {kept} are judged, since the model has seen the others"
        notes.append(settled(reading, int((~is_held_out).sum())))
        header = [*sheet.header[:n], *sheet.header[n + 1 :]]
        return sheet._replace(header=header, body=sheet.body.remove_column(n).filter(is_held_out))
    return sheet


def _stage(header: str, text: str) -> int | None:
    """Returns the place in `_STAGES` that a cell names: by its word, or as yes or no under the likes of `is_train`."""
    word = text.strip().casefold().removesuffix(".0")
    if word in (*_NO, *_YES):
        flag = _FLAG.fullmatch(plain(header))
        if not flag:
            return None
        return _TRAINED if bool(flag["trained"]) == (word in _YES) else _TESTED
    return next((place for place, pattern in enumerate(_STAGES) if pattern.fullmatch(plain(text))), None)
