"""Where the Snakefile is. A wheel carries it inside the package; a checkout has it at the top level."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[1]
TEMPLATES = _PACKAGE / "report" / "templates"
