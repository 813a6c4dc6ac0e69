import json

from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline

    job.write(receipt=json.dumps(pipeline.download(job.spec, job.options)))
