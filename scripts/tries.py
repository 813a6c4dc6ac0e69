from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline

    samples, moves = job.read("samples"), job.read("moves")
    job.write(tries=pipeline.tries(job.spec, samples, moves, job.read_each("predictions")))
