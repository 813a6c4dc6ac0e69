from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.splits.folds import to_table

    job.write(folds=to_table(pipeline.folds(job.spec, job.read("samples"))))
