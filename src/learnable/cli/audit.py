import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from learnable.auditing import judge
from learnable.cli.habits import column_mapping, with_options
from learnable.config.study import Habits
from learnable.errors import UserError
from learnable.report.terminal import printable
from learnable.spreadsheet import write_csv

FILES = ("scores.csv", "report.html")
# The digests of what audits wrote in a folder, which alone they may replace.
RECORD = ".written.json"


def audit(scores: str, prices: str, out: str, fail_unless: str | None, **options: Any) -> None:
    folder = Path(out).expanduser()
    for key, prefix in (("score_settings", ""), ("price_settings", "prices_")):
        given = {name: options.pop(prefix + name) for name in Habits.model_fields}
        options[key] = given | {"columns": column_mapping(given["columns"])}
    try:
        _require_ours(folder)
        try:
            result = judge.audit(scores, prices, **{key: value for key, value in options.items() if value is not None})
        except UserError as error:
            raise with_options(error, "prices-" * str(error).startswith("prices:")) from None
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft", dir=folder) as draft:
            write_csv(result.scores, Path(draft, FILES[0]))
            result.report(Path(draft, FILES[1]))
            # The old digests stay until the files are replaced, so a kill between the two loses no ownership.
            digests = _require_ours(folder) + [_digest(Path(draft, name)) for name in FILES]
            Path(draft, RECORD).write_text(json.dumps(digests))
            for name in (RECORD, *FILES):
                os.replace(Path(draft, name), folder / name)
    except OSError as error:
        raise UserError(f"--out: {folder} cannot be written ({error.strerror}).") from None
    print(f"{result!r}\nResults: {printable(', '.join(str(folder / name) for name in FILES))}")
    if fail_unless and result.verdict != fail_unless:
        sys.exit(f"learnable: the verdict is `{result.verdict}`, not `{fail_unless}`.")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _require_ours(folder: Path) -> list[str]:
    """The digests of the files that are there."""
    record = (folder / RECORD).read_text(errors="replace") if (folder / RECORD).exists() else ""
    paths = [folder / name for name in FILES if os.path.lexists(folder / name)]
    for path in paths:
        if not path.is_file() or _digest(path) not in record:
            raise UserError(f"{path} is not as an audit wrote it, and is left as it is. Move it, or use another --out.")
    return [_digest(path) for path in paths]
