"""`learnable init`."""

from pathlib import Path

from learnable.core.errors import UserError, suggest
from learnable.location import PACKAGE
from learnable.tasks.built_in import TASKS

_PUBLISHED = ("charts", "direction")


def init(folder: str, task: str | None) -> None:
    """Writes a config.yaml to start from: of one task, or else of the two published studies."""
    if task and task not in TASKS:
        raise UserError(f"unknown task '{task}'.", suggest(task, TASKS), setting="--task")
    path = Path(folder, "config.yaml")
    if path.exists():
        raise UserError(f"{path} already exists, and is left as it is.")
    studies = [
        (PACKAGE / "tasks" / name / "start.yaml").read_text("utf-8") for name in ([task] if task else _PUBLISHED)
    ]
    names = ", ".join(study.partition(":")[0].strip() for study in studies)
    head = f"# Only what differs from the defaults goes here. Run it with `learnable run -j8`.\nrun: [{names}]\n"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(head + "\nstudies:\n" + "\n".join(studies), "utf-8")
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}. Edit it, then run `learnable run -j8` in that folder.")
