rule score:
    """Turn predictions into tables, verdicts and findings."""
    input:
        unpack(inputs_of("score")),
    output:
        **outputs_of(
            "score",
            tables=directory,
            typed_tables=directory,
            scores=reported("scores", subcategory="Tables"),
            findings=reported("findings", subcategory="Tables"),
        ),
    log:
        LOGS["score"],
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("score"),
        runtime=minutes_of("score"),
    params:
        job=job_of("score"),
    script:
        "../scripts/run_job.py"


rule plot:
    """Draw the figures from the tables."""
    input:
        unpack(inputs_of("plot")),
    output:
        **outputs_of(
            "plot",
            plots=reported("figure", subcategory="Figures", patterns=["{figure}.png"]),
        ),
    log:
        LOGS["plot"],
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("plot"),
        runtime=minutes_of("plot"),
    params:
        job=job_of("plot"),
    script:
        "../scripts/run_job.py"


rule report:
    """Bring the studies together."""
    input:
        unpack(inputs_of("report")),
    output:
        **outputs_of("report", page=reported("page", "Overview")),
    log:
        LOGS["report"],
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("report"),
        runtime=minutes_of("report"),
    params:
        job=job_of("report"),
    script:
        "../scripts/run_job.py"
