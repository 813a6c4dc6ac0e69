from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow import placebo_step

    placebo_step.placebo(job)
