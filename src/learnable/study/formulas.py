"""Where formulas stand in a config, what each is called, and how they are shared out among jobs."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from learnable.config.features import OwnFeatures
from learnable.config.fields import as_list, is_a_target, natural_order
from learnable.core.errors import blaming
from learnable.core.panel import VALUE_FIELDS
from learnable.core.variants import batch_of_set, column_name
from learnable.features.formulas.listing import Formula, formulas_of, require_count
from learnable.features.formulas.operators import OPERATORS

# Fewer would spend more time on starting jobs. More would compute more again when a formula is added.
MOST_IN_A_BATCH = 50
_NAME = re.compile(r"\w[\w-]*")
_BUILT_IN_WORD = re.compile(
    rf"{'|'.join(VALUE_FIELDS)}|returns|vwap|cap|traded_(close|volume)|(adv)?[0-9]+", re.IGNORECASE
)
# A sign between spaces, or brackets with a comma in them.
_ONLY_IN_FORMULAS = re.compile(r"\s[-*/^<>?]\s|\w\(.*,")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _name_of(text: str) -> str:
    """Returns the name of the feature set of a formula that was given in place of a name. It serves as a folder's."""
    words = "_".join(re.findall(r"[A-Za-z0-9]+", text))
    return f"formula_{words[:36]}_{_digest(text)[:10]}"


def _is_unnamed(name: str, entry: OwnFeatures) -> bool:
    """Returns whether the entry is that of a formula which was given in place of a name."""
    return entry.formula is not None and name == _name_of(entry.formula)


def _is_a_formula(text: object, key: str, defined: Collection[object], tables: Collection[object]) -> bool:
    """Returns whether what a study lists under this key is a formula, and not the name of feature sets or a column."""
    if not isinstance(text, str) or not text.strip() or is_a_target(text):
        return False
    # Only features can be joined.
    parts = [part.strip() for part in text.split("+")] if key == "features" else [text]
    if all(map(_NAME.fullmatch, parts)):
        if any(part in defined or part in tables for part in parts):
            return False
        # `high-low` looks like a name, and so does `volume`.
        return all(map(_BUILT_IN_WORD.fullmatch, re.findall(r"\w+", text)))
    # A header may have any sign, as in `ratios_p/e`.
    may_be_a_column = key == "features" and any(part.startswith(f"{table}_") for part in parts for table in tables)
    has_a_call = any(name.lower() in OPERATORS for name in re.findall(r"(\w+)\(", text))
    return not may_be_a_column or has_a_call or bool(_ONLY_IN_FORMULAS.search(text))


def with_formulas_named(config: Mapping[str, object]) -> dict[str, object]:
    """Returns the config with an entry under `features` for each formula that a study lists in place of a name."""
    entries = config.get("features", {})
    studies = config.get("studies")
    if not isinstance(entries, Mapping) or not isinstance(studies, Mapping):
        return dict(config)
    named = dict(entries)

    def name(listed: object, key: str, tables: Collection[object]) -> object:
        if not _is_a_formula(listed, key, named, tables):
            return listed
        text = str(listed).strip()
        named[_name_of(text)] = {"formula": text}
        return _name_of(text)

    def with_names(study: object) -> object:
        if not isinstance(study, Mapping):
            return study
        tables = study["extra"] if isinstance(study.get("extra"), Mapping) else {}
        keys = [key for key in ("features", "signals") if key in study]
        return {**study, **{key: [name(listed, key, tables) for listed in as_list(study[key])] for key in keys}}

    return {**config, "studies": {key: with_names(study) for key, study in studies.items()}, "features": named}


def formulas_by_set(entries: Mapping[str, OwnFeatures], used: Collection[str]) -> dict[str, list[Formula]]:
    """Returns the formulas of each entry that has any and is used."""
    by_set = {}
    for name, entry in entries.items():
        if entry.function is not None or name not in used:
            continue
        if _is_unnamed(name, entry):
            by_set[name] = formulas_of(str(entry.formula), entry, setting="")
        else:
            by_set[name] = formulas_of(name, entry, f"features.{name}")
    return by_set


def as_signals(by_set: Mapping[str, Sequence[Formula]], is_taken: Callable[[str], bool]) -> list[Formula]:
    """Returns the formulas of these sets in order of name. A name that is not theirs alone gets its set's in front."""
    uses = Counter(formula.name for own in by_set.values() for formula in own)
    with blaming("signals"):
        require_count(uses.total())
    signals = []
    for name, own in by_set.items():
        for formula in own:
            is_the_set = name in (formula.name, _name_of(formula.name))
            if not is_the_set and (uses[formula.name] > 1 or is_taken(formula.name)):
                formula = formula._replace(name=column_name(name, formula.name))
            signals.append(formula)
    return sorted(signals, key=lambda formula: natural_order(formula.name))


def in_batches(formulas: Sequence[Formula]) -> dict[str, list[Formula]]:
    """Returns the formulas by the name of their batch.

    A batch that is too large is halved by the next bit of each formula's digest. So a formula that is added, edited
    or removed leaves the other batches as they were, wherever it stands in its file.
    """
    batches = {}
    pending = [("b", [(int(_digest(formula.name), 16), formula) for formula in formulas])]
    while pending:
        name, own = pending.pop()
        if len(own) > MOST_IN_A_BATCH:
            pending += [(f"{name}{bit}", [(rest // 2, one) for rest, one in own if rest % 2 == bit]) for bit in (1, 0)]
        elif own:
            batches[name] = [formula for _, formula in own]
    return batches


def set_in_batches(name: str, formulas: Sequence[Formula]) -> dict[str, list[Formula]]:
    """Returns a feature set's batches by the names of their jobs, or none if one job will do."""
    if len(formulas) <= MOST_IN_A_BATCH:
        return {}
    return {batch_of_set(name, batch): own for batch, own in in_batches(formulas).items()}
