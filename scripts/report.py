from pathlib import Path

from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow.provenance import pictures, report_texts

    plots = [Path(index).parent for index in job.input.figures]
    job.depend_on(pictures(plots))
    job.write(**report_texts(job.spec, job.read_each("studies"), plots, *job.options))
