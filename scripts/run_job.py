from learnable.execute import execute

execute(snakemake.params.job)
