import os
import sys
from pathlib import Path

from learnable.location import WORKFLOW

_CONFIG_FLAGS = ("--configfile", "--configfiles")


def snakemake_arguments(options: list[str]) -> list[str]:
    """The user's options, with this folder's config.yaml under any --configfile, and packaged profiles found."""
    options = [part for option in options for part in (option.split("=", 1) if option[:2] == "--" else [option])]
    arguments = ["--snakefile", str(WORKFLOW / "Snakefile")]
    for previous, option in zip(["", *options], options, strict=False):
        if previous == "--profile" and not Path(option).exists():
            packaged = WORKFLOW / "profiles" / Path(option).name
            option = str(packaged) if packaged.is_dir() else option
        arguments.append(option)
        if option in _CONFIG_FLAGS and Path("config.yaml").exists():
            arguments.append("config.yaml")
    if not any(option.startswith(("-j", "-c", "--jobs", "--cores", "--profile")) for option in options):
        arguments += ["--cores", "all"]
    return arguments


def run(options: list[str]) -> None:
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(options)])
