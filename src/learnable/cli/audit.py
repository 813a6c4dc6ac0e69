"""`learnable audit`."""

import hashlib
import json
import os
import sys
import tempfile
from argparse import Namespace
from inspect import signature
from pathlib import Path

from learnable.auditing import auditing
from learnable.auditing.options import Options
from learnable.auditing.wording import AuditWording
from learnable.cli.flags import as_flag, column_mapping
from learnable.config.study import Columns, FileSettings, MemberColumns
from learnable.core.errors import Option, UserError, worded_by
from learnable.core.spreadsheet import write_csv
from learnable.report.terminal import printable

FILES = ("scores.csv", "report.html")
# The digests of what audits wrote in a folder, which alone they may replace.
RECORD = ".written.json"
# The tables that have settings of their own, and how the options for those begin.
_TABLES = {"score_settings": "scores", "price_settings": "prices", "member_settings": "members"}
_PREFIXES = {"scores": "", "prices": "prices-", "members": "members-"}


class _Wording(AuditWording):
    def option(self, option: Option, error: UserError) -> str:
        is_of_a_file = option.key in FileSettings.model_fields
        return as_flag(option, _PREFIXES.get(error.setting, "") if is_of_a_file else "")

    def setting(self, error: UserError) -> str:
        setting = super().setting(error)
        table, _, key = setting.partition(".")
        if table in _TABLES:
            return f"--{_PREFIXES[_TABLES[table]]}{key.replace('_', '-')}"
        is_an_option = table in Options.model_fields and table not in _PREFIXES
        return f"--{table.replace('_', '-')}" if is_an_option else setting


def _options(given: Namespace) -> dict[str, object]:
    """Returns the options of `learnable.audit`: as given on the command line, and else at their defaults."""
    options = {name: parameter.default for name, parameter in signature(auditing.audit).parameters.items()}
    options = {name: options[name] for name in Options.model_fields}
    options |= {name: value for name, value in vars(given).items() if name in options and value is not None}
    if given.tries and given.tries.lower() == "none":
        options["tries"] = None
    for key, table in _TABLES.items():
        prefix = _PREFIXES[table]
        settings = {name: getattr(given, prefix.replace("-", "_") + name) for name in FileSettings.model_fields}
        fields = MemberColumns if table == "members" else Columns
        options[key] = settings | {"columns": column_mapping(settings["columns"], f"--{prefix}columns", fields)}
    return options


def audit(given: Namespace) -> None:
    """Prints the verdict, and writes the scores and the page."""
    folder = Path(given.out).expanduser()
    options = _options(given)
    try:
        _require_ours(folder)
        with worded_by(_Wording()):
            result = auditing.audit_with(options)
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
        raise UserError(f"{folder} cannot be written ({error.strerror}).", setting="--out") from None
    print(f"{result!r}\nResults: {printable(', '.join(str(folder / name) for name in FILES))}")
    if given.fail_unless and result.verdict != given.fail_unless:
        sys.exit(f"learnable: the verdict is `{result.verdict}`, not `{given.fail_unless}`.")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _require_ours(folder: Path) -> list[str]:
    """Returns the digests of the files that are there, and refuses any that no audit wrote."""
    record = (folder / RECORD).read_text(errors="replace") if (folder / RECORD).exists() else ""
    paths = [folder / name for name in FILES if os.path.lexists(folder / name)]
    for path in paths:
        if not path.is_file() or _digest(path) not in record:
            raise UserError(
                f"{path} is not as an audit wrote it, and is left as it is.", "Move it, or use another --out."
            )
    return [_digest(path) for path in paths]
