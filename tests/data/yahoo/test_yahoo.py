"""The real yfinance, against a fake session. Nothing here contacts Yahoo."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from fake_yahoo import FakeYahoo
from harness import ROOT, Project, market, only, series, serve, study

from learnable.core.errors import UserError
from learnable.data.yahoo.client import Yahoo
from learnable.data.yahoo.download import Download
from learnable.data.yahoo.snapshot import Snapshot, today
from learnable.data.yahoo.stored import read_market_caps, snapshot_prices
from learnable.study.load import load_settings, read_config

FROM_YAHOO = only("direction", prices="yahoo", tickers=["ACME"])
UNTIL_PRICES = ("--until", "prices")
LASTING_FAULTS = [{"BAD": 500}, {"BAD zone": 500}, {"BAD": "no zone"}, {"BAD": "skipped midnight"}]
# Written by commit bb1d06a from the fake, which served `made_up_bars` and these caps. Never write it again.
RELEASED = ROOT / "tests/stored/format-1/2026-01-05"
RELEASED_CAPS = {
    "ACME": 8e9,
    "BT-A.L": 7e9,
    "M&M.NS": 6e9,
    "GONE": 5e9,
    "BRK-B": 4e9,
    "BBD-B.TO": 3e9,
    "SAP.DE": 2e9,
    "TINY": 1e9,
}
RELEASED_UNKNOWN = ["GONE", "BBD-B.TO"]


def served(project):
    return Counter((project.folder / "yahoo/served.log").read_text().split())


def snapshot_bytes(project):
    return {path: path.read_bytes() for path in (project.folder / "snapshots").rglob("*") if path.is_file()}


def made_up_bars(market_cap):
    days = pd.bdate_range("2020-01-01", periods=12).as_unit("ms")
    close = pd.Series([market_cap / 1e8 + 2**day % 13 / 4 for day in range(len(days))])
    prices = {"open": close - 0.25, "high": close + 0.5, "low": close - 0.5, "close": close, "adj_close": close / 2}
    return pd.DataFrame({"date": days, **prices, "volume": 100.0})


def alike(*tickers):
    return pd.concat([made_up_bars(1e9).assign(ticker=ticker) for ticker in tickers])


def receipt(snapshot, tickers):
    return {"snapshot": str(snapshot.folder), "id": None, "tickers": list(tickers)}


def unknown_in(snapshot):
    return sorted(path.name for path in snapshot.folder.glob("unknown/*"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("time.sleep", seconds.append)
    return seconds


@pytest.fixture
def download(project, waits):
    """In this process, at the default pace, with the waits noted and not waited."""

    def connect():
        return Yahoo(FakeYahoo(), str(project.folder / "cache"), pause=0.5, backoff=5, retries=8, say=print)

    return lambda: Download(Snapshot.of_study("study"), connect, print)


@pytest.fixture
def released(project):
    return Snapshot(shutil.copytree(RELEASED, project.folder / "snapshots/study" / RELEASED.name))


@pytest.mark.slow
def test_2000_tickers_survive_faults_and_a_kill_and_score_as_files_do(tmp_path):
    prices, caps = market(2000, 100)
    unknown = ["SIM0007", "SIM1500"]
    prices = prices[prices["ticker"] != "SIM0007"]
    preferred = pd.DataFrame({"ticker": ["SIM-PA"], "market_cap": [1e13]})
    faults = {
        "screener": [429, 429],
        "SIM0003": [429] * 4,
        "SIM0010": ["timeout", "timeout"],
        "SIM0020": [500] * 4,
        "SIM0030 zone": [500, 500],
        "SIM0040": ["page"],
        "SIM1000": ["kill"],
        "SIM1500": 500,
    }
    shape = {"universe": {"size": 2000, "groups": 2}, "windows": {"history": 100, "length": 10, "shift": 10}}
    project = serve(Project(tmp_path / "yahoo"), prices, pd.concat([caps, preferred]), faults)
    project.edit(only("market_cap", prices="yahoo", labels="yahoo", baselines=[], **shape))
    killed = subprocess.run(project.command(), env=project.env, start_new_session=True, capture_output=True, text=True)
    assert killed.returncode == -9
    assert "SIM0003: a rate limit; trying again" in killed.stdout
    assert "prices: 1,000 of 2,000 tickers" in killed.stdout
    project.run()

    prices = prices[prices["ticker"] != "SIM1500"]
    asked_again = {ticker for ticker, count in served(project).items() if count > 1}
    assert asked_again == {"SIM0019", "SIM0029", "SIM1499"}  # each to see whether the next one fails alone
    assert set(served(project)) == set(prices["ticker"])
    assert [left for left in json.loads((project.folder / "yahoo/faults.json").read_text()).values() if left] == [500]
    quality = project.table("market_cap/data_quality.csv")
    assert list(quality.loc[quality["check"] == "unknown to Yahoo", "ticker"]) == unknown

    files = Project(tmp_path / "files").edit(only("market_cap", baselines=[], **shape))
    prices.to_parquet(files.folder / "panel.parquet")
    caps.to_csv(files.folder / "caps.csv", index=False)
    files.run()
    assert (files.results / "market_cap/scores.csv").read_bytes() == (
        project.results / "market_cap/scores.csv"
    ).read_bytes()


@pytest.mark.slow
def test_a_snapshot_outlives_everything_and_changes_only_by_refresh(tmp_path):
    project = serve(Project(tmp_path), series()).edit(FROM_YAHOO)
    project.run(*UNTIL_PRICES)
    stored, first = snapshot_bytes(project), project.table("direction/prices.parquet")

    serve(project, series(seed=1), faults={"*": "offline"})
    project.run("--delete-all-output")
    project.edit(study("direction", start="2018-06-01")).run("--forceall", *UNTIL_PRICES)
    pd.testing.assert_frame_equal(project.table("direction/prices.parquet"), first)
    assert snapshot_bytes(project) == stored

    serve(project, series(seed=1))
    subprocess.run([sys.executable, "-m", "learnable", "refresh", "direction"], cwd=project.folder, check=True)
    project.run(*UNTIL_PRICES)
    assert project.table("direction/prices.parquet")["close"].tolist() == series(seed=1)["close"].tolist()
    assert stored.items() <= snapshot_bytes(project).items()

    project.edit(study("direction", snapshot=today())).run(*UNTIL_PRICES)
    pd.testing.assert_frame_equal(project.table("direction/prices.parquet"), first)
    assert served(project) == {"ACME": 2}


def test_upgrading_yfinance_refits_nothing(tmp_path):
    """A job runs again for a library only if its record names it, and a user's code counts all that it loads."""
    (tmp_path / "mine.py").write_text("def change(bars):\n    return bars[['close']].pct_change()\n")
    project = serve(Project(tmp_path), series()).edit(FROM_YAHOO, study("direction", features=["technical+mine"]))
    project.edit({"features": {"mine": {"function": "mine.py:change"}}}).run()
    records = {path.stem: json.loads(path.read_text()) for path in (project.results / ".records").rglob("*.json")}
    assert {"download", "prices", "mine", "report"} <= set(records)
    assert "pandas" in records["prices"]["libraries"]
    assert [name for name, record in records.items() if {"yfinance", "curl_cffi"} & set(record["libraries"])] == []


