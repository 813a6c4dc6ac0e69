rule score:
    """Turn predictions into tables, verdicts and findings."""
    input:
        unpack(inputs_of("score")),
    output:
        **outputs_of("score", folders=["tables", "typed_tables"]),
    log:
        LOGS["score"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    params:
        job=job_of("score"),
    script:
        "../scripts/run_job.py"


rule plot:
    """Draw the figures from the tables."""
    input:
        unpack(inputs_of("plot")),
    output:
        **outputs_of("plot", folders=["plots"]),
    log:
        LOGS["plot"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    params:
        job=job_of("plot"),
    script:
        "../scripts/run_job.py"


rule report:
    """Bring the studies together."""
    input:
        unpack(inputs_of("report")),
    output:
        **outputs_of("report"),
    log:
        LOGS["report"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    params:
        job=job_of("report"),
    script:
        "../scripts/run_job.py"
