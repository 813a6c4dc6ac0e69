from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow import steps

    steps.fit(job)
