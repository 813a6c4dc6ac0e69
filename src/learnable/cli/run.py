import os
import sys
from pathlib import Path

from platformdirs import PlatformDirs

from learnable.location import WORKFLOW
from learnable.workflow import warm

_CONFIG_FLAGS = ("--configfile", "--configfiles")


def _profile(name: str) -> str:
    """A packaged profile, unless Snakemake would find one of the user's or the site's by that name."""
    dirs, packaged = PlatformDirs("snakemake", "snakemake"), WORKFLOW / "profiles" / Path(name).name
    is_theirs = any(Path(place, name).exists() for place in (".", dirs.user_config_dir, dirs.site_config_dir))
    return name if is_theirs or not packaged.is_dir() else str(packaged)


def snakemake_arguments(options: list[str]) -> list[str]:
    """The user's options, with this folder's config.yaml under any --configfile, and our profile under theirs."""
    options = [part for option in options for part in (option.split("=", 1) if option[:2] == "--" else [option])]
    if "--profile" not in options and os.getenv("SNAKEMAKE_PROFILE"):
        options = ["--profile", os.environ["SNAKEMAKE_PROFILE"], *options]
    arguments, profiles = [], []
    for previous, option in zip(["", *options], options, strict=False):
        if previous == "--profile":
            profiles += [] if option == "none" else ["--profile", _profile(option)]
        elif option != "--profile":
            arguments += [
                option,
                *(["config.yaml"] if option in _CONFIG_FLAGS and Path("config.yaml").exists() else []),
            ]
    has_own_default = any(Path(place).is_dir() for place in ("profiles/default", "default"))
    # A workflow profile outranks all others, so ours is given as an ordinary one.
    if "--workflow-profile" not in options and not has_own_default:
        arguments += ["--workflow-profile", "none"]
    if not (profiles or has_own_default or any(o.startswith(("-j", "-c", "--jobs", "--cores")) for o in options)):
        arguments += ["--cores", "all"]
    ours = ["--snakefile", str(WORKFLOW / "Snakefile"), "--profile", str(WORKFLOW / "profiles" / "default")]
    return [*ours, *profiles, *arguments]


def run(options: list[str]) -> None:
    # It imports the libraries while Snakemake starts.
    warm.start()
    from snakemake.cli import main

    # As under `python -m snakemake`, a config can name a module of this folder.
    sys.path.append(os.getcwd())
    sys.argv = ["snakemake", *snakemake_arguments(options)]
    main(sys.argv[1:])
