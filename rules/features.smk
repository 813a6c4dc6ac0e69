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


rule search:
    """Compute one batch of formulas, and measure each as a signal."""
    input:
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        folds=each_protocol("results/{study}/folds/{protocol}.parquet"),
        traits=each_trait("results/{study}/work/features/{features}.pickle"),
        files=users_files("{study}/search/{batch}"),
        key=key_files("{study}/search/{batch}"),
    output:
        batch="results/{study}/work/batches/{batch}.pickle",
    log:
        "results/{study}/logs/search/{batch}.log",
    benchmark:
        "results/{study}/work/benchmarks/search/{batch}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("search"),
        runtime=minutes_of("search"),
    script:
        "../scripts/search.py"
