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
    priority: BEFORE_ANY_FIT
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("select"),
        runtime=minutes_of("select"),
    script:
        "../scripts/select.py"


rule refit:
    """Fit a share of the folds, where each is large enough for them to run side by side."""
    input:
        unpack(features_and_folds),
        key=key_files("{study}/refit/{features}/{selector}/{model}/{protocol}/{shard}"),
    output:
        fit="results/{study}/work/refits/{features}/{selector}/{model}/{protocol}/{shard}.pickle",
    log:
        "results/{study}/logs/refit/{features}/{selector}/{model}/{protocol}/{shard}.log",
    benchmark:
        "results/{study}/work/benchmarks/refit/{features}/{selector}/{model}/{protocol}/{shard}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("refit"),
        runtime=minutes_of("refit"),
    script:
        "../scripts/refit.py"


rule fit:
    """Tune and fit one variant under one protocol, and keep its test predictions."""
    input:
        unpack(what_is_fitted),
        key=key_files("{study}/fit/{features}/{selector}/{model}/{protocol}"),
    output:
        predictions="results/{study}/predictions/{features}/{selector}/{model}/{protocol}.parquet",
        details="results/{study}/work/fits/{features}/{selector}/{model}/{protocol}.pickle",
    log:
        "results/{study}/logs/fit/{features}/{selector}/{model}/{protocol}.log",
    benchmark:
        "results/{study}/work/benchmarks/fit/{features}/{selector}/{model}/{protocol}.tsv"
    priority: largest_grid_first
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("fit"),
        runtime=minutes_of("fit"),
    script:
        "../scripts/fit.py"


rule placebo:
    """Run one variant again on shuffled bars, with the parameters that it chose, to measure chance."""
    input:
        predictions="results/{study}/predictions/{features}/{selector}/{model}/{protocol}.parquet",
        details="results/{study}/work/fits/{features}/{selector}/{model}/{protocol}.pickle",
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        files=users_files("{study}/placebo/{features}/{selector}/{model}/{protocol}"),
        key=key_files("{study}/placebo/{features}/{selector}/{model}/{protocol}"),
    output:
        placebo="results/{study}/work/placebos/{features}/{selector}/{model}/{protocol}.parquet",
    log:
        "results/{study}/logs/placebo/{features}/{selector}/{model}/{protocol}.log",
    benchmark:
        "results/{study}/work/benchmarks/placebo/{features}/{selector}/{model}/{protocol}.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("placebo"),
        runtime=minutes_of("placebo"),
    script:
        "../scripts/placebo.py"
