"""Runs the real Snakemake on small studies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from learnable import evaluate
from learnable.data.panels import to_panel
from learnable.data.simulated import stock_returns, ticker_names, to_bars
from learnable.study.in_process import run_study
from learnable.study.load import load_settings, merge
from learnable.study.recipes import Recipes
from learnable.tasks.direction.samples import study_samples
from learnable.tasks.direction.settings import Direction

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared, with the real data, is absent")

SMALL = {
    "studies": {
        "market_cap": {
            "prices": "panel.parquet",
            "labels": "caps.csv",
            "windows": {"history": 280, "length": 40, "shift": 20},
            "features": ["complex_5"],
            "baselines": ["volatility"],
            "sweep": {"terms": []},
            "protocols": ["unseen"],
        },
        "direction": {
            "prices": "ACME.csv",
            "selectors": ["kbest_4"],
            "models": ["linear_svm"],
            "splits": {"cv_splits": 3},
        },
    },
    "models": {
        "xgboost": {"params": {"n_estimators": 5, "max_depth": 3}},
        "linear_svm": {"grid": {"C": [0.1, 1], "penalty": ["l2"]}},
        "rbf_svm": {"grid": {"C": [1], "gamma": [0.01, 0.1]}},
    },
    "plots": {"dpi": 50, "formats": []},
}
FAKE = {"yahoo": {"session": f"{ROOT}/tests/fake_yahoo.py:FakeYahoo", "pause": 0, "backoff": 0, "retries": 3}}


def market(tickers=60, days=280, seed=0):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=tickers)
    caps = pd.DataFrame({"ticker": ticker_names(tickers), "market_cap": (1e9 * np.exp(size)).round()})
    return to_bars(rng, stock_returns(rng, size, days), size), caps


def series(days=500, seed=0):
    return market(1, days, seed)[0].assign(ticker="ACME")


def quick(prices, **keys):
    """One cheap variant, with nothing to tune."""
    model = {"logistic": {"grid": {"C": [1]}}}
    screening = {"adf_level": None, "vif_limit": None}
    cheap = {"selectors": ["all"], "models": model, "splits": {"cv_splits": 2}, "screening": screening}
    return evaluate(prices, **cheap | {"statistics": {"resamples": 200}, "plots": {"dpi": 50}} | keys)


def day_samples(prices, fits_models=True, **keys):
    """The samples of a direction study with these settings, from prices that are not cleaned."""
    settings = Direction(task="direction", **keys).model_copy(update={"fits_models": fits_models})
    return study_samples(to_panel(prices), settings)


def scores_of_config(config):
    """The scores of the one study in a config, run in this process."""
    settings = load_settings(config)
    return run_study(Recipes(settings.run[0], settings), list).study.frame("scores")


def study(name, **changes):
    return {"studies": {name: changes}}


def only(name, **changes):
    return {"run": [name], **study(name, **changes)}


def serve(project, prices, caps=None, faults=None):
    """Has the project download these from a fake of Yahoo."""
    folder = project.folder / "yahoo"
    folder.mkdir(exist_ok=True)
    prices.to_parquet(folder / "prices.parquet")
    if caps is not None:
        caps.to_csv(folder / "caps.csv", index=False)
    (folder / "faults.json").write_text(json.dumps(faults or {}))
    return project.edit(FAKE)


def copy_checkout(folder):
    """Returns a copy of the workflow and its source, for a test to edit."""
    for name in ("src", "rules", "scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


class Project:
    def __init__(self, folder, config=SMALL, workflow=ROOT):
        self.folder, self.config, self.workflow = Path(folder), config, workflow
        self.results = self.folder / "results"
        self.env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self.folder.mkdir(exist_ok=True)

    def with_data(self):
        prices, caps = market()
        prices.to_parquet(self.folder / "panel.parquet")
        caps.to_csv(self.folder / "caps.csv", index=False)
        series().drop(columns="ticker").to_csv(self.folder / "ACME.csv", index=False)
        return self

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder, symlinks=True), self.config, self.workflow)

    def edit(self, *changes):
        for change in changes:
            self.config = merge(self.config, change)
        return self

    def command(self, *options, cores=2):
        text = self.config if isinstance(self.config, str) else yaml.safe_dump(self.config, sort_keys=False)
        (self.folder / "my.yaml").write_text(text)
        where = ["-s", str(self.workflow / "Snakefile"), "-d", str(self.folder)]
        config = ["--configfile", str(self.folder / "my.yaml")]
        return [sys.executable, "-m", "snakemake", *where, *config, f"-j{cores}", *options]

    def attempt(self, *options, cores=2):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(self.command(*options, cores=cores), env=self.env, cwd=self.folder.parent, **pipes)

    def run(self, *options, cores=2):
        done = self.attempt(*options, cores=cores)
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    def refusal(self, *options):
        done = self.attempt(*options)
        assert done.returncode != 0, done.stdout[-3000:]
        assert "Traceback" not in done.stdout, done.stdout[-6000:]
        return done.stdout

    def learnable(self, *arguments):
        command = [sys.executable, "-m", "learnable", *arguments]
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)

    def table(self, path):
        path = self.results / path
        return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)

    def fits(self):
        """Each stored fit, with a stamp that changes when it is written again."""
        return {
            str(path.relative_to(self.results).with_suffix("")).replace("/predictions", ""): path.stat().st_mtime_ns
            for path in self.results.glob("*/predictions/**/*.parquet")
        }

    def refits(self, *options):
        before = self.fits()
        self.run(*options)
        return {name for name, stamp in self.fits().items() if before.get(name) != stamp}
