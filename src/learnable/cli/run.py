"""`learnable run`: Snakemake, with our Snakefile and our profile."""

import gc
import os
import runpy
import sys
from pathlib import Path

from platformdirs import PlatformDirs

from learnable.location import WORKFLOW
from learnable.workflow import warm

_CONFIG_FLAGS = ("--configfile", "--configfiles")
_CORES_FLAGS = ("-j", "-c", "--jobs", "--cores")


def run(options: list[str]) -> None:
    """Runs the workflow in this folder, as `python -m snakemake` would."""
    # It imports the libraries while Snakemake starts.
    warm.start()
    # Importing makes no garbage, and looking for some takes a fifth of Snakemake's start.
    gc.set_threshold(50_000)
    # A config can name a module of this folder.
    sys.path.append(os.getcwd())
    sys.argv = ["snakemake", *snakemake_arguments(options)]
    runpy.run_module("snakemake", run_name="__main__")


def snakemake_arguments(options: list[str]) -> list[str]:
    """Returns the user's options, with the folder's config.yaml under any --configfile and our profile under theirs."""
    options = _split_at_equals(options)
    if "--profile" not in options and os.getenv("SNAKEMAKE_PROFILE"):
        options = ["--profile", os.environ["SNAKEMAKE_PROFILE"], *options]
    profiles, others = _take_profiles(options)

    arguments = ["--snakefile", str(WORKFLOW / "Snakefile")]
    for profile in [str(WORKFLOW / "profiles" / "default"), *profiles]:
        arguments += ["--profile", profile]
    for option in others:
        arguments.append(option)
        if option in _CONFIG_FLAGS and Path("config.yaml").exists():
            arguments.append("config.yaml")

    has_own_default = Path("profiles/default").is_dir() or Path("default").is_dir()
    # A workflow profile outranks all others, so ours is given as an ordinary one.
    if "--workflow-profile" not in options and not has_own_default:
        arguments += ["--workflow-profile", "none"]
    sets_cores = any(option.startswith(_CORES_FLAGS) for option in options)
    if not (profiles or has_own_default or sets_cores):
        arguments += ["--cores", "all"]
    return arguments


def _split_at_equals(options: list[str]) -> list[str]:
    """Returns the options with each `--name=value` as two."""
    parts = []
    for option in options:
        if option.startswith("--"):
            parts += option.split("=", 1)
        else:
            parts.append(option)
    return parts


def _take_profiles(options: list[str]) -> tuple[list[str], list[str]]:
    """Returns the profiles that the options name, and the other options."""
    profiles = []
    others = []
    remaining = iter(options)
    for option in remaining:
        if option != "--profile":
            others.append(option)
            continue
        name = next(remaining, "none")
        if name != "none":
            profiles.append(_find_profile(name))
    return profiles, others


def _find_profile(name: str) -> str:
    """Returns a packaged profile's path, unless Snakemake would find one of the user's or the site's by that name."""
    folders = PlatformDirs("snakemake", "snakemake")
    for place in (".", folders.user_config_dir, folders.site_config_dir):
        if Path(place, name).exists():
            return name
    packaged = WORKFLOW / "profiles" / Path(name).name
    return str(packaged) if packaged.is_dir() else name
