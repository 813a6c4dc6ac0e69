import base64
import json
import re
import shutil
import zipfile

import pandas as pd
import pytest
from harness import Project, only, series, study
from playwright.sync_api import sync_playwright

from learnable.core.spreadsheet import write_csv

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
ODD_TICKERS = ["<img src=x onerror=alert(1)>", "=1+1", "$\\frac$ ../up"]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("both")).with_data()
    bars = [series(seed=seed).assign(ticker=ticker) for seed, ticker in enumerate(ODD_TICKERS)]
    pd.concat(bars).to_csv(project.folder / "odd.csv", index=False)
    charts = {"protocols": ["random", "unseen"], "sweep": {"encodings": ["complex"], "terms": [5]}}
    project.edit(study("market_cap", **charts), study("direction", prices="odd.csv"), {"plots": {"formats": ["pdf"]}})
    project.run()
    return project


@pytest.fixture
def visit():
    """Opens a project's page, and afterwards checks that it asked for nothing and raised nothing."""
    trouble = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])

        def open_page(project, width=1280):
            address = (project.results / "report.html").as_uri()
            page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", trouble.append)
            page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
            page.on("request", lambda r: r.url == address or r.url.startswith("data:") or trouble.append(r.url))
            page.goto(address)
            return page

        yield open_page
        browser.close()
    assert trouble == []


@needs_browser
def test_the_page_sorts_and_unfolds(both, visit):
    page = visit(both)
    table = page.locator("#study-1 > .scroll table")
    expected = sorted(both.table("market_cap/scores.csv")["balanced_accuracy"])
    for order in (expected, expected[::-1]):
        table.get_by_role("button", name="balanced accuracy").click()
        assert [cell.split("%")[0] for cell in table.locator("td:nth-child(4)").all_inner_texts()] == [
            f"{100 * value:.1f}" for value in order
        ]
    config = page.locator("details", has_text="Resolved config")
    assert not config.locator("pre").is_visible()
    config.locator("summary").click()
    assert "odd.csv" in config.locator("pre").inner_text()


@needs_browser
def test_odd_names_stay_text_and_a_phone_needs_no_sideways_scroll(both, visit):
    page = visit(both, width=375)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert all(ticker in page.inner_text("body") for ticker in ODD_TICKERS)
    assert page.locator("img:not([src^='data:image/png'])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.slow
@needs_browser
@pytest.mark.parametrize(("name", "changes"), [("market_cap", {"baselines": []}), ("direction", {})])
def test_one_study_with_one_variant_and_no_sweep(tmp_path, visit, name, changes):
    project = Project(tmp_path).with_data().edit(only(name, **changes))
    project.run()
    page = visit(project)
    (row,) = project.table(f"{name}/scores.csv").itertuples()
    card = page.inner_text(".card")
    for text in (row.verdict, f"{row.balanced_accuracy:.1%}", f"{row.balanced_accuracy_low:.1%}"):
        assert text in card
    assert page.locator(".card").count() == 1
    assert not re.search(r"\bnan\b|\bNone\b|number of terms|term sweep|SIMULATED", page.inner_text("body"))


def test_every_figure_is_on_the_page_and_is_a_file(both):
    html = (both.results / "report.html").read_text()
    for name in ("market_cap", "direction"):
        plots = both.results / name / "plots"
        entries = json.loads((plots / "figures.json").read_text())
        assert {entry["name"] for entry in entries} == {path.stem for path in plots.glob("*.pdf")}
        for entry in entries:
            assert re.fullmatch(r"[\w-]+", entry["name"])
            assert base64.b64encode((plots / f"{entry['name']}.png").read_bytes()).decode() in html


def test_a_spreadsheet_takes_no_cell_for_a_formula(both, tmp_path):
    assert "'=1+1" in set(both.table("direction/scores.csv")["ticker"])
    write_csv(pd.DataFrame({"name": ["@a", "-a", "+a", " =a", "a-b", None], "value": -1.5}), tmp_path / "t.csv")
    cells = (tmp_path / "t.csv").read_text().replace(",-1.5", "").splitlines()
    assert cells == ["name,value", "'@a", "'-a", "'+a", "' =a", "a-b", ""]


@pytest.mark.slow
def test_snakemakes_own_report_has_captions_and_categories(both):
    both.run("--report", "own.zip")
    with zipfile.ZipFile(both.folder / "own.zip") as archive:
        html = archive.read("own/report.html").decode()
    for text in ("The score in each test period", "Overview", "Figures", "market_cap", "roc_curves"):
        assert text in html
