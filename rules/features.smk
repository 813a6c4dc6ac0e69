rule features:
    """Compute one feature set, and check it for leaks."""
    input:
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        files=users_files("{study}/features/{features}"),
        key=key_files("{study}/features/{features}"),
    output:
        features="results/{study}/work/features/{features}.pickle",
    log:
        "results/{study}/logs/features/{features}.log",
    benchmark:
        "results/{study}/work/benchmarks/features/{features}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("features"),
        runtime=minutes_of("features"),
    script:
        "../scripts/features.py"