def test_a_later_download_is_never_mixed_into_a_finished_snapshot(project, download):
    serve(project, alike("ACME", "MORE"))
    download().prices(["ACME"], 0)
    folder = Snapshot.of_study("study").folder
    folder.rename(folder.with_name("2020-06-01"))
    with pytest.raises(UserError, match="learnable refresh study"):
        download().prices(["ACME", "MORE"], 0)
    assert served(project) == {"ACME": 1}


def test_dates_are_the_exchanges_and_todays_bar_is_left_out(project, download):
    days = pd.date_range(end=today(), periods=30)
    serve(project, series(30).assign(ticker="SAP.DE", date=days))
    download().prices(["SAP.DE"], 0)
    assert list(snapshot_prices(receipt(Snapshot.of_study("study"), ["SAP.DE"])).frame["date"]) == list(days[:-1])


@pytest.mark.parametrize("tickers", [["BAD", "ACME", "MORE"], ["ACME", "BAD", "MORE"]], ids=["first", "later"])
@pytest.mark.parametrize("faults", LASTING_FAULTS, ids=str)
def test_a_ticker_that_always_fails_is_soon_counted_as_unknown(project, download, waits, capsys, faults, tickers):
    serve(project, alike(*tickers), faults=faults)
    download().prices(tickers, 0.5)
    snapshot = Snapshot.of_study("study")
    assert unknown_in(snapshot) == ["BAD"]
    assert set(snapshot_prices(receipt(snapshot, tickers)).frame["ticker"]) == {"ACME", "MORE"}
    assert sum(waits) < 15
    assert "while other tickers arrive; counted as unknown" in capsys.readouterr().out


def test_a_ticker_that_always_fails_counts_toward_the_limit(project, download):
    serve(project, alike("BAD"), faults={"BAD": 500})
    with pytest.raises(UserError, match="no prices for 1 of 1 tickers: BAD"):
        download().prices(["BAD"], 0)


@pytest.mark.parametrize(
    "faults",
    [
        {"ACME": [500] * 4},
        {"ACME": [429] * 8},
        {"ACME": ["timeout", "page"] * 3},
        {"ACME zone": [500] * 2},
        {"*": [500] * 20},
    ],
)
def test_a_fault_that_passes_costs_no_ticker(project, download, faults):
    serve(project, alike("ACME"), faults=faults)
    download().prices(["ACME"], 0)
    assert served(project)["ACME"] == 1


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"*": "offline"}, "no network. To work offline, set `prices` to your own files"),
        ({"ACME": 429}, "Yahoo keeps failing for ACME: a rate limit"),
        ({"ACME": 503}, "Yahoo keeps failing for ACME: HTTP 503"),
        ({"ACME": "timeout"}, "Yahoo keeps failing for ACME: Timeout"),
        ({"ACME": "page"}, "Yahoo keeps failing for ACME"),
        ({"*": 500}, "Yahoo keeps failing for ACME: HTTP 500"),
        ({"* zone": 500}, "Yahoo keeps failing for ACME: HTTP 500"),
        ({"*": "no zone"}, "Yahoo keeps failing for ACME: KeyError"),
        ({"ACME": 500, "*": 429}, "Yahoo keeps failing for ACME: HTTP 500"),
    ],
)
def test_an_outage_is_an_error_and_is_not_remembered(project, download, faults, message):
    serve(project, alike("ACME"), faults=faults)
    with pytest.raises(UserError, match=message):
        download().prices(["ACME"], 1)
    assert not unknown_in(Snapshot.of_study("study"))


