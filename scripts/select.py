from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.splits.folds import from_table

    features, folds = list(job.read_each("features")), from_table(job.read("folds"))
    job.write(prepared=pipeline.prepare(job.spec, features, job.read("samples"), folds))
