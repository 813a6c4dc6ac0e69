"""Each message that names an option is followed as its reader would: in the config, the command and Python."""

import ast
import pickle
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from harness import ROOT, SMALL, Project, market, only, scores_of_config, series

from learnable import UserError, audit, cli, evaluate
from learnable.core.errors import Option
from learnable.study.load import load_settings, merge

# No day is past the 12th or beside a weekend, so neither the order of day and month nor the zone shows.
DAYS = pd.DatetimeIndex([day for day in pd.date_range("2019", "2021") if day.day <= 12 and day.weekday() in (1, 2, 3)])
TICKERS = [f"T{letter}" for letter in "ABCDEFGHIJKL"]
RNG = np.random.default_rng(0)
KEYS = pd.MultiIndex.from_product([DAYS, TICKERS], names=["date", "ticker"]).to_frame(index=False)
CLOSES = (50 * np.exp(RNG.normal(0, 0.02, (len(DAYS), len(TICKERS))).cumsum(axis=0))).round(3)
EARNED = pd.Series((CLOSES[1:] / CLOSES[:-1] - 1).ravel()).reindex(KEYS.index)
NUMBER = KEYS["ticker"].map(TICKERS.index) + 100
CLEAN = {
    "prices": KEYS.assign(close=CLOSES.ravel()),
    "scores": KEYS.assign(mine=RNG.uniform(1, 9, len(KEYS)).round(3)),
    "members": pd.DataFrame({"ticker": TICKERS, "start": DAYS[[0] * 10 + [40, 50]]}),
}
LISTS = KEYS.merge(CLEAN["members"]).eval("is_in = date >= start")
WEEK = pd.Timedelta(days=7)
RANKING = {"features": [], "signals": ["x_mine"], "label": {"horizon": 1}, "every": 1, "tries": None}


