from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable.report.figures.gallery import draw_all

    job.write(plots=lambda path: draw_all(job.read("study"), path, job.spec.dpi, job.spec.formats, snakemake.threads))