@pytest.mark.parametrize("faults", [{"*": [None, *[500] * 99]}, {"* zone": [None, *[500] * 99]}], ids=["bars", "zone"])
def test_cached_answers_do_not_hide_an_outage_that_begins_midway(project, download, faults):
    serve(project, alike("ACME", "MORE"), faults=faults)
    with pytest.raises(UserError, match="Yahoo keeps failing for MORE: HTTP 500"):
        download().prices(["ACME", "MORE"], 0.5)
    serve(project, alike("ACME", "MORE"))
    download().prices(["ACME", "MORE"], 0)
    assert served(project) == {"ACME": 1, "MORE": 1}


def test_a_mostly_unknown_universe_is_refused(project, download):
    serve(project, alike("ACME"))
    with pytest.raises(UserError, match="2 of 3 tickers"):
        download().prices(["ACME", "GONE", "LOST"], 0.1)
    assert not unknown_in(Snapshot.of_study("study"))


def test_market_caps_come_from_every_page_without_preferred_shares(project, download):
    caps = pd.DataFrame({"ticker": [f"T{rank}" for rank in range(300)], "market_cap": range(300, 0, -1)})
    preferred = pd.DataFrame({"ticker": ["T-PA"], "market_cap": [999]})
    serve(project, alike("T0"), pd.concat([caps, preferred]), {"screener": [429, 429]})
    pd.testing.assert_frame_equal(download().market_caps(), caps, check_dtype=False)


def test_a_released_snapshot_opens_whole(released):
    listed = receipt(released, pd.read_csv(released.market_caps)["ticker"])
    assert read_market_caps(released).to_numpy().tolist() == [list(row) for row in RELEASED_CAPS.items()]
    loaded = snapshot_prices(listed)
    assert [note.ticker for note in loaded.notes] == RELEASED_UNKNOWN
    bars = dict(list(loaded.frame.groupby("ticker")))
    assert set(bars) == set(RELEASED_CAPS) - set(RELEASED_UNKNOWN)
    for ticker, stored in bars.items():
        expected = made_up_bars(RELEASED_CAPS[ticker])
        pd.testing.assert_frame_equal(stored.drop(columns="ticker").reset_index(drop=True), expected, check_exact=True)


def test_a_run_uses_a_released_snapshot_offline(project):
    shutil.copytree(RELEASED, project.folder / "snapshots/market_cap" / RELEASED.name)
    stored = snapshot_bytes(project)
    shape = {"universe": {"size": 8, "groups": 2}, "windows": {"history": 12, "length": 10, "shift": 1}}
    serve(project, alike("ACME"), faults={"*": "offline"})
    project.edit(
        only("market_cap", prices="yahoo", labels="yahoo", baselines=[], **shape), {"yahoo": {"max_unknown": 0.3}}
    )
    project.run(*UNTIL_PRICES)
    prices = project.table("market_cap/prices.parquet")
    assert set(prices["ticker"]) == set(RELEASED_CAPS) - set(RELEASED_UNKNOWN)
    assert list(prices.loc[prices["ticker"] == "BT-A.L", "close"]) == list(made_up_bars(7e9)["close"])
    assert snapshot_bytes(project) == stored


def test_an_unfinished_snapshot_asks_again_for_what_was_misspelled(project, download, released):
    released.finished.unlink()
    serve(project, alike("BBD-B.TO", "BT-A.L", "GONE"))
    download().prices(list(RELEASED_CAPS), 0.2)
    assert served(project) == {"BBD-B.TO": 1}
    assert [note.ticker for note in snapshot_prices(receipt(released, RELEASED_CAPS)).notes] == ["GONE"]


def test_a_later_format_is_refused(released):
    released.manifest.write_text('{"format": 2}')
    with pytest.raises(UserError, match="from a later release"):
        snapshot_prices(receipt(released, ["ACME"]))


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_the_examples_are_valid(example, monkeypatch, tmp_path):
    monkeypatch.setattr("learnable.study.validation.find_spec", bool)  # optional extras need not be installed
    monkeypatch.chdir(ROOT)  # their paths start there
    config = read_config(example)
    if example.name == "search.yaml":
        # Formulas are read with the settings, and its reader makes their file first.
        (tmp_path / "random.txt").write_text("a = -returns")
        config["features"]["random"]["formulas"] = tmp_path / "random.txt"
    assert set(config["studies"]) <= set(load_settings(config).run)