def in_utc(table):
    dates = table.select_dtypes("datetime").apply(lambda days: days.dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC"))
    return table.assign(**dates)


def renamed(**names):
    return lambda table: table.rename(columns=names)


# The table at fault, what is done to it, how it is saved, and which of the options offered is the right one.
ANY_TABLE = {
    "day first": (lambda table: table, {"date_format": "%d/%m/%Y"}, 0),
    "month first": (lambda table: table, {"date_format": "%m/%d/%Y"}, 1),
    "zone": (in_utc, {}, 0),
}
FAULTS = {f"{table}: {name}": (table, *fault) for table in CLEAN for name, fault in ANY_TABLE.items()} | {
    "prices: decimal comma": ("prices", lambda t: t, {"sep": ";", "decimal": ",", "float_format": "%.3f"}, 1),
    "scores: decimal point": ("scores", lambda t: t, {"sep": ";", "float_format": "%.3f"}, 0),
    "prices: Korean": ("prices", renamed(date="날짜", ticker="종목코드", close="종가"), {"encoding": "cp949"}, 2),
    "prices: no close": ("prices", renamed(close="Settle: it's"), {}, 0),
    "prices: adjusted": ("prices", lambda t: t.assign(**{"Split-adj. price": t["close"]}), {}, 0),
    "prices: two dates": ("prices", lambda t: t.assign(b=t["date"] + WEEK).rename(columns={"date": "a"}), {}, 0),
    "prices: two unknown": ("prices", lambda t: t.assign(nr=NUMBER).rename(columns={"ticker": "Papier"}), {}, 0),
    "prices: two identifiers": ("prices", lambda t: t.assign(permaticker=NUMBER + (t.index > 500) * 50), {}, 1),
    "prices: by PERMNO": ("prices", lambda t: t.assign(permno=NUMBER), {}, 0),
    "scores: two dates": ("scores", lambda t: t.assign(b=t["date"] + WEEK), {}, 0),
    "scores: two tickers": (
        "scores",
        lambda t: t.assign(b=t["ticker"].shift(1, fill_value="TL")).rename(columns={"ticker": "a"}),
        {},
        0,
    ),
    "members: one date": ("members", renamed(start="when"), {}, 0),
    "members: two starts": ("members", lambda t: t.assign(joined=DAYS[0]).rename(columns={"start": "entry"}), {}, 0),
    "members: two dates": ("members", lambda t: t.assign(a=t["start"] - WEEK).rename(columns={"start": "b"}), {}, 1),
    "members: a flag": ("members", lambda _: LISTS[["date", "ticker"]].assign(z=LISTS["is_in"]), {}, 1),
    "members: no date": ("members", lambda t: t.assign(months=np.arange(12) + 1), {}, 0),
    "prices: two named dates": ("prices", lambda t: t.assign(trade_date=t["date"] + WEEK), {}, 0),
    "members: no flag": ("members", lambda t: t.assign(z=np.arange(12) % 2), {}, 0),
    "members: two flags": ("members", lambda _: LISTS.drop(columns="start").assign(sp100=NUMBER % 2), {}, 0),
}


def save(fault=None):
    for name, table in CLEAN.items():
        table.to_csv(f"{name}.csv", index=False)
    if fault:
        name, change, habits, _ = FAULTS[fault]
        change(CLEAN[name]).to_csv(f"{name}.csv", index=False, **habits)


def by_config(settings, **more):
    study = {"task": "ranking", "prices": "prices.csv", "extra": {"x": "scores.csv"}, **RANKING, **more}
    del study["tries"]
    config = {"run": ["s"], "studies": {"s": merge(study | {"universe": {"members": "members.csv"}}, settings)}}
    return scores_of_config(config)


def by_evaluate(settings, **more):
    study = {"extra": {"x": "scores.csv"}, "universe": {"members": "members.csv"}, **RANKING, **more}
    return evaluate("prices.csv", "ranking", **merge(study, settings)).scores


def by_audit(settings):
    return audit("scores.csv", "prices.csv", **{"members": "members.csv"} | settings).scores


def by_command(settings):
    command = ["learnable", "audit", "scores.csv", "--prices", "prices.csv", "--members", "members.csv"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [*command, *(word for words in settings.values() for word in words)])
        patch.setattr("learnable.study.result.Result.report", lambda self, path: Path(path).write_text("A page."))
        cli.main()
    return pd.read_csv("audit/scores.csv")


def as_keywords(text):
    return eval(f"dict({text})")


# How each is called, and how its user would type what the advice shows.
INTERFACES = {
    "config": (by_config, yaml.safe_load),
    "evaluate": (by_evaluate, as_keywords),
    "audit": (by_audit, as_keywords),
    "command": (by_command, lambda text: {text: shlex.split(text)}),
}


def follow(interface, choice=0, steps=1, **more):
    """Returns the scores once the advice is taken. It must be needed."""
    run, typed = INTERFACES[interface]
    settings = {}
    for step in range(steps):
        with pytest.raises((UserError, SystemExit)) as refusal:
            run(settings, **more)
        options = re.findall(r"`((?:--|\w+[:=]).*?)`", str(refusal.value))
        settings = merge(settings, typed(options[0 if step else choice]))
    return run(settings, **more)


@pytest.fixture(scope="module")
def clean_rank_ic():
    save()
    return {name: run({})["rank_ic"].item() for name, (run, _) in INTERFACES.items()}


@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize("fault", FAULTS)
def test_advice_on_a_file_gives_the_clean_files_result(clean_rank_ic, fault, interface):
    save(fault)
    more = {"tickers": TICKERS} if "PERMNO" in fault and interface in ("config", "evaluate") else {}
    scores = follow(interface, FAULTS[fault][3], 2 if fault == "members: two dates" else 1, **more)
    assert scores["rank_ic"].item() == pytest.approx(clean_rank_ic[interface], abs=1e-6)


@pytest.mark.parametrize("interface", ["audit", "command"])
def test_the_scores_date_order_reaches_the_members(clean_rank_ic, interface):
    save("members: day first")
    run, typed = INTERFACES[interface]
    option = "--date-order day_first" if interface == "command" else "score_settings={'date_order': 'day_first'}"
    assert run(typed(option))["rank_ic"].item() == pytest.approx(clean_rank_ic[interface], abs=1e-6)


@pytest.mark.parametrize("interface", ["audit", "command"])
def test_advice_on_an_audits_own_options(interface):
    run, typed = INTERFACES[interface]
    save()
    mine = CLEAN["scores"]["mine"] / 100 - 0.05
    KEYS.assign(a=EARNED, b=mine, c=EARNED - mine).to_csv("scores.csv", index=False)
    assert follow(interface, 1)["features"].item() == "b"

    targets = [KEYS["date"].shift(-days * len(TICKERS)) for days in (1, 2)]
    pd.concat(CLEAN["scores"].assign(target=target).dropna() for target in targets).to_csv("scores.csv", index=False)
    for wrong in ("horizon=9", "task='direction'"):
        settings = typed(wrong if interface == "audit" else "--" + wrong.replace("=", " "))
        with pytest.raises((UserError, SystemExit)) as refusal:
            run(settings)
        assert "rank_ic" in run(settings | typed(re.search("`(.*?)`", str(refusal.value))[1]))


@pytest.mark.parametrize("interface", ["config", "evaluate"])
@pytest.mark.parametrize("choice", [0, 1])
def test_advice_on_the_lag(interface, choice):
    save()
    CLEAN["scores"].assign(date=KEYS["date"].dt.to_period("M").dt.start_time).drop_duplicates(
        ["date", "ticker"]
    ).to_csv("scores.csv", index=False)
    assert follow(interface, choice)["n_test"].item() > 0


def test_advice_beside_a_frame_leaves_its_place_open():
    save("scores: day first")
    with pytest.raises(UserError, match=re.escape("`extra={'x': {'file': ..., 'date_order': 'day_first'}}`")):
        by_evaluate({"extra": {"x": pd.read_csv("scores.csv")}})


def test_an_audit_advises_no_setting_of_a_study():
    prices = series(60).set_index("date")["close"]
    with pytest.raises(UserError) as refusal:
        audit(prices[-1:].rename("mine"), prices)
    assert str(refusal.value).startswith("scores: ")
    assert str(refusal.value).endswith("Give more of them, or a shorter horizon.")


def test_an_error_is_data():
    save("members: one date")
    with pytest.raises(UserError) as refusal:
        by_audit({})
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.setting, error.file, str(error)) == ("members", "members.csv", str(refusal.value))
    assert error.problem.startswith("the column 'when' holds dates")
    assert Option("columns", {"start": "when"}) in error.advice


