from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline

    job.write(features=pipeline.features(job.spec, job.read("samples"), job.read("history")))
