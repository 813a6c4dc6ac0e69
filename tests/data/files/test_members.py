"""However a table of members is headed or laid out, it gives the same spells, or a question."""

import pandas as pd
import pytest
from harness import SHARED, needs_shared

from learnable.core.errors import UserError
from learnable.data.files.members import read_members

# A leaves after a year, as D joins. B and C stay.
SPELLS = ["A,2019-01-01,2020-01-01", "B,2019-01-01,", "C,2019-01-01,", "D,2020-01-01,"]
LISTS = {"2019-01-01": "ABC", "2020-01-01": "BCD"}
CHANGES = [("2019-01-01", "A", 1), ("2019-01-01", "B", 1), ("2019-01-01", "C", 1), ("2020-01-01", "D", 1)]
CHANGES += [("2020-01-01", "A", 0)]


def spells(tmp_path, text, notes=None, **settings):
    (tmp_path / "members.csv").write_text(text, encoding="utf-8")
    table = read_members(tmp_path / "members.csv", tickers=list("ABCD"), notes=notes, **settings)
    return table.to_csv(index=False, header=False).split()


def as_spells(header, row="{0},{1},{2}"):
    return "\n".join([header, *(row.format(*spell.split(",")) for spell in SPELLS)])


def as_flags(header, yes, no):
    rows = [f"{day},{name},{yes if name in held else no}" for day, held in LISTS.items() for name in "ABCD"]
    return "\n".join([header, *rows])


def as_changes(header, added, removed):
    return "\n".join([header, *(f"{day},{name},{added if is_in else removed}" for day, name, is_in in CHANGES)])


def as_lists(header, spelling):
    return "\n".join([header, *(f"{pd.Timestamp(day):{spelling}},{name}" for day in LISTS for name in LISTS[day])])


