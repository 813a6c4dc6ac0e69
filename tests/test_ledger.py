"""The file tries.csv."""

import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from learnable import UserError
from learnable.study.ledger import Try, read_tries, record_tries

FILE = Path("tries.csv")
WRITER = """
import os, signal, sys
from pathlib import Path
from learnable.study.ledger import Try, record_tries

def record(name):
    record_tries(Path("tries.csv"), [Try(name, "direction", "A", "s", "v", "holdout", "", "", 1, "ud")])
"""


def one(name, series="ACME"):
    return Try(name, "direction", series, "study", "a / b", "holdout", "2019-01-01", "2019-01-20", 2557, "udn")


def test_the_file_is_plain_text_with_a_format_and_is_only_added_to():
    record_tries(FILE, [one("a"), one("a")])
    first = FILE.read_text()
    FILE.chmod(0o660)
    assert record_tries(FILE, [one("b"), one("a")]) == read_tries(FILE) == [one("a"), one("b")]
    assert FILE.read_text().startswith(first)
    assert pd.read_csv(FILE)["format"].tolist() == [2, 2]
    assert FILE.stat().st_mode & 0o777 == 0o660


def test_two_writers_lose_nothing():
    code = WRITER + "print(flush=True)\ninput()\nfor n in range(40):\n    record(sys.argv[1] + str(n))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert sorted(held.id for held in read_tries(FILE)) == sorted(f"{name}{n}" for name in "ab" for n in range(40))


def test_a_kill_while_writing_leaves_the_old_file_and_no_lock():
    record_tries(FILE, [one("a")])
    before = FILE.read_bytes()
    code = WRITER + "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)\nrecord('lost')"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert FILE.read_bytes() == before
    record_tries(FILE, [one("b")])
    assert read_tries(FILE) == [one("a"), one("b")]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda held: b"player,tries\nLomu,37\n", "not learnable's record"),
        (lambda held: bytes(range(256)), "not learnable's record"),
        (lambda held: held[:-30], "line 2.*damaged"),
        (lambda held: held.replace(b"2557", b"soon"), "line 2.*damaged"),
        (lambda held: held.replace(b"\n2,", b"\n3,"), "format 3.*Upgrade"),
    ],
)
def test_a_foreign_damaged_or_later_file_is_refused_and_untouched(spoil, message):
    record_tries(FILE, [one("a")])
    FILE.write_bytes(spoiled := spoil(FILE.read_bytes()))
    with pytest.raises(UserError, match=message):
        record_tries(FILE, [one("b")])
    assert FILE.read_bytes() == spoiled


def test_a_place_that_cannot_hold_the_file_is_named():
    FILE.mkdir()
    for use in (read_tries, lambda path: record_tries(path, [one("a")])):
        with pytest.raises(UserError, match=r"tries\.csv: the record of tries cannot be kept"):
            use(FILE)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_file_saved_by_a_spreadsheet_keeps_its_tries_and_notes(separator):
    record_tries(FILE, [one("a")])
    table = pd.read_csv(FILE).assign(note="mine; keep, please").iloc[:, ::-1]
    FILE.write_bytes(table.to_csv(sep=separator, index=False, lineterminator="\r\n").rstrip().encode("utf-8-sig"))
    record_tries(FILE, [one("a"), one("b", "A;B,C")])
    assert read_tries(FILE) == [one("a"), one("b", "A;B,C")]
    assert pd.read_csv(FILE, sep=separator)["note"][0] == "mine; keep, please"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_emptied_file_starts_afresh(encoding):
    FILE.write_bytes("".encode(encoding))
    record_tries(FILE, [one("a")])
    assert read_tries(FILE) == [one("a")]


def test_names_like_formulas_stay_text_and_come_back_whole():
    tries = [one(f"t{n}", name) for n, name in enumerate(["=1+1", "@a", "-a", " +a", "'a"])]
    record_tries(FILE, tries)
    assert pd.read_csv(FILE)["series"].tolist() == ["'=1+1", "'@a", "'-a", "' +a", "''a"]
    assert read_tries(FILE) == tries
