"""What a reader meets first, in the page, the terminal, a notebook and `help`."""

import html
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import learnable
from learnable.core import progress

COLUMNS = 25


@pytest.fixture(scope="module")
def market():
    rng = np.random.default_rng(0)
    closes = pd.Series(100 * np.exp(rng.normal(0, 0.01, 600).cumsum()), pd.bdate_range("2020", periods=600))
    scores = pd.DataFrame(rng.normal(size=(600, COLUMNS)), closes.index).add_prefix("idea")
    return scores, closes.to_frame("close")


@pytest.fixture(scope="module")
def audited(market):
    return learnable.audit(*market)


@pytest.fixture(scope="module")
def page(audited, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    audited.report(path)
    return path.read_text()


def words(markup):
    return " ".join(html.unescape(re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", markup, flags=re.S)).split())


def test_each_opens_on_the_verdict_the_answer_and_the_checks(audited, page):
    opening = ["not shown", "is not shown to be learnable.", *(check.figure for check in audited.checks)]
    for text in (words(page), words(audited._repr_html_()), " ".join(str(audited).split())):
        places = [text.lower().index(part.lower()) for part in [*opening, "Long or flat"]]
        assert places == sorted(places)
        assert text.count(audited.checks[-1].reason) == 1


def test_the_main_figure_and_the_equity_curve_come_before_the_detail(audited, page):
    places = [
        page.index(part) for part in ("The return beats luck", "The scores.", "Equity and drawdown.", "in detail")
    ]
    assert places == sorted(places)
    assert re.findall('<img [^>]*alt="(.*?)"', audited._repr_html_()) == ["The scores", "Equity and drawdown"]


def test_the_best_ten_are_shown_and_the_rest_are_in_a_table(audited, page):
    tables = re.findall("<table.*?</table>", page.partition("<h3>Results</h3>")[2], re.S)
    best, others = (set(re.findall(r"idea\d+", table)) for table in tables[:2])
    assert best == set(audited.scores.nsmallest(10, "alpha_gross_p_value")["features"])
    assert others == set(audited.scores["features"]) - best
    assert set(re.findall(r"^idea\d+", str(audited), re.M)) == best


def test_what_a_leak_would_have_earned_is_no_finding(market):
    _, prices = market
    result = learnable.audit(prices["close"].pct_change().shift(-1).rename("leak") + market[0]["idea0"] / 200, prices)
    assert result.verdict == "suspect"
    assert "Long or flat" not in result.findings
    assert "only try" not in result.findings


@pytest.mark.parametrize(("function", "parameter"), [("evaluate", "features"), ("audit", "horizon")])
def test_help_shows_the_parameters(function, parameter):
    assert parameter in inspect.signature(getattr(learnable, function)).parameters


def test_only_long_work_shows_progress(market, monkeypatch, capsys):
    learnable.audit(*market)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "_SECONDS_IN_A_LOG", 0)
    learnable.audit(*market)
    assert "Making the tables" in capsys.readouterr().err
    learnable.evaluate("sample", selectors=["all"], models=["logistic"], tries=None)
    assert "Fitting" in capsys.readouterr().err
