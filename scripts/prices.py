from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.data.frames import write_prices

    prices, notes = pipeline.prices(job.spec, job.read("receipt"))
    job.write(prices=lambda path: write_prices(prices, path), notes=notes)
