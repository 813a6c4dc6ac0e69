# learnable: can this label be learned from price history, and is the score real?
# (download) -> prices -> samples -> folds -> (screen -> select) -> fit -> score -> plot -> report

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"


report: "rules/captions/workflow.rst"


rule all:
    default_target: True
    input:
        plan.targets.values(),
    localrule: True


include: "rules/data.smk"
include: "rules/fit.smk"
include: "rules/results.smk"


onstart:
    with plain_errors():
        plan.start()


onsuccess:
    plan.finish()


onerror:
    plan.fail()
