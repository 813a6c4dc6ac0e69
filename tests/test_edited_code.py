"""Code that `evaluate` is given by name is that of its files, however often it is called in one process."""

import importlib
import os
import sys
from pathlib import Path

import pytest
from harness import quick, series

from learnable import UserError
from learnable.usercode.loading import load
from learnable.usercode.reloading import code_as_on_disk

PRICES = series()
AT_THE_TOP = "from {helper} import LAG\n\ndef f(bars):\n    return bars['close'].pct_change(LAG)\n"
IN_THE_FUNCTION = "def f(bars):\n    from {helper} import LAG\n    return bars['close'].pct_change(LAG)\n"


@pytest.fixture(autouse=True)
def _own_imports(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def write(path, text):
    """Always at the same time, like two edits within a second, which bytecode cannot tell apart."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, (1e9, 1e9))


def scores(function, **more):
    result = quick(PRICES, features={"f": {"function": function, **more}}, tries=None)
    return result.predictions["score"].tolist()


@pytest.fixture(scope="module")
def expected():
    return {lag: scores(lambda bars, lag=lag: bars["close"].pct_change(lag)) for lag in (2, 7)}


@pytest.mark.parametrize("source", [AT_THE_TOP, IN_THE_FUNCTION], ids=["at the top", "in the function"])
def test_the_helper_of_a_file(expected, source):
    write("mine.py", source.format(helper="my_helper"))
    for lag in (2, 7):
        write("my_helper.py", f"LAG = {lag}\n")
        assert scores("mine.py:f") == expected[lag]


@pytest.mark.parametrize("folder", ["code", "site-packages"])
@pytest.mark.parametrize("imported_before", [False, True])
def test_the_helper_of_a_package(expected, folder, imported_before):
    sys.path.append(os.path.abspath(folder))
    write(f"{folder}/my_package/__init__.py", "")
    write(f"{folder}/my_package/ideas.py", AT_THE_TOP.format(helper="my_helper"))
    write(f"{folder}/my_helper.py", "LAG = 2\n")
    importlib.invalidate_caches()
    module = importlib.import_module("my_package.ideas") if imported_before else None
    assert scores("my_package.ideas:f") == expected[2]
    write(f"{folder}/my_helper.py", "LAG = 7\n")
    assert scores("my_package.ideas:f") == expected[7]
    if module:
        # The notebook's own import is as it was, and so is a function that it passes as an object.
        assert sys.modules["my_package.ideas"] is module
        assert scores(module.f) == expected[2]


def test_helpers_of_one_name_in_two_folders(expected):
    for lag in (2, 7):
        write(f"{lag}/mine.py", AT_THE_TOP.format(helper="my_helper"))
        write(f"{lag}/my_helper.py", f"LAG = {lag}\n")
    assert {lag: scores(f"{lag}/mine.py:f") for lag in (2, 7)} == expected


def test_constants_that_are_read_on_import(expected):
    write("mine.py", AT_THE_TOP.format(helper="my_helper"))
    write("my_helper.py", "from pathlib import Path\nLAG = int(Path('lag.dat').read_text())\n")
    for lag in (2, 7):
        write("lag.dat", str(lag))
        assert scores("mine.py:f", reads=["lag.dat"]) == expected[lag]


def test_an_edited_package_with_compiled_parts_asks_for_a_restart():
    sys.path.append(os.getcwd())
    write("my_package/__init__.py", "f = 1\n")
    importlib.invalidate_caches()
    importlib.import_module("my_package")
    compiled = sys.modules["my_package.fast"] = type(sys)("my_package.fast")
    compiled.__file__ = os.path.abspath(f"my_package/fast{importlib.machinery.EXTENSION_SUFFIXES[0]}")
    with pytest.raises(UserError, match=r"my_package has changed.*Restart Python"), code_as_on_disk():
        load("my_package:f")
