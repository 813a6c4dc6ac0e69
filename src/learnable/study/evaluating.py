"""`learnable.evaluate`."""

import re
from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from learnable.config.fields import as_list, is_a_target
from learnable.core.errors import Option, UserError, Wording, worded_by
from learnable.core.unset import UNSET, Unset
from learnable.core.variants import split_name
from learnable.models.built_in import MODELS, SELECTOR_MEANINGS
from learnable.study.in_process import run_study
from learnable.study.ledger import FILE, record_and_count
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes
from learnable.study.result import Result
from learnable.tasks.built_in import TASKS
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


def evaluate(
    prices: object,
    task: str = "direction",
    *,
    features: object = UNSET,
    signals: object = UNSET,
    selectors: object = UNSET,
    models: object = UNSET,
    label: Mapping[str, object] | Unset = UNSET,
    protocols: str | list[str] | Unset = UNSET,
    splits: Mapping[str, object] | Unset = UNSET,
    start: str | date | Unset | None = UNSET,
    end: str | date | Unset | None = UNSET,
    tickers: list[str] | Unset = UNSET,
    extra: Mapping[str, object] | Unset = UNSET,
    universe: Mapping[str, object] | Unset = UNSET,
    groups: object = UNSET,
    neutral_to: str | list[str] | Unset = UNSET,
    factors: object = UNSET,
    labels: object = UNSET,
    backtest: Mapping[str, object] | Unset = UNSET,
    statistics: Mapping[str, object] | Unset = UNSET,
    seed: int = 0,
    tries: int | str | Path | None = FILE,
    **other_settings: object,
) -> Result:
    """Returns the verdict of one study, which it runs in this process through the workflow's own stages.

    >>> result = evaluate("sample", features=[], signals=["reversal"], label={"horizon": 5})

    Each keyword is a setting of a study, and one that is left out takes the task's default. docs/settings.md has them
    all. Wherever the config takes a file, a pandas, Polars or Arrow table will do too.

    prices: a file, folder or glob, a table, a dict of tables by ticker, or "sample", "simulated" or "yahoo".
    task: "direction" for what each series does next, "ranking" for which stocks will beat which, or "charts".
    features: what the models learn from: names and functions, in a list or by name in a dict.
    signals: features that are judged as they are, with no model. Each column is a try. Not for charts.
        Both take formulas too: "rank(-delta(close, 5))" in place of a name, or a dict's value such as
        {"formula": "-delta(close, {n})", "grid": {"n": [3, 5]}} or {"formulas": "alphas.txt"}.
    selectors, models: names and scikit-learn estimators, in a list or by name in a dict. A dict's value may be the
        config's entry, such as {"estimator": Ridge(), "grid": {"alpha": [1, 100]}}.
    label: what is predicted, such as {"horizon": 5}.
    protocols, splits: which samples train and which test, and the settings of that.
    start, end: the first and last day of the samples.
    tickers: only these.
    extra: other dated tables, by name, whose columns features may use. Not for charts.
    universe: who is ranked, such as {"members": table}; or for charts, how many tickers go into the classes.
    groups, neutral_to: for a ranking, each ticker's group, and what to take out of the scores, such as ["group"].
    factors: for a ranking, daily factor returns to measure its alpha against.
    labels: for charts, each ticker's market cap or class.
    backtest: how it is traded, such as {"cost_bps": 10}, or for a ranking {"side": "long_only", "top": 50}.
        Not for charts.
    statistics: the settings of the tests, such as {"alpha": 0.01}.
    seed: of all that is random.
    tries: the file that records each try, so that the verdict allows for the earlier ones. None keeps no record. A
        number counts so many tries that were made elsewhere, on top of those in tries.csv.
    other_settings: any other setting of the task, such as `windows` or `every`, and `plots` and `yahoo`.

    Raises UserError for bad data or settings.
    """
    named = {
        "features": features,
        "signals": signals,
        "selectors": selectors,
        "models": models,
        "label": label,
        "protocols": protocols,
        "splits": splits,
        "start": start,
        "end": end,
        "tickers": tickers,
        "extra": extra,
        "universe": universe,
        "groups": groups,
        "neutral_to": neutral_to,
        "factors": factors,
        "labels": labels,
        "backtest": backtest,
        "statistics": statistics,
    }
    given = {key: value for key, value in named.items() if value is not UNSET}
    config = _as_config({"task": task, "prices": prices, **given, **other_settings}, seed)
    with worded_by(_Wording()):
        recipes = Recipes(_NAME, load_settings(config))
        record, other_tries = record_and_count(tries)
        # One thread, as in a job, so that the last digits are the same too.
        with threadpool_limits(1), code_as_on_disk():
            run = run_study(recipes, record, other_tries)
    samples = partial(pd.DataFrame, run.samples.table)
    return Result(_NAME, run.study, samples, run.fits, recipes.task.drawings, recipes.settings.plots.dpi)


class _Wording(Wording):
    def setting(self, error: UserError) -> str:
        return error.setting.removeprefix(f"studies.{_NAME}.")

    def option(self, option: Option, error: UserError) -> str:
        return f"{option.key}={_as_python(option.value)}"


def _as_python(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_as_python(inner)}" for key, inner in value.items()) + "}"
    return "..." if value is ... else repr(value)


def _as_config(study: dict[str, object], seed: int) -> dict[str, object]:
    """Returns the config that these keywords amount to. Code gets a name, and moves to its own section."""
    top_level = {key: study.pop(key) for key in _TOP_LEVEL if key in study}
    sections: dict[str, dict[str, object]] = {}
    for keyword, (section, key) in _CODE.items():
        if keyword in study:
            study[keyword] = _names(study[keyword], key, sections.setdefault(section, {}))
    return {**top_level, **sections, "run": [_NAME], "seed": seed, "studies": {_NAME: study}}


def _names(given: object, key: str, section: dict[str, object]) -> list[str]:
    """Returns the names to list, and adds to the config's `section` whatever is given as code."""
    items = given.items() if isinstance(given, Mapping) else [(None, item) for item in as_list(given)]
    names = []
    for name, value in items:
        if name is None and isinstance(value, str):
            names.append(value)
            continue
        definition = dict(value) if isinstance(value, Mapping) else {key: value}
        if key == "function" and isinstance(value, str) and not is_a_target(value):
            definition = {"formula": value}
        names.append(name or _name_for(definition, key, section))
        section[names[-1]] = definition
    return names


def _name_for(definition: dict[str, object], key: str, section: Mapping[str, object]) -> str:
    """Returns the name that the same code has already, or else a new one after the code itself."""
    code = definition.get(key)
    if code is None and key == "function":
        return _unused("formulas", section)
    for name, held in section.items():
        if code is not None and held == {key: code} == definition:
            return name
    # A partial is named after its function.
    code = getattr(code, "func", code)
    stem = re.sub(r"\W", "", getattr(code, "__name__", type(code).__name__))[:50]
    built_in = {*MODELS, *SELECTOR_MEANINGS, *(name for task in TASKS.values() for name in task.feature_sets())}
    if stem in built_in or split_name(stem)[0] in built_in:
        stem = f"own_{stem}"
    return _unused(stem, section)


def _unused(stem: str, section: Mapping[str, object]) -> str:
    numbered = (f"{stem}-{number}" for number in range(2, len(section) + 3))
    return next(name for name in [stem, *numbered] if name not in section)
