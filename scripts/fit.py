from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.splits.folds import from_table

    (selection, fitting), prepared = job.spec, job.read("prepared")
    if selection:
        features, folds = list(job.read_each("features")), from_table(job.read("folds"))
        prepared = pipeline.prepare(selection, features, job.read("samples"), folds)
    fit = pipeline.fit(fitting, prepared) if fitting else pipeline.gather([*job.read_each("shards")])
    job.write(predictions=fit.predictions, details=fit.folds)
