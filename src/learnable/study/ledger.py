"""tries.csv: every try that was ever scored in a project. docs/statistics.md gives the format."""

import csv
import io
import os
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from learnable.core.errors import UserError

FILE = "tries.csv"
FORMAT = 2
# The share of weeks that must move alike for two series to be one: under one name, and under two.
SAME_NAME = 0.75
OTHER_NAME = 0.95
MIN_WEEKS = 20
MOST_TRIES = 10**9


class Try(NamedTuple):
    id: str
    task: str
    series: str
    study: str
    variant: str
    protocol: str
    test_start: str
    test_end: str
    # From this week since 1970, a letter for each week of the test: up, down, or neither.
    first_week: int
    weeks: str
    # Of its errors, as text. Format 1 has none.
    sketches: str = ""

    def shares_its_test_with(self, other: Try) -> bool:
        """Returns whether both asked the same task of the same series, on days that overlap."""
        start = max(self.first_week, other.first_week)
        pairs = list(zip(self.weeks[start - self.first_week :], other.weeks[start - other.first_week :], strict=False))
        if self.task != other.task or not pairs:
            return False
        alike = sum(ours == theirs for ours, theirs in pairs) / len(pairs)
        if self.series == other.series:
            return alike >= SAME_NAME
        return alike >= OTHER_NAME and len(pairs) >= MIN_WEEKS


HEADER = ["format", "scored", *Try._fields]
_ADDED_IN_FORMAT_2 = "sketches"
_OF_FORMAT_1 = [name for name in Try._fields if name != _ADDED_IN_FORMAT_2]

# Takes a study's tries, and returns all that the project has made.
RecordTries = Callable[[list[Try]], list[Try]]


def record_and_count(tries: int | str | Path | None) -> tuple[RecordTries, int]:
    """Returns what the option `tries` of `evaluate` and `audit` asks for: the record, and the tries made elsewhere."""
    if tries is None:
        return list, 0
    if isinstance(tries, str) and re.fullmatch(r"\s*[+-]?[0-9]+\s*", tries):
        tries = int(tries)
    if isinstance(tries, str | os.PathLike) and str(tries):
        return partial(record_tries, Path(tries).expanduser()), 0
    if isinstance(tries, bool) or not isinstance(tries, Real) or not (0 <= tries <= MOST_TRIES and tries % 1 == 0):
        advice = "Give the number of tries that were made elsewhere, the path of the record, or none to keep no record."
        raise UserError(f"it cannot be {tries!r:.40}.", advice, setting="tries")
    return partial(record_tries, Path(FILE)), int(tries)


def read_tries(path: Path) -> list[Try]:
    """Returns the recorded tries. There are none if there is no file."""
    with _reachable(path):
        return _parse(path)[1]


@contextmanager
def _reachable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"the record of tries cannot be kept here ({error.strerror}).", file=str(path)) from None


def _parse(path: Path) -> tuple[csv.DictReader[str], list[Try]]:
    """Returns the file's reader and its tries. A spreadsheet may have given it another separator, or more columns."""
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    mark = max(",;\t", key=text.partition("\n")[0].count)
    rows = csv.DictReader(io.StringIO(text or ",".join(HEADER)), delimiter=mark)
    tries = []
    try:
        if not {"format", "scored", *_OF_FORMAT_1} <= set(rows.fieldnames or []):
            raise KeyError
        for row in rows:
            if any(row.values()):
                if int(row["format"]) > FORMAT:
                    raise UserError(f"{path} has format {row['format']}, from a later release.", "Upgrade learnable.")
                if int(row["format"]) == 1:
                    row[_ADDED_IN_FORMAT_2] = ""
                fields = {name: row[name].removeprefix("'") for name in Try._fields}
                tries.append(Try._make((fields | {"first_week": int(row["first_week"])}).values()))
    except KeyError, ValueError, TypeError, AttributeError, csv.Error:
        raise UserError(
            f"{path}, line {rows.line_num}: this is not learnable's record of tries, or it is damaged. It is left as "
            "it is.",
            "Restore it, or move it away.",
        ) from None
    return rows, tries


def record_tries(path: Path, tries: Iterable[Try]) -> list[Try]:
    """Adds those that are new, and returns all."""
    path = path.resolve()
    with _reachable(path), FileLock(path.with_name(f".{path.name}.lock")):
        rows, held = _parse(path)
        known = {one.id for one in held}
        new = [one for one in _each_once(tries) if one.id not in known]
        if new:
            _replace(path, _with_rows(path.read_bytes() if path.exists() else b"", new, rows))
    return held + new


def _each_once(tries: Iterable[Try]) -> list[Try]:
    return list({one.id: one for one in tries}.values())


def _with_rows(content: bytes, tries: list[Try], like: csv.DictReader[str]) -> bytes:
    """Returns the file's content with a row for each try, in the file's own columns and separator."""
    added = io.StringIO()
    header = list(like.fieldnames or HEADER)
    if _ADDED_IN_FORMAT_2 not in header:
        header.append(_ADDED_IN_FORMAT_2)
        # Only the header grows. The rows of format 1 stay as they are, a cell short.
        new_cell = f"{like.reader.dialect.delimiter}{_ADDED_IN_FORMAT_2}".encode()
        content = re.sub(rb"^[^\r\n]*", lambda line: line[0] + new_cell, content, count=1)
    writer = csv.DictWriter(added, header, dialect=like.reader.dialect, lineterminator="\n")
    if not content.removeprefix(BOM_UTF8):
        content = b""
        writer.writeheader()
    elif not content.endswith(b"\n"):
        content += b"\n"
    for one in tries:
        # An apostrophe keeps a spreadsheet from running a name as a formula.
        cells = {name: re.sub(r"^(?=\s*[=+\-@'])", "'", str(value)) for name, value in one._asdict().items()}
        writer.writerow({"format": FORMAT, "scored": date.today(), **cells, "first_week": one.first_week})
    return content + added.getvalue().encode()


def _replace(path: Path, content: bytes) -> None:
    """Replaces the file whole, so that a kill leaves the old one or the new."""
    with path.with_name(f".{path.name}.draft").open("wb") as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    if path.exists():
        shutil.copymode(path, draft.name)
    os.replace(draft.name, path)


def others_like(own: list[Try], recorded: Iterable[Try]) -> list[Try]:
    """Returns the recorded tries, besides these, that asked about the same series and days."""
    own_ids = {one.id for one in own}
    # Many tries have the very same test, and one of them can stand for all.
    own_tests = {_test_of(one): one for one in own}.values()
    others: dict[tuple[str, str, int, str], list[Try]] = {}
    for one in _each_once(recorded):
        if one.id not in own_ids:
            others.setdefault(_test_of(one), []).append(one)
    sharing = [alike for alike in others.values() if any(map(alike[0].shares_its_test_with, own_tests))]
    # In an order that does not depend on which was scored first.
    return sorted(one for alike in sharing for one in alike)


def _test_of(one: Try) -> tuple[str, str, int, str]:
    return one.task, one.series, one.first_week, one.weeks
