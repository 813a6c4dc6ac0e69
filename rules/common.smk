import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake_interface_common.exceptions import WorkflowError

ROOT = Path(workflow.snakefile).resolve().parents[1]
IS_IMPORTED = Path(workflow.basedir).resolve() != ROOT

# A checkout runs its own source, here and in jobs, whatever else is installed.
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    search_path = [str(ROOT / "src"), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, search_path)))

from learnable.workflow import snakemake_internals
from learnable.workflow.stopping import IGNORE_CTRL_C, Stopping

snakemake_internals.make_interpreter_safe_for_shell()
invocation = snakemake_internals.read_invocation(workflow)

# Another workflow that imports ours decides for itself what it shows and how it ends.
IS_IN_CHARGE = invocation.is_main_process and not IS_IMPORTED
if IS_IN_CHARGE:
    # Before the slower imports, so that Ctrl-C during them ends plainly too.
    stopping = Stopping()
    shell.prefix(IGNORE_CTRL_C)

from learnable.core.errors import UserError
from learnable.workflow import warm
from learnable.workflow.console import open_console, show_summary
from learnable.workflow.jobs import rivals
from learnable.workflow.plan import (
    KEYS,
    Plan,
    planned_settings,
    read_settings,
    remove_drafts,
)


@contextmanager
def plain_errors():
    """Has Snakemake show a mistake of the user's without a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        raise WorkflowError(str(error)) from None


console = open_console() if IS_IN_CHARGE else None
with plain_errors():
    if invocation.is_main_process:
        settings = read_settings(config, invocation.configfiles, IS_IMPORTED)
    else:
        settings = planned_settings()
    plan = Plan(settings, IS_IMPORTED)
config["captions"] = plan.captions()


wildcard_constraints:
    study="[^/.]+",
    features="[^/.]+",
    selector="[^/.]+",
    model="[^/.]+",
    protocol="[^/.]+",
    shard="[0-9]+",
    batch="b[01]*",


def key_files(job):
    """They tell a job its settings, and make it run again when those, its code or its data have changed."""
    return [f"{KEYS}/{job}/{part}.key" for part in ("settings", "code", "data")]


def users_files(job):
    """The key compares their content, so their age matters only if another workflow's rule may make them."""
    mark = str if IS_IMPORTED else ancient
    return lambda wildcards: list(map(mark, plan.users_files(job.format(**wildcards))))


def if_downloaded(path):
    return lambda wildcards: (
        expand(path, **wildcards) if plan.studies[wildcards.study].snapshot else []
    )


def folder_of_results(path):
    """The job puts its files in the folder one by one, and its record lists them."""
    return lambda wildcards: path.format(**wildcards)


def pictures_of(pattern):
    """Matches only the studies of this run, and nothing in a subfolder."""
    studies = "|".join(map(re.escape, plan.studies))
    return [pattern.format(study=f"{{study,{studies}}}", figure="{figure,[^/.][^/]*}")]


def memory_of(rule_name):
    return lambda wildcards, attempt: (attempt * plan.needs(rule_name, wildcards)[0])


def minutes_of(rule_name):
    return lambda wildcards, attempt: (attempt * plan.needs(rule_name, wildcards)[1])


# A slow job that starts last leaves the other cores idle.
BEFORE_ANY_FIT = 1_000_000


def largest_grid_first(wildcards):
    job = "{study}/fit/{features}/{selector}/{model}/{protocol}".format(**wildcards)
    return plan.grid_points(job) - 1


def features_and_folds(wildcards):
    """`a+b` joins two feature sets, and a large set of formulas comes in batches."""
    return {
        "features": expand(
            "results/{study}/work/features/{part}.pickle",
            study=wildcards.study,
            part=plan.studies[wildcards.study].jobs_of(wildcards.features.split("+")),
        ),
        "samples": f"results/{wildcards.study}/samples.parquet",
        "folds": f"results/{wildcards.study}/folds/{wildcards.protocol}.parquet",
    }


def what_is_fitted(wildcards):
    shards = plan.shards(wildcards)
    if shards > 1:
        path = "results/{study}/work/refits/{features}/{selector}/{model}/{protocol}/{shard}.pickle"
        return {"shards": expand(path, **wildcards, shard=range(shards))}
    if plan.uses_select(wildcards):
        return {
            "prepared": expand(
                "results/{study}/work/selected/{features}/{selector}/{protocol}.pickles",
                **wildcards,
            )
        }
    return features_and_folds(wildcards)


def each_variant(path):
    """Features x selectors x models x protocols, with the baselines and the sweep's terms."""
    return lambda wildcards: expand(path, zip, **plan.variants(wildcards.study))


def each_placebo(path):
    return lambda wildcards: expand(
        path, zip, **plan.variants(wildcards.study, with_placebos=True)
    )


def own_table_names():
    """A pattern for them, which matches nothing if the run has none."""
    return "|".join(table for _, table in plan.own_files()) or "(?!)"


def each_own_table(path):
    return [path.format(study=study, table=table) for study, table in plan.own_files()]


def each_rival(path):
    return lambda wildcards: expand(path, study=rivals(wildcards.study, settings))


def each_protocol(path):
    return lambda wildcards: expand(
        path, study=wildcards.study, protocol=plan.studies[wildcards.study].protocols
    )


def each_batch(path):
    return lambda wildcards: expand(
        path, study=wildcards.study, batch=list(plan.studies[wildcards.study].batches)
    )


def each_trait(path):
    """The signals that the book is weighted by, or neutral to."""
    return lambda wildcards: expand(
        path, study=wildcards.study, features=plan.studies[wildcards.study].traits
    )
