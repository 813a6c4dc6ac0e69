from learnable.workflow.warm import running

with running(snakemake) as job:
    from learnable import pipeline
    from learnable.models.fits import Fit
    from learnable.splits.folds import from_table
    from learnable.tables import MAIN_TABLES

    data = pipeline.Sampled(*map(job.read, ("samples", "history", "quality", "moves")))
    fits = list(map(Fit, job.read_each("predictions"), job.read_each("details")))
    study = pipeline.score(job.spec, data, map(from_table, job.read_each("folds")), fits, job.record_tries)
    job.write(study=study, findings=study.findings(), tables=study.write_details)
    job.write(**{name: study.published(name) for name in MAIN_TABLES})
    job.remove_unplanned()
