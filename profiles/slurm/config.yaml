# snakemake --profile profiles/slurm     (needs the `slurm` extra; see docs/running.md)
executor: slurm
jobs: 50
latency-wait: 30
# A submission costs seconds, and so does a fit, so eight fits share one Slurm job.
groups: [features=computing, select=selecting, fit=fitting]
group-components: [computing=8, selecting=8, fitting=8]
# Each further attempt asks for more memory and time.
retries: 1
