from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.workflow.provenance import report_texts

    job.write(**report_texts(job.spec, job.read_each("studies"), job.input.plots, *job.options))
