import os
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.exceptions import WorkflowError

# A checkout runs its own source, here and in jobs, whatever else is installed.
SOURCE = Path(workflow.basedir, "src")
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))
    search_path = [str(SOURCE), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, search_path)))

from learnable.errors import UserError
from learnable.layout import LOGS, OUTPUTS
from learnable.plan.run import Run


@contextmanager
def plain_errors():
    try:
        yield
    except UserError as error:
        raise WorkflowError(str(error)) from None


with plain_errors():
    plan = Run.from_config(config, workflow.overwrite_configfiles)
    if workflow.is_main_process:
        plan.require_clear()

# Not in params, where a change would rerun the job.
config["job_options"] = plan.settings.yahoo.model_dump()
config["captions"] = plan.captions()


wildcard_constraints:
    study="[^/.]+",
    features="[^/.]+",
    selector="[^/.]+",
    model="[^/.]+",
    protocol="[^/.]+",


def inputs_of(rule_name):
    def inputs(wildcards):
        job = plan.job(rule_name, dict(wildcards.items()))
        # Snakemake's own params trigger is lost with .snakemake/, or to --rerun-triggers mtime.
        if workflow.dag is not None and not plan.is_current(job):
            workflow.dag.forcefiles.update(job.outputs.values())
        return job.inputs

    return inputs


def job_of(rule_name):
    return lambda wildcards: plan.job(rule_name, dict(wildcards.items())).to_json()


def outputs_of(rule_name, **marks):
    """A rule's outputs, with each of `marks` (such as `directory`) applied to its own."""
    return {
        name: marks.get(name, str)(path) for name, path in OUTPUTS[rule_name].items()
    }


def reported(caption, category="{study}", **options):
    caption = str(Path(workflow.basedir, "rules", "captions", f"{caption}.rst"))
    return lambda path: report(
        directory(path) if "patterns" in options else path,
        caption=caption,
        category=category,
        **options,
    )


def memory_of(rule_name):
    return lambda wildcards, attempt: (attempt * plan.needs(rule_name, wildcards)[0])


def minutes_of(rule_name):
    return lambda wildcards, attempt: (attempt * plan.needs(rule_name, wildcards)[1])
