from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow import search_step

    search_step.search(job)