@pytest.mark.parametrize(
    "text",
    [
        as_spells("symbol,valid_from,valid_to"),
        as_spells("Code,Aufnahme,Streichung"),
        as_spells("Code,d2,d1", "{0},{2},{1}"),
        as_spells("ticker,opt-in,opt-out"),
        as_spells("ticker,start,bis"),
        as_spells("ticker,seit,end"),
        as_spells("ticker,effective_from,effective_thru"),
        as_spells("Papier,von,bis"),
        as_spells("ticker,announced,effective,removed", "{0},2018-12-12,{1},{2}"),
        as_spells("ticker,start,end,Founded,last_updated", "{0},{1},{2},1902,2021-05-05"),
        "ticker,start,end,is_current\nA,2019-01-01,2020-01-01,0\nB,2019-01-01,,1\nC,2019-01-01,,1\nD,2020-01-01,,1\n",
        "ticker,x,y\nA,43466,43831\nB,43466,\nC,43466,\nD,43831,\n",
        "ticker,x,y\nA,20190101,20200101\nB,20190101,99991231\nC,20190101,99991231\nD,20200101,99991231\n",
        "ticker,first_year,out_year\nA,2019,2020\nB,2019,\nC,2019,\nD,2020,\n",
        "ticker,from,to\nA,2019,2019\nB,2019,\nC,2019,\nD,2020,\n",
        "A,2019-01-01,2020-01-01\nB,2019-01-01,\nC,2019-01-01,\nD,2020-01-01,\n",
        "B,2019-01-01,\nA,2019-01-01,2020-01-01\nC,2019-01-01,\nD,2020-01-01,\n",
        as_lists("Jahr,Aktie", "%Y"),
        as_lists("vintage,ticker", "%Y"),
        as_lists("month,ticker", "%Y-%m"),
        as_lists("ym,ticker", "%Y%m"),
        as_lists("rebalance,ticker", "%b %Y"),
        as_lists("year,month,ticker", "%Y,%m"),
        as_lists("effective_date,ticker", "%F"),
        as_lists("from,ticker", "%F"),
        as_lists("as_of_month,ticker", "%b-%y"),
        as_lists("year,quarter,ticker", "%Y,1"),
        as_flags("date,ticker,in_index", "WAHR", "FALSCH"),
        as_changes("Date,Ticker,Change", "Joiner", "Leaver"),
        'Date,In,Out\n2019-01-01,"A,B,C",\n2020-01-01,D,A\n',
        "ticker,name,2019,2020\nA,a,0.5,0\nB,b,0.2,0.2\nC,c,0.3,0.3\nD,d,,0.5\n",
        "2019-01-01,2020-01-01\nA,B\nB,C\nC,D\n",
        as_flags("date,ticker,is_member", "TRUE", "FALSE"),
        as_flags("date,ticker,member", "Y", "N"),
        as_flags("date,ticker,sp500", "1.0", ""),
        as_flags("date,ticker,active", 1, 0),
        as_flags("date,ticker,x", "in", "out"),
        as_flags("date,ticker,Weight (%)", "33.3%", "0.0%"),
        as_flags("Stichtag,ticker,Gewichtung", 0.33, 0),
        as_changes("date,ticker,what", "Addition", "Deletion"),
        as_changes("effective,symbol,x", "ADDED", "DROPPED"),
        as_changes("date,ticker,x", "+", "-"),
        as_changes("date,ticker,x", 1, -1),
        as_changes("date,ticker,in_index", 1, 0),
        'date,added,removed\n2019-01-01,"A,B,C",\n2020-01-01,D,A\n',
        "Date,Added Ticker,Added Security,Removed Ticker\n"
        + "".join(f"2019-01-01,{name},Firm {name},\n" for name in "ABC")
        + "2020-01-01,D,Firm D,A\n",
        "date,A,B,C,D\n2019-01-01,1,1,1,0\n2020-01-01,0,1,1,1\n",
        "date,A,B,C,D\n2019-01-01,0.5,0.2,0.3,\n2020-01-01,,0.2,0.3,0.5\n",
        "ticker,2019,2020\nA,1,0\nB,1,1\nC,1,1\nD,0,1\n",
        "ticker,2019-01-01,2020-01-01\nA,x,\nB,x,x\nC,x,x\nD,,x\n",
        "date,ticker\n2019-01-01,A\n,B\n,C\n2020-01-01,B\n,C\n,D\n",
    ],
)
def test_every_layout_gives_the_same_spells(tmp_path, text):
    assert spells(tmp_path, text) == SPELLS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ticker,when\nA,2019-01-01\nB,2019-06-01\n", "'when' holds dates"),
        ("ticker,x\nA,2015\nB,2019\n", "'x' holds dates"),
        ("date,ticker\n" + "".join(f"2019-0{n + 1}-01,{name}\n" for n, name in enumerate("ABCDEFGA")), "holds dates"),
        ("ticker,x,y\nA,2019-01-01,2019-01-08\nB,2019-06-01,2019-06-05\n", "'x', 'y' hold dates"),
        (as_flags("date,ticker,z", 1, 0), "'z' holds 1, 0, and may say who is a member"),
        (as_flags("date,ticker,removed_flag", 0, 1), "may say who is a member"),
        (as_flags("date,ticker,z", 0.33, 0), "may say who is a member"),
        (as_flags("date,ticker,z", "ja", "nein"), "may say who is a member"),
        (as_flags("date,ticker,weight", 0.33, 0) + "\n2020-01-01,E,about 1", "'about 1' in the column 'weight'"),
        (as_changes("date,ticker,z", "add", "remove") + "\n2020-01-01,B,rename\n2020-01-01,C,merge", "may say who"),
        (as_changes("date,ticker,change", "Into the index", "Out of it"), "may say who"),
        (as_flags("date,ticker,shares", 50, 0), "may say who"),
        (as_lists("report_year,ticker", "%Y"), "'report_year' holds dates"),
        ("ticker,index\nA,SP500\nB,SP400\n", "may say who"),
        ("ticker,years\nA,2010-2015\nB,2012-2019\n", "may say when"),
        ("ticker,start_year,start_month\nA,2019,12\nB,2020,3\n", "'start_month' may say when"),
        ("ticker,active\nA,0\nB,1\n", "may say who is a member"),
        ("date,ticker,action\n2019-01-01,A,add\n2019-01-01,B,remove\n2020-01-01,C,remove\n", "never added"),
        ("ticker,action\nA,add\nB,remove\n", "lists changes"),
    ],
)
def test_what_the_values_cannot_settle_is_asked(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        spells(tmp_path, text)


def test_a_ticker_that_comes_back_has_two_spells(tmp_path):
    text = as_changes("date,ticker,event", "add", "remove") + "\n2021-01-01,A,add\n2021-01-01,E,remove"
    assert spells(tmp_path, text) == [SPELLS[0], "A,2021-01-01,", *SPELLS[1:], "E,,2021-01-01"]


@pytest.mark.parametrize("spelling", ["sp500_%Y", "%F", "list %Y%m%d final"])
def test_a_folder_of_lists_is_dated_by_its_names(tmp_path, spelling):
    for day, tickers in LISTS.items():
        (tmp_path / f"{pd.Timestamp(day):{spelling}}.csv").write_text("\n".join(["Symbol", *tickers]))
    assert read_members(tmp_path).to_csv(index=False, header=False).split() == SPELLS


def test_a_funds_smallest_holdings_stay_members(tmp_path):
    text = "Ticker,Asset Class,Weight (%),Last Sale\nA,Equity,99.99,n/a\nB,Equity,0.00,5\n"
    assert spells(tmp_path, text) == ["A,,", "B,,"]


def test_what_was_settled_or_left_out_is_noted(tmp_path):
    notes = []
    text = "Symbol,Sector,Date added,Founded\nA,Energy,2019-01-01,1902\nB,Retail,2020-01-01,2013 (1888)\n"
    assert spells(tmp_path, text, notes) == ["A,2019-01-01,", "B,2020-01-01,"]
    assert [note.column for note in notes] == ["Sector", "Founded"]
    spells(tmp_path, as_spells("Code,Aufnahme,Streichung"), notes := [])
    assert [note.check for note in notes] == [
        "'Aufnahme' is the start of each row",
        "'Streichung' is the end of each row",
    ]


@needs_shared
@pytest.mark.parametrize("names", [("effective_date", "end_date"), ("a", "b"), ("start_date", "date_deleted")])
def test_the_sp500_under_other_headers(names):
    path = SHARED / "sp500/members.csv"
    renamed = pd.read_csv(path, keep_default_na=False).set_axis(["ticker", *names], axis=1)
    pd.testing.assert_frame_equal(read_members(renamed), read_members(path))
