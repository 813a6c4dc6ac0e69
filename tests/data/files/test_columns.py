"""A column that could change the result is read by its values, or asked about. Any other is named."""

import numpy as np
import pandas as pd
import pytest
from harness import SHARED, needs_shared, quick, series

from learnable.core.errors import UserError
from learnable.data.files.dated import is_dated_table, read_dated_table
from learnable.data.files.labels import read_label_files
from learnable.data.files.prices import read_price_files


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "x.csv").write_text("\n".join(lines), encoding="utf-8")
        return str(tmp_path / "x.csv")

    return save


def rows(loaded, *columns):
    return (loaded.frame[list(columns)] if columns else loaded.frame).to_csv(index=False, header=False).split()


QUARTERS = ["2020-03-31,2020-04-28,1", "2020-06-30,2020-08-04,2", "2020-09-30,2020-11-03,3"]


@pytest.mark.parametrize(
    "header", ["date,release_date", "datadate,rdq", "period_end,date", "x,published", "as_of,date"]
)
def test_a_report_counts_from_the_day_that_it_came_out(saved, header):
    table = read_dated_table(saved(f"{header},eps", *QUARTERS))
    assert rows(table) == ["2020-04-28,1.0", "2020-08-04,2.0", "2020-11-03,3.0"]
    assert f"known is '{header.split(',')[1]}'" in table.notes[0].check


@pytest.mark.parametrize("unit", ["serial", "s"])
def test_a_second_date_may_be_written_as_a_number(saved, unit):
    days = pd.date_range("2020-01-06", periods=30, freq="7D")
    later = days + pd.Timedelta(days=7)
    numbers = (later - pd.Timestamp("1899-12-30")).days if unit == "serial" else later.as_unit("s").astype("int64")
    table = pd.DataFrame({"date": days, "published_at": numbers, "x": 40_000 + np.arange(30) % 7})
    assert read_dated_table(table).frame["date"].tolist() == later.tolist()
    with pytest.raises(UserError, match="'date', 'z' all hold dates"):
        read_dated_table(table.rename(columns={"published_at": "z"}))


def test_a_unix_time_outranks_columns_of_year_month_and_weekday(saved):
    assert rows(read_price_files(saved("timestamp,close,year,month,day", "1577836800,5,2020,1,3")), "date") == [
        "2020-01-01"
    ]


def test_a_file_for_each_ticker_is_named_by_it(tmp_path):
    for name in ("AA", "BB"):
        (tmp_path / f"{name}.csv").write_text("date,x\n2020-01-13,1\n")
    assert rows(read_dated_table(tmp_path, tickers=["AA", "BB"]), "ticker") == ["AA", "BB"]


def test_of_two_periods_that_come_out_together_the_newer_stands(saved):
    table = read_dated_table(
        saved("period,filed,eps", "2020-06-30,2020-11-03,2", *QUARTERS[::2], "2021-01-01,2021-02-02,4")
    )
    assert rows(table)[1] == "2020-11-03,3.0"


@pytest.mark.parametrize("header", ["date,expiry", "date,x", "a,b"])
def test_a_later_date_of_unknown_meaning_is_asked_about(saved, header):
    path = saved(f"{header},eps", *QUARTERS)
    with pytest.raises(UserError, match="all hold dates"):
        read_dated_table(path)
    assert is_dated_table(path)


def test_a_year_for_each_ticker_is_no_dated_table(saved):
    assert not is_dated_table(saved("ticker,founding_year,staff", "A,1902,5", "B,1999,7"))
    assert is_dated_table(saved("ticker,year,staff", "A,2019,5", "A,2020,7"))


def test_a_date_that_only_repeats_another_is_named(saved):
    lines = [f"2020-0{n}-15,2020-0{n},2020-0{n}-15 16:00,2024-01-01,{n}" for n in (1, 2, 3)]
    table = read_dated_table(saved("date,month,stamp,downloaded,x", *lines))
    assert rows(table)[0] == "2020-01-15,1.0"
    assert [note.column for note in table.notes] == ["month", "stamp", "downloaded"]


@pytest.mark.parametrize(
    ("header", "cell", "day"),
    [
        ("yyyymm", "202002", "2020-02-29"),
        ("when", "Feb 2020", "2020-02-29"),
        ("when", "2020M02", "2020-02-29"),
        ("when", "2020Q1", "2020-03-31"),
        ("year,quarter", "2020,Q2", "2020-06-30"),
        ("year", "2020", "2020-12-31"),
        ("year,month", "2020,2", "2020-02-29"),
    ],
)
def test_a_period_stands_for_its_last_day(saved, header, cell, day):
    assert rows(read_dated_table(saved(f"{header},x", f"{cell},1.5"))) == [f"{day},1.5"]


def test_only_the_first_of_frenchs_tables_is_read(saved):
    months = [",Mkt-RF,RF", "196307,  -0.39,  0.27", "196308,  -99.99,  0.25"]
    years = ["", " Annual Factors: January-December ", ",Mkt-RF,RF", "  1964,  12.59,  3.54", "", "Copyright 2000"]
    table = read_dated_table(saved("Made up, like French's.", "Missing data are -99.99.", "", *months, *years))
    assert rows(table) == ["1963-07-31,-0.39,0.27", "1963-08-31,,0.25"]
    assert "yearly" in table.notes[0].check


