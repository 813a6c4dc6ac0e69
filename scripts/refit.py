from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.splits.folds import from_table

    selection, fitting, shard, shards = job.spec
    features, folds = list(job.read_each("features")), from_table(job.read("folds"))[shard::shards]
    prepared = pipeline.prepare(selection, features, job.read("samples"), folds)
    job.write(fit=pipeline.fit(fitting, prepared, shard, shards))
