import numpy as np
import pandas as pd
import pytest
from harness import Project, series


@pytest.fixture
def project(tmp_path):
    prices = series(300)
    prices.to_csv(tmp_path / "prices.csv", index=False)
    scores = {"date": prices["date"], "=<b>mine</b>": np.random.default_rng(0).random(300)}
    pd.DataFrame(scores).to_csv(tmp_path / "scores.csv", index=False)
    return Project(tmp_path)


def test_it_writes_its_two_files_and_replaces_only_its_own(project):
    command, folder = ("audit", "scores.csv", "--prices", "prices.csv"), project.folder
    done = project.learnable(*command)
    assert (done.returncode, done.stderr) == (0, "")
    assert "NOT SHOWN" in done.stdout
    assert pd.read_csv(folder / "audit/scores.csv")["features"].item() == "'=<b>mine</b>"
    page = (folder / "audit/report.html").read_text()
    assert "&lt;b&gt;mine" in page
    assert "<b>mine" not in page
    assert pd.read_csv(folder / "tries.csv")["study"].tolist() == ["audit"]

    gated = project.learnable(*command, "--tries", "9", "--fail-unless", "learnable")
    assert gated.returncode == 1
    assert pd.read_csv(folder / "audit/scores.csv")["tries"].item() == 10

    before = (folder / "scores.csv").read_bytes()
    refused = project.learnable(*command, "--out", ".")
    assert "scores.csv is not as an audit wrote it" in refused.stderr
    assert (folder / "scores.csv").read_bytes() == before


def test_advice_names_the_option_for_the_file_at_fault(project):
    (project.folder / "scores.csv").write_text("date,score\n01/02/2019,1\n01/03/2019,2\n02/03/2019,3\n")
    refused = project.learnable("audit", "scores.csv", "--prices", "prices.csv")
    assert "`--date-order " in refused.stderr
    assert "Traceback" not in refused.stderr