@needs_shared
@pytest.mark.parametrize(
    ("name", "first", "months"),
    [("F-F_Momentum_Factor", "1927-01-31,0.57", 1187), ("F-F_Research_Data_5_Factors_2x3", "1963-07-31,-0.39", 749)],
)
def test_frenchs_monthly_files(name, first, months):
    lines = rows(read_dated_table(SHARED / "history" / f"{name}.csv"))
    assert (lines[0].startswith(first), lines[-1][:10], len(lines)) == (True, "2025-11-30", months)


def test_percentages_calls_and_categories_are_numbers(saved):
    table = read_dated_table(
        saved("date;p;call;note", "13.01.2020;1,5 %;Long;a", "14.01.2020;-2%;short;b", "15.01.2020;;;")
    )
    assert rows(table) == ["2020-01-13,0.015,1.0", "2020-01-14,-0.02,-1.0", "2020-01-15,,"]
    assert [note.column for note in table.notes] == ["note"]
    values = pd.Series([5, 1, 3], pd.date_range("2020-01-13", periods=3))
    kinds = {"bins": None, "names": ["low", "mid", "top"], "numbers": [0, 1, 2]}
    frame = read_dated_table(pd.DataFrame({name: pd.qcut(values, 3, labels) for name, labels in kinds.items()})).frame
    assert frame[list(kinds)].to_numpy().T.tolist() == [[2, 0, 1]] * 3


def test_the_tickers_are_the_column_that_holds_those_of_the_prices(saved):
    path = saved("date,PERMNO,Firma,x", "2020-01-13,10001,AA,1.5", "2020-01-14,10002,BB,2.5")
    assert rows(read_dated_table(path, tickers=["AA", "BB"])) == ["2020-01-13,AA,1.5", "2020-01-14,BB,2.5"]
    assert rows(read_dated_table(path, tickers=["010001", "010002"]), "ticker") == ["010001", "010002"]


def test_a_column_with_no_header_is_named_by_its_place(saved):
    for reader in (read_dated_table, read_price_files):
        (note,) = reader(saved("date,adj_close,", "2020-01-13,1.5,7", "2020-01-14,2.5,8")).notes
        assert note.column == "number 3, with no header"


def test_prices_under_an_unknown_identifier_are_told_apart(saved):
    lines = [f"2020-01-{day},{name},{day}.5,{day}{n}" for day in (13, 14, 15) for n, name in enumerate(["AA", "BB"])]
    assert rows(read_price_files(saved("date,Papier,close,trades", *lines)), "ticker") == ["AA", "BB"] * 3


def test_a_reused_ticker_is_two_stocks_by_permno_and_a_question_by_another_identifier(saved):
    lines = ["1,20200113,OLD,5", "1,20200114,NEW,6", "2,20200115,OLD,70"]
    assert rows(read_price_files(saved("permno,date,ticker,prc", *lines)), "ticker") == ["1", "1", "2"]
    with pytest.raises(UserError, match="OLD has more than one 'permaticker'"):
        read_price_files(saved("permaticker,date,ticker,close", *lines))


@pytest.mark.parametrize(("price", "lost"), [("0", -0.4), ("", -1), ("3.6", -0.4)])
def test_crsps_flagged_row_is_the_delisting_return(saved, price, lost):
    lines = ["7,X,2020-01-13,N,5,0.01", "7,X,2020-01-14,N,6,0.2", f"7,,2020-01-15,Y,{price},{lost}"]
    prices = read_price_files(saved("permno,ticker,dlycaldt,dlydelflg,dlyprc,dlyret", *lines)).frame
    np.testing.assert_allclose(prices[["adj_close", "delisting_return"]], [[5, np.nan], [6, lost]])


@pytest.mark.parametrize("last", ["2020-01-15 14:02:11", "2020-01-16 14:02:11"])
@pytest.mark.parametrize("reader", [read_price_files, read_dated_table])
def test_a_live_quote_is_left_out_and_noted(saved, reader, last):
    table = reader(saved("date,close", f"{last},9", *(f"2020-01-{day} 00:00:00,{day}" for day in (15, 14, 13))))
    assert sorted(table.frame["close"]) == [13, 14, 15]
    assert "live quote" in table.notes[0].check


def test_a_volume_is_not_offered_as_the_close(saved):
    lines = [f"2020-01-{day},{9000 * day},{day}.2,{day}.9,{day}.0,{day}.5" for day in (13, 14, 15)]
    with pytest.raises(UserError, match=r'`columns: {close: "e e"}`\. The close could also be .b b.\.$'):
        read_price_files(saved("date,a a,b b,c c,d d,e e", *lines))


def test_labels_by_year_or_by_two_dates_count_once_they_are_known(saved):
    assert rows(read_label_files(saved("fyear,ticker,cap", "2019,A,1", "2020,A,2")), "date") == [
        "2019-12-31",
        "2020-12-31",
    ]
    path = saved("datadate,filed,cap,ticker", *(f"{line},A" for line in QUARTERS))
    assert rows(read_label_files(path), "date")[0] == "2020-04-28"


def test_the_findings_name_every_column_that_is_not_understood():
    prices = series().assign(venue="NYSE", trades=np.arange(500))
    news = pd.DataFrame({"date": prices["date"], "stories": np.arange(500) % 7, "desk": "metals"})
    findings = quick(prices, extra={"news": news}, features=[], signals=["news_stories"]).findings
    assert "In prices, not read: `venue`; no built-in feature or label uses: `trades`." in findings
    assert "In extra.news, not read: `desk`." in findings
