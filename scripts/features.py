import learnable
from learnable.workflow.warm import running

with running(snakemake) as job:
    job.write(features=learnable.pipeline.features(job.spec, job.read("samples"), job.read("history")))
