rule select:
    """Screen, scale and select once for each split, for all models and grid points to share."""
    input:
        unpack(features_and_folds),
        key=key_files("{study}/select/{features}/{selector}/{protocol}"),
    output:
        prepared="results/{study}/work/selected/{features}/{selector}/{protocol}.pickles",
    log:
        "results/{study}/logs/select/{features}/{selector}/{protocol}.log",
    benchmark:
        "results/{study}/work/benchmarks/select/{features}/{selector}/{protocol}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("select"),
        runtime=minutes_of("select"),
    script:
        "../scripts/select.py"


rule fit:
    """Tune and fit one variant under one protocol, and keep its test predictions."""
    input:
        unpack(selected_or_features),
        key=key_files("{study}/fit/{features}/{selector}/{model}/{protocol}"),
    output:
        predictions="results/{study}/predictions/{features}/{selector}/{model}/{protocol}.parquet",
        details="results/{study}/work/fits/{features}/{selector}/{model}/{protocol}.pickle",
    log:
        "results/{study}/logs/fit/{features}/{selector}/{model}/{protocol}.log",
    benchmark:
        "results/{study}/work/benchmarks/fit/{features}/{selector}/{model}/{protocol}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("fit"),
        runtime=minutes_of("fit"),
    script:
        "../scripts/fit.py"
