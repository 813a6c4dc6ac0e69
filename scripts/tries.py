from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow import last_steps

    last_steps.tries(job)
