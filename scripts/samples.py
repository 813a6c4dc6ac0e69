from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.data.frames import Loaded, read_prices

    prices = Loaded(read_prices(job.input.prices), job.read("notes"))
    samples, history, quality, moves = pipeline.samples(job.spec, prices, job.read("receipt"))
    job.write(samples=samples, history=history, quality=quality, quality_csv=quality, moves=moves)
