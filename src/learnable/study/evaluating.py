"""Studies from Python."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from learnable import pipeline
from learnable.config.fields import as_list
from learnable.core.errors import Option, UserError, Wording, worded_by
from learnable.models import MODELS, SELECTORS
from learnable.registry import split_name
from learnable.study.ledger import FILE, record_tries
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes
from learnable.study.result import Result
from learnable.tasks import TASKS
from learnable.usercode.reloading import code_as_on_disk

_NAME = "study"
_TOP_LEVEL = ("statistics", "plots", "yahoo")
# For each keyword that may hold code: the config's section for that code, and its key there.
_CODE = {
    "features": ("features", "function"),
    "baselines": ("features", "function"),
    "signals": ("features", "function"),
    "selectors": ("selectors", "estimator"),
    "models": ("models", "estimator"),
}
_BUILT_IN = {*MODELS, *SELECTORS, *(name for task in TASKS.values() for name in task.feature_sets)}


class _Wording(Wording):
    def setting(self, error: UserError) -> str:
        return error.setting.removeprefix(f"studies.{_NAME}.")

    def option(self, option: Option, error: UserError) -> str:
        return f"{option.key}={_as_python(option.value)}"


def _as_python(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_as_python(inner)}" for key, inner in value.items()) + "}"
    return "..." if value is ... else repr(value)


def evaluate(
    prices: Any, task: str = "direction", *, seed: int = 0, tries: str | Path | None = FILE, **keys: Any
) -> Result:
    """Runs one study in this process, through the stages that the workflow runs.

    The keywords are a study's config keys, and `statistics`, `plots` and `yahoo`. Where the config takes a file, a
    frame will do too. `features`, `selectors` and `models` take names, functions and estimators, in a list or by name
    in a dict; a dict's value may also be the config's entry, such as `{"estimator": ..., "grid": ...}`.
    Each try is recorded in the file `tries`, and the verdict allows for the earlier ones there; None keeps no record.
    """
    config: dict[str, Any] = {key: keys.pop(key) for key in _TOP_LEVEL if key in keys}
    for keyword in [keyword for keyword in _CODE if keyword in keys]:
        section, key = _CODE[keyword]
        keys[keyword] = _names(keys[keyword], key, config.setdefault(section, {}))
    config |= {"run": [_NAME], "seed": seed, "studies": {_NAME: {"task": task, "prices": prices, **keys}}}
    with worded_by(_Wording()):
        recipes = Recipes(_NAME, load_settings(config))
        record = partial(record_tries, Path(tries).expanduser()) if tries else list
        # As in a job, so that the last digits are the same too.
        with threadpool_limits(1), code_as_on_disk():
            return Result(recipes, *pipeline.run_study(recipes, record))


def _names(given: Any, key: str, section: dict[str, Any]) -> list[str]:
    """Adds to the config's `section` whatever is given as code, and returns the names to list."""
    names = []
    for name, value in given.items() if isinstance(given, Mapping) else [(None, item) for item in as_list(given)]:
        if name is None and isinstance(value, str):
            names.append(value)
            continue
        definition = dict(value) if isinstance(value, Mapping) else {key: value}
        code = definition.get(key)
        same = [known for known, held in section.items() if code is not None and held == {key: code} == definition]
        names.append(name or (same[0] if same else _unused_name(code, section)))
        section[names[-1]] = definition
    return names


def _unused_name(code: Any, taken: Mapping[str, Any]) -> str:
    code = getattr(code, "func", code)  # of a partial
    stem = re.sub(r"\W", "", getattr(code, "__name__", type(code).__name__))[:50]
    stem = f"own_{stem}" if {stem, split_name(stem)[0]} & _BUILT_IN else stem
    return next(name for name in [stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))] if name not in taken)
