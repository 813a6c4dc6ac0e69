# learnable: can this be learned from price history, and is the score real?
#
# (download) -> prices -> samples -> features -+-> (select | refit) -> fit -> score -> plot -> report
#                                 \--> folds --/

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


if workflow.is_main_process:
    with plain_errors():
        plan.prepare(rules, will_run=not flags.dryrun)


onstart:
    if console:
        console.start()
    if stopping:
        stopping.jobs_begin(on_cluster=workflow.non_local_exec)


onsuccess:
    remove_drafts()
    print(latest_summary(), end="", flush=True)
