from learnable.execute import execute

execute(snakemake.params.job, snakemake.config["job_options"])
