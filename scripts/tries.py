import learnable
from learnable.workflow.warm import running

with running(snakemake) as job:
    samples, moves = job.read("samples"), job.read("moves")
    job.write(tries=learnable.pipeline.tries(job.spec, samples, moves, job.read_each("predictions")))
