rule screen:
    """Direction: compute the features, and screen them on the training rows."""
    input:
        unpack(inputs_of("screen")),
    output:
        **outputs_of("screen", screened=directory),
    log:
        LOGS["screen"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("screen"),
        runtime=minutes_of("screen"),
    params:
        job=job_of("screen"),
    script:
        "../scripts/run_job.py"


rule select:
    """Direction: fit the scaler and selector once a split, for all models."""
    input:
        unpack(inputs_of("select")),
    output:
        **outputs_of("select"),
    log:
        LOGS["select"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("select"),
        runtime=minutes_of("select"),
    params:
        job=job_of("select"),
    script:
        "../scripts/run_job.py"


rule fit:
    """Tune and fit one variant under one protocol, and keep its test predictions."""
    input:
        unpack(inputs_of("fit")),
    output:
        **outputs_of("fit"),
    log:
        LOGS["fit"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("fit"),
        runtime=minutes_of("fit"),
    params:
        job=job_of("fit"),
    script:
        "../scripts/run_job.py"
