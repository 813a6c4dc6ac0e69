"""A study's download: a dated folder outside results/ that is only ever added to.

snapshots/<study>/<date>[.<n>]/
    manifest.json              format version, date, and an id of this download
    market_caps.csv            ticker, market_cap, if Yahoo gave the labels
    prices/<ticker>.parquet    the ticker's whole history, from one request
    unknown/<ticker>           Yahoo has no such prices, or fails for this ticker alone
    finished                   a download has run to its end
"""

import json
import re
import uuid
from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from learnable.core.errors import UserError, listing
from learnable.core.tickers import normal_ticker

FORMAT = 1
ROOT = Path("snapshots")
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:\.(\d+))?")


def today() -> date:
    """Returns New York's date. Every exchange has closed on all the days before it."""
    return datetime.now(ZoneInfo("America/New_York")).date()


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Writes a file under another name first, so that an interruption leaves no half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    write(draft)
    draft.replace(path)


class Snapshot:
    """The paths within one download's folder, which need not exist yet."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.date = date.fromisoformat(self.folder.name[:10])
        self.manifest = self.folder / "manifest.json"
        self.market_caps = self.folder / "market_caps.csv"
        self.finished = self.folder / "finished"

    @classmethod
    def of_study(cls, study: str, pinned: str | None = None) -> Snapshot:
        """Returns the pinned one, or the newest, or else the one that a download would start today."""
        names = _names(study)
        if pinned and pinned not in names:
            raise UserError(f"{ROOT / study} has no snapshot {pinned}. It has: {listing(names) or 'none'}.")
        newest = names[-1] if names else today().isoformat()
        return cls(ROOT / study / (pinned or newest))

    @classmethod
    def start_new(cls, study: str) -> Snapshot:
        """Returns an empty snapshot, which becomes the newest."""
        stem = today().isoformat()
        last = max((_order(name)[1] for name in _names(study) if name.startswith(stem)), default=0)
        snapshot = cls(ROOT / study / (f"{stem}.{last + 1}" if last else stem))
        snapshot.create()
        return snapshot

    def create(self) -> None:
        """Writes the manifest, unless there is one."""
        if self.identity() is None:
            content = json.dumps({"format": FORMAT, "date": self.date.isoformat(), "id": uuid.uuid4().hex})
            write_whole(self.manifest, lambda path: path.write_text(content))

    def identity(self) -> str | None:
        """Returns what tells this download from another of the same name, or None if it has not begun."""
        if not self.manifest.exists():
            return None
        manifest = json.loads(self.manifest.read_bytes())
        if manifest["format"] > FORMAT:
            raise UserError(
                f"{self.folder} has format {manifest['format']}, from a later release.", "Upgrade learnable."
            )
        return str(manifest["id"])

    def prices_path(self, ticker: str) -> Path:
        return self._path("prices", ticker, ".parquet")

    def unknown_path(self, ticker: str) -> Path:
        return self._path("unknown", ticker)

    def _path(self, kind: str, ticker: str, suffix: str = "") -> Path:
        path = self.folder / kind / f"{_file_name(ticker)}{suffix}"
        return path if path.exists() else self._in_other_spellings.get((kind, ticker), path)

    @cached_property
    def _in_other_spellings(self) -> dict[tuple[str, str], Path]:
        """The files named as an earlier release spelled their tickers, such as BT.A.L for BT-A.L."""
        stored = [("prices", path.stem, path) for path in sorted(self.folder.glob("prices/*.parquet"))]
        # While the download is open, a ticker that was denied under a wrong spelling is worth asking for again.
        if self.finished.exists():
            stored += [("unknown", path.name, path) for path in sorted(self.folder.glob("unknown/*"))]
        return {(kind, normal_ticker(unquote(name))): path for kind, name, path in stored}

    def has_answer(self, ticker: str) -> bool:
        """Returns whether Yahoo has given the ticker's prices, or said that it has none."""
        return self.prices_path(ticker).exists() or self.unknown_path(ticker).exists()


def _file_name(ticker: str) -> str:
    """Returns the ticker as a name that any file system takes, and does not hide."""
    return re.sub(r"^\.", "%2E", quote(ticker, safe=""))


def _order(name: str) -> tuple[str, int]:
    """Returns a snapshot's date, and its number among that day's."""
    day, _, number = name.partition(".")
    return day, int(number or 1)


def _names(study: str) -> list[str]:
    """Returns the names of the study's snapshots, oldest first."""
    folders = (path.parent.name for path in (ROOT / study).glob("*/manifest.json"))
    return sorted(filter(_NAME.fullmatch, folders), key=_order)
