"""The real yfinance, against a fake session. Nothing here contacts Yahoo."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from harness import ROOT, Project, market, only, series, study

from learnable.config.load import load_settings, read_config
from learnable.data.yahoo.snapshot import today
from learnable.data.yahoo.stored import snapshot_prices
from learnable.errors import UserError

FAKE = {"yahoo": {"session": f"{ROOT}/tests/fake_yahoo.py:FakeYahoo", "pause": 0, "backoff": 0, "retries": 3}}
FROM_YAHOO = only("direction", prices="yahoo", tickers=["ACME"])
UNTIL_PRICES = ("--until", "prices")


def serve(project, prices, caps=None, faults=None):
    folder = project.folder / "yahoo"
    folder.mkdir(exist_ok=True)
    prices.to_parquet(folder / "prices.parquet")
    if caps is not None:
        caps.to_csv(folder / "caps.csv", index=False)
    (folder / "faults.json").write_text(json.dumps(faults or {}))
    return project.edit(FAKE)


def served(project):
    return Counter((project.folder / "yahoo/served.log").read_text().split())


def snapshot_bytes(project):
    return {path: path.read_bytes() for path in (project.folder / "snapshots").rglob("*") if path.is_file()}


def test_2000_tickers_survive_faults_and_a_kill_and_score_as_files_do(tmp_path):
    prices, caps = market(2000, 100)
    unknown = ["SIM0007", "SIM1500"]
    prices = prices[~prices["ticker"].isin(unknown)]
    preferred = pd.DataFrame({"ticker": ["SIM-PA"], "market_cap": [1e13]})
    faults = {
        "screener": [429, 429],
        "SIM0003": [429] * 4,
        "SIM0010": ["timeout", "timeout"],
        "SIM0020": [500] * 4,
        "SIM0030 zone": [500, 500],
        "SIM0040": ["page"],
        "SIM1000": ["kill"],
    }
    shape = {"universe": {"size": 2000, "groups": 2}, "windows": {"history": 100, "length": 10, "shift": 10}}
    project = serve(Project(tmp_path / "yahoo"), prices, pd.concat([caps, preferred]), faults)
    project.edit(only("market_cap", prices="yahoo", labels="yahoo", baselines=[], **shape))
    killed = subprocess.run(project.command(), env=project.env, start_new_session=True, capture_output=True, text=True)
    assert killed.returncode == -9
    assert "SIM0003: a rate limit; trying again" in killed.stdout
    assert "prices: 1,000 of 2,000 tickers" in killed.stdout
    project.run()

    assert served(project) == dict.fromkeys(prices["ticker"], 1)
    assert not any(json.loads((project.folder / "yahoo/faults.json").read_text()).values())
    quality = project.table("market_cap/data_quality.csv")
    assert list(quality.loc[quality["check"] == "unknown to Yahoo", "ticker"]) == unknown

    files = Project(tmp_path / "files").edit(only("market_cap", baselines=[], **shape))
    prices.to_parquet(files.folder / "panel.parquet")
    caps.to_csv(files.folder / "caps.csv", index=False)
    files.run()
    assert (files.results / "market_cap/scores.csv").read_bytes() == (
        project.results / "market_cap/scores.csv"
    ).read_bytes()


def test_a_snapshot_outlives_everything_and_changes_only_by_refresh(tmp_path):
    project = serve(Project(tmp_path), series()).edit(FROM_YAHOO)
    project.run(*UNTIL_PRICES)
    stored, first = snapshot_bytes(project), project.table("direction/prices.parquet")

    serve(project, series(seed=1), faults={"*": ["offline"]})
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


def test_a_later_download_is_never_mixed_into_a_finished_snapshot(tmp_path):
    project = serve(Project(tmp_path), pd.concat([series(), series().assign(ticker="MORE")])).edit(FROM_YAHOO)
    project.run(*UNTIL_PRICES)
    folder = project.folder / "snapshots/direction"
    shutil.move(folder / today().isoformat(), folder / "2020-06-01")
    assert "learnable refresh direction" in project.edit(study("direction", tickers=["ACME", "MORE"])).refusal()
    assert served(project) == {"ACME": 1}


def test_dates_are_the_exchanges_and_todays_bar_is_left_out(tmp_path):
    days = pd.date_range(end=today(), periods=30)
    project = serve(Project(tmp_path), series(30).assign(ticker="SAP.DE", date=days))
    project.edit(only("direction", prices="yahoo", tickers=["sap.de"])).run(*UNTIL_PRICES)
    assert list(project.table("direction/prices.parquet")["date"]) == list(days[:-1])


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (
            {"*": ["offline"]},
            "no network. To work offline, set `prices` to your own files, to `simulated` or to `sample`",
        ),
        ({"ACME": [429] * 20}, "Yahoo keeps failing for ACME: a rate limit"),
        ({"ACME zone": [500] * 20}, "Yahoo keeps failing for ACME: HTTP 500"),
    ],
)
def test_an_outage_is_an_error_and_is_not_remembered(tmp_path, faults, message):
    project = serve(Project(tmp_path), series(), faults=faults).edit(FROM_YAHOO)
    assert message in project.refusal()
    assert not list(project.folder.glob("snapshots/**/unknown/*"))


def test_a_mostly_unknown_universe_is_refused(tmp_path):
    prices, _ = market()
    project = serve(Project(tmp_path).with_data(), prices[prices["ticker"] < "SIM0020"])
    assert "of 40 tickers" in project.edit(only("market_cap", prices="yahoo")).refusal()
    assert not list(project.folder.glob("snapshots/**/unknown/*"))


def test_a_snapshot_of_format_1_opens_and_a_later_format_is_refused(tmp_path):
    folder = tmp_path / "2026-01-05"
    (folder / "prices").mkdir(parents=True)
    bars = series(3).drop(columns="ticker").assign(volume=1.0)
    bars.to_parquet(folder / "prices/%5EGSPC.parquet")
    receipt = tmp_path / "receipt.json"
    receipt.write_text(json.dumps({"snapshot": str(folder), "tickers": ["^GSPC"]}))
    (folder / "manifest.json").write_text('{"format": 1, "date": "2026-01-05", "id": "a"}')
    pd.testing.assert_frame_equal(snapshot_prices(receipt).frame.drop(columns="ticker"), bars)
    (folder / "manifest.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="from a later release"):
        snapshot_prices(receipt)


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_the_examples_are_valid(example, monkeypatch):
    monkeypatch.setattr("learnable.config.checks.find_spec", bool)  # optional extras need not be installed
    config = read_config(example)
    assert set(config["studies"]) <= set(load_settings(config).run)
