"""The small inputs beside the real data, each with its right result."""

import shutil

import pandas as pd
import pytest
from harness import SHARED, Project, needs_shared

from learnable import UserError, audit
from learnable.data.files.prices import read_price_files

pytestmark = needs_shared
CASES = SHARED / "cases"


def audited(case, **options):
    return audit(CASES / case / "scores.csv", CASES / case / "prices.csv", **options)


def read(case):
    prices, notes = read_price_files(CASES / case / "prices.csv")
    return prices.astype({"ticker": str}).set_index(["ticker", "date"]).sort_index(), notes


@pytest.mark.parametrize("name", ["changes", "date_deleted", "effective_date", "flags", "years"])
def test_members(name):
    right, other = (audited("members", members=CASES / f"members/{file}.csv").samples for file in ("right", name))
    assert len(right) == 3576
    pd.testing.assert_frame_equal(other, right)


@pytest.mark.parametrize(
    ("case", "rank_ic", "digits"),
    [
        ("percent_scores", 0.12, 2),
        ("two_dates", 0.12, 2),
        ("label_tells_horizon", 0.042, 3),
        ("leading_zeros", 0.078, 3),
    ],
)
def test_rank_ics(case, rank_ic, digits):
    assert round(audited(case).scores["rank_ic"].iloc[0], digits) == rank_ic


@pytest.mark.parametrize(
    ("case", "judged", "words"),
    [
        ("nixtla_cutoff", {"naive"}, "copy of the last price"),
        ("alphalens_factor_data", {"factor"}, "5d is the 5-day return"),
        ("residual_headline", {"predicted"}, "difference is the difference of actual and predicted"),
        ("no_way_to_pick_a_column", {"score"}, "entry_price is the price"),
        ("text_column_unreported", {"predicted", "signal"}, "2 tries"),
        ("ticker_headers", {"rank"}, "12 tickers"),
        ("crash_is_no_split", {"predicted"}, "Enough data: 198 test dates"),
    ],
)
def test_the_right_column_is_judged(case, judged, words):
    result = audited(case)
    assert (result.verdict, set(result.scores["features"])) == ("not shown", judged)
    assert words in result.findings


def test_forecast_runs_past_prices():
    with pytest.raises(UserError, match="after the last price"):
        audited("forecast_runs_past_prices")


def test_vendors_prices():
    assert read("crsp_ciz")[0].loc["10000", "delisting_return"].dropna().tolist() == [-0.9]
    assert read("crsp_permno")[0].groupby("ticker").size().to_dict() == {"10000": 150, "10001": 300, "10002": 300}
    assert read("jpx_adjustment_factor")[0].loc["1301", "adj_close"].pct_change().abs().max() < 0.1
    assert read("korean_headers")[0]["close"].iloc[0] == 41_500
    assert read("refinitiv_two_level")[0].groupby("ticker")["close"].first().tolist() == [41.5, 41.5]
    prices, (note, *_) = read("live_last_row")
    assert (prices["close"].iloc[-1], note.check) == (340, "live quote after the last full day")


def test_price_limits():
    assert audited("price_limits").verdict == "label only"


def test_fred_mixed(tmp_path):
    for file in (CASES / "fred_mixed").iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    done = Project(tmp_path).learnable("run", "-j2")
    assert done.returncode
    assert "extra.fred.lag: every new value of macro" in done.stderr
