import json

import learnable
from learnable.workflow.warm import running

with running(snakemake) as job:
    job.write(receipt=json.dumps(learnable.pipeline.download(job.spec, job.options)))
