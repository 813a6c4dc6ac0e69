# learnable: can this be learned from price history, and is the score real?
#
# (download) -> prices -> samples -> features -+-> (select | refit) -> fit -> score -> plot -> report
#                                 \--> folds --/
#
# Formulas that are signals take a shorter way, in batches: samples and folds -> search -> score.

from functools import partial

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"


report: "rules/captions/workflow.rst"


rule all:
    default_target: True
    input:
        "results/report.html",
    localrule: True


include: "rules/data.smk"
include: "rules/features.smk"
include: "rules/fit.smk"
include: "rules/results.smk"


if invocation.is_main_process:
    with plain_errors():
        paths_of = partial(snakemake_internals.declared_paths, rules)
        plan.prepare(paths_of, will_run=not invocation.is_dry_run)


onstart:
    if IS_IN_CHARGE:
        stopping.jobs_begin(workflow)
        shell.prefix(IGNORE_CTRL_C + warm.launcher())


onsuccess:
    remove_drafts()
    show_summary(console)
    if IS_IN_CHARGE:
        stopping.jobs_end()


onerror:
    if IS_IN_CHARGE:
        stopping.jobs_end()
