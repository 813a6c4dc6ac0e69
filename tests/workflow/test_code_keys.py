"""A job's key covers every module of ours that the job loads."""

from pathlib import Path

import pytest
from harness import Project, copy_checkout, market, only, series, serve, study

from learnable.workflow import imports, records
from learnable.workflow.files import read_value
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.plan import KEYS
from learnable.workflow.syntax import read_outline

# Has each job, and each fork of one, list the files that it runs. It owes nothing to the code under test.
WATCHER = """
import sys

def note(event, arguments):
    if event == "exec" and getattr(arguments[0], "co_name", "") == "<module>":
        snakemake = getattr(sys.modules["__main__"], "snakemake", None)
        if hasattr(snakemake, "input"):
            with open(snakemake.input.key[0] + ".loaded", "a") as listing:
                print(arguments[0].co_filename, file=listing)

sys.addaudithook(note)
"""
EVERY_RULE = {
    "run": ["market_cap", "direction", "downloaded", "stocks"],
    "studies": {
        "market_cap": {"features": ["complex_5+return_stats"], "protocols": ["unseen"], "baselines": []},
        "direction": {"models": ["rbf_svm"], "protocols": ["cpcv"], "signals": ["reversal"]},
        "downloaded": {
            "task": "direction",
            "prices": "yahoo",
            "tickers": ["ACME"],
            "features": [],
            "signals": ["reversal", "-returns"],
            "label": {"kind": "barrier"},
        },
        "stocks": {
            "task": "ranking",
            "prices": "stocks.parquet",
            "every": 21,
            "features": ["alpha158"],
            "signals": ["momentum", "rank(returns)"],
            "models": ["xgboost_regressor"],
            "splits": {"refit_days": 50},
        },
    },
    "models": {"xgboost_regressor": {"params": {"n_estimators": 2}}},
}


def has_changed(job, fingerprints):
    return bool(records.changes(records.plan_job(job, fingerprints), fingerprints)["code"])


@pytest.mark.slow
def test_an_edit_to_any_module_that_a_job_loads_changes_its_key(tmp_path, monkeypatch):
    checkout = copy_checkout(tmp_path / "checkout")
    package = checkout / "src/learnable"
    project = serve(Project(tmp_path / "project", workflow=checkout).with_data(), series()).edit(EVERY_RULE)
    market(20, 700)[0].to_parquet(project.folder / "stocks.parquet")
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    project.env["PYTHONPATH"] = str(tmp_path)
    project.env["LEARNABLE_WARM"] = "0"
    project.run()

    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(imports, "PACKAGE", package)
    monkeypatch.setattr(records, "WORKFLOW", checkout)
    loaded_by = {}
    for key in KEYS.rglob("settings.key"):
        ticket = read_value(str(key), records.PlannedJob)
        assert not has_changed(ticket.job, Fingerprints())
        files = set(map(Path, Path(f"{key}.loaded").read_text().splitlines()))
        modules = [file for file in files if file.is_relative_to(package) and file.suffix == ".py"]
        for file in [checkout / f"scripts/{ticket.job.rule}.py", *modules]:
            loaded_by.setdefault(file, []).append(ticket)
    assert set(checkout.glob("scripts/*.py")) | {package / "splits/folds.py"} < loaded_by.keys()

    unnoticed = []
    for file, tickets in loaded_by.items():
        source = file.read_text()
        file.write_text(f"{source}\nEDITED = True\n")
        fingerprints = Fingerprints()
        for ticket in tickets:
            if not has_changed(ticket.job, fingerprints):
                unnoticed.append(f"{ticket.job.name}: {file.relative_to(checkout)}")
        fingerprints.memo.save()
        file.write_text(source)
    assert unnoticed == []