def by_study(interface, task, prices, settings):
    if interface == "evaluate":
        return evaluate(prices, task, tries=None, **settings).scores
    config = {"run": ["s"], "studies": {"s": {"task": task, "prices": prices, **settings}}}
    return scores_of_config(config)


PANEL, CAPS = market(24, 280)
CAPS = CAPS.assign(sector=["a", "b", "c"] * 8)
CHARTS = SMALL["studies"]["market_cap"] | {"labels": CAPS, "models": ["logistic"], "baselines": []}
del CHARTS["prices"]
DIRECTION = {"selectors": ["all"], "models": ["logistic"], "splits": {"cv_splits": 2}}
TWO_DATES = pd.concat(CAPS.assign(a=day, b=day + WEEK) for day in pd.date_range("2017-10-01", periods=3, freq="MS"))
STUDIES = {"charts": (PANEL, CHARTS), "direction": (series(300), DIRECTION)}


@pytest.mark.parametrize("interface", ["config", "evaluate"])
@pytest.mark.parametrize(
    ("task", "fault", "words", "mended"),
    [
        ("charts", {"windows": {"history": 900}}, "Lower windows.history", {"windows": {"history": 280}}),
        ("charts", {"windows": {"length": 300}}, "Lower windows.length", {"windows": {"length": 40}}),
        ("charts", {"windows": {"history": 60}}, "Raise windows.history", {"windows": {"history": 280}}),
        ("charts", {"universe": {"groups": 30}}, "lower universe.groups", {"universe": {"groups": 3}}),
        ("charts", {"splits": {"ticker_folds": 9}}, "lower splits.ticker_folds", {"splits": {"ticker_folds": 8}}),
        ("charts", {"label": {"column": "sector"}}, "with label.positive", {"label": {"positive": "a"}}),
        ("charts", {"labels": TWO_DATES}, "label_date", None),
        ("direction", {"start": "2030-01-01"}, "Widen start and end", {"start": "2018-01-01"}),
        ("direction", {"label": {"k": 50}}, "Change the label", {"label": {"k": 0}}),
        ("direction", {"splits": {"cv_splits": 200}}, "lower splits.cv_splits", {"splits": {"cv_splits": 2}}),
        ("direction", {"splits": {"test_share": 0.999}}, "lower splits.test_share", {"splits": {"test_share": 0.3}}),
        ("direction", {"features": ["momentum"], "prices": series(900)}, "adf_level", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_advice_on_a_studys_settings(interface, task, fault, words, mended):
    settings = merge(STUDIES[task][1], fault)
    prices = settings.pop("prices", STUDIES[task][0])
    with pytest.raises(UserError, match=words) as refusal:
        by_study(interface, task, prices, settings)
    mended = mended or INTERFACES[interface][1](re.findall("`(.*?)`", str(refusal.value))[-1])
    assert len(by_study(interface, task, prices, merge(settings, mended)))


def test_advice_on_what_to_fetch():
    study = {"task": "direction", "prices": "yahoo"}
    with pytest.raises(UserError) as refusal:
        load_settings({"run": ["s"], "studies": {"s": study}})
    study |= yaml.safe_load(re.search("`(.*?)`", str(refusal.value))[1])
    assert load_settings({"run": ["s"], "studies": {"s": study}}).studies["s"].tickers == ["SPY"]


def test_advice_from_a_job_works_in_the_config(tmp_path, monkeypatch, clean_rank_ic):
    monkeypatch.chdir(tmp_path)
    save("members: a flag")
    study = {"task": "ranking", "prices": "prices.csv", "extra": {"x": "scores.csv"}, **RANKING}
    del study["tries"]
    project = Project(tmp_path, only("s", **study, universe={"members": "members.csv"}))
    option = re.findall("`(universe: .*?)`", project.refusal("--until", "score"))[1]
    project.edit(only("s", **yaml.safe_load(option))).run("--until", "score")
    assert project.table("s/scores.csv")["rank_ic"].item() == pytest.approx(clean_rank_ic["config"], abs=1e-6)


def offers_an_option(node):
    name = getattr(node.func, "attr", getattr(node.func, "id", "")) if isinstance(node, ast.Call) else ""
    return name in ("Option", "option", "ignoring")


def test_every_function_that_offers_an_option_is_followed_here():
    """A new one needs a case above, and then its name here."""
    found = {
        f"{path.stem}.{function.name}"
        for path in (ROOT / "src").rglob("*.py")
        for function in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(function, ast.FunctionDef) and any(map(offers_an_option, ast.walk(function)))
    }
    plumbing = {"errors.advice", "errors.options_under", "vocabulary.option", "vocabulary.ignoring"}
    followed = """advice.missing_columns columns._which_is_the_prediction dated_layout.layout dates._order days._days_of
    extra._require_no_firsts labels._date_column layouts._which_day_of_prices layouts._long_layout member_dates._best
    member_dates.refuse_unread_dates
    member_dates._of_one_column member_dates._which_bounds member_flags._does_it_count member_flags.find_flags
    numbers.decimal_mark scores._one_step screening.screen settings.check
    sources.refuse_for_other_tickers auditor.examine ticker_columns.ticker_advice"""
    # auditing/test_kinds.py follows these.
    of_backtests = """kinds._asking measuring.require_a_yardstick returns._capital_under returns._unit_of_all
    trades._capital_of trades._of_trades weights._within_the_capital"""
    assert found - plumbing == {*followed.split(), *of_backtests.split()}
