rule download:
    """Fill the study's Yahoo snapshot. The snapshot is no output, so Snakemake never deletes it."""
    input:
        unpack(inputs_of("download")),
    output:
        **outputs_of("download"),
    log:
        LOGS["download"],
    # Compute nodes are often offline.
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("download"),
        runtime=minutes_of("download"),
        yahoo=1,
    params:
        job=job_of("download"),
    script:
        "../scripts/run_job.py"


rule prices:
    """Read the source and check it."""
    input:
        unpack(inputs_of("prices")),
    output:
        **outputs_of("prices"),
    log:
        LOGS["prices"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("prices"),
        runtime=minutes_of("prices"),
    params:
        job=job_of("prices"),
    script:
        "../scripts/run_job.py"


rule samples:
    """Cut the samples and label them."""
    input:
        unpack(inputs_of("samples")),
    output:
        **outputs_of("samples", history=directory),
    log:
        LOGS["samples"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("samples"),
        runtime=minutes_of("samples"),
    params:
        job=job_of("samples"),
    script:
        "../scripts/run_job.py"


rule folds:
    """Say which samples train and which test."""
    input:
        unpack(inputs_of("folds")),
    output:
        **outputs_of("folds"),
    log:
        LOGS["folds"],
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("folds"),
        runtime=minutes_of("folds"),
    params:
        job=job_of("folds"),
    script:
        "../scripts/run_job.py"