@pytest.fixture
def project(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    project = Project(tmp_path / "project", workflow=checkout).with_data()
    return project.edit(only("direction", selectors=["all"], screening={"adf_level": None}))


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.slow
def test_a_module_of_ours_that_only_the_users_code_loads_counts_too(project):
    # The warm process has this one loaded already, for the plots.
    (project.folder / "mine.py").write_text(
        "from learnable.report.figures import style\n\ndef f(bars):\n    return bars['close'].pct_change(style.LAG)\n"
    )
    module = project.workflow / "src/learnable/report/figures/style.py"
    module.write_text(module.read_text() + "LAG = 2\n")
    project.edit(study("direction", features=["mine", "technical"]), {"features": {"mine": {"function": "mine.py:f"}}})
    project.run("--until", "fit")
    replace(module, "LAG = 2", "LAG = 30")
    assert project.refits("--until", "fit") == {"direction/mine/all/linear_svm/holdout"}


@pytest.mark.slow
def test_an_edit_to_the_code_downloads_nothing_again(project):
    serve(project, series()).edit(study("direction", prices="yahoo", tickers=["ACME"])).run("--until", "prices")
    receipt = project.results / "direction/snapshot.json"
    content = receipt.read_text()
    written = receipt.stat().st_mtime_ns
    serve(project, series(seed=1), faults={"*": "offline"})
    replace(project.workflow / "src/learnable/data/yahoo/download.py", "PROGRESS_STEPS = 50", "PROGRESS_STEPS = 40")
    project.run("--until", "prices")
    assert receipt.stat().st_mtime_ns != written
    assert receipt.read_text() == content


@pytest.mark.parametrize(
    "statement",
    [
        "from .inner.helper import x",
        "from .inner import helper",
        "import learnable.inner.helper as helper",
        "class A:\n    from learnable.inner import helper",
        "from .inner.other import *",
        "if TYPE_CHECKING:\n    pass\nelse:\n    from .inner import helper",
    ],
)
def test_every_kind_of_import_is_followed(tmp_path, monkeypatch, statement):
    files = {
        "__init__.py": "",
        "stage.py": statement,
        "unused.py": "",
        "inner/__init__.py": "import scipy.stats",
        "inner/helper.py": "import os",
        "inner/other.py": "from ..inner.helper import x",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(imports, "PACKAGE", tmp_path)
    reach = Fingerprints().imports.reach(["learnable.stage"])
    expected = {"learnable", "learnable.stage", "learnable.inner", "learnable.inner.helper"}
    assert reach.modules.keys() - {"learnable.inner.other"} == expected
    assert reach.libraries == {"scipy"}


def test_a_library_counts_even_if_only_a_function_imports_it(tmp_path, monkeypatch):
    (tmp_path / "__init__.py").write_text("def later():\n    import scipy.stats\n    import learnable.other")
    (tmp_path / "other.py").write_text("import arch")
    monkeypatch.setattr(imports, "PACKAGE", tmp_path)
    reach = Fingerprints().imports.reach(["learnable"])
    assert (set(reach.modules), reach.libraries) == ({"learnable"}, {"scipy"})


def digest_of(source):
    Path("module.py").write_text(source, encoding="utf-8")
    return read_outline(Path("module.py"))["digest"]


def test_a_digest_ignores_only_comments_docstrings_and_layout():
    assert digest_of('def f(x):\n    """Says so."""\n    return (x + 1)  # one\n') == digest_of("def f(x): return x+1")
    different = ["x = 0", "x = 0.0", "x = False", "x = None", "x = ''", "x = b''", "x = []", "x = ()", "x = {**a}"]
    different += ["x = f'{a}b'", "x = f'b{a}'", "x = f'{a!r}b'", "x = f'{a:b}'", "x = a[1:]", "x = a[:1]"]
    different += ["from a import b", "from .a import b", "def f(a, /): pass", "def f(a): pass", "def f(*, a): pass"]
    assert len(set(map(digest_of, different))) == len(different)


def test_a_digest_is_the_same_under_every_python():
    """With `--sdm conda`, one Python checks what another recorded."""
    source = "class A:\n    def f(self, x=None):\n        return f'é {x=} {x:>{9}}' 'b', u'\U0001fae9', lambda: {**x}\n"
    assert digest_of(source) == "7400365ae3cf4c3ebcf08fc6fc37de20"
