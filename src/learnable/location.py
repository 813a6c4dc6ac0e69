"""Where the Snakefile is. A wheel carries it inside the package; a checkout has it at the top level."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow" / "Snakefile").exists() else PACKAGE.parents[1]
TEMPLATES = PACKAGE / "report" / "templates"


def is_library_folder(folder: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(folder).parts)
