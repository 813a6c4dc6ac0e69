rule download:
    """Fill the study's Yahoo snapshot, on the submit host. It is no output, so is never deleted."""
    input:
        files=users_files("{study}/download"),
        key=key_files("{study}/download"),
    output:
        downloaded="results/{study}/snapshot.json",
    log:
        "results/{study}/logs/download.log",
    benchmark:
        "results/{study}/work/benchmarks/download.tsv"
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("download"),
        runtime=minutes_of("download"),
    script:
        "../scripts/download.py"


rule prices:
    """Read the source and clean it."""
    input:
        downloaded=if_downloaded("results/{study}/snapshot.json"),
        files=users_files("{study}/prices"),
        key=key_files("{study}/prices"),
    output:
        prices="results/{study}/prices.parquet",
        notes="results/{study}/work/price_notes.pickle",
    log:
        "results/{study}/logs/prices.log",
    benchmark:
        "results/{study}/work/benchmarks/prices.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("prices"),
        runtime=minutes_of("prices"),
    script:
        "../scripts/prices.py"


rule samples:
    """Cut the samples and label them."""
    input:
        prices="results/{study}/prices.parquet",
        notes="results/{study}/work/price_notes.pickle",
        downloaded=if_downloaded("results/{study}/snapshot.json"),
        files=users_files("{study}/samples"),
        key=key_files("{study}/samples"),
    output:
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        quality="results/{study}/work/quality.parquet",
        moves="results/{study}/work/moves.pickle",
        quality_csv="results/{study}/data_quality.csv",
    log:
        "results/{study}/logs/samples.log",
    benchmark:
        "results/{study}/work/benchmarks/samples.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("samples"),
        runtime=minutes_of("samples"),
    script:
        "../scripts/samples.py"


rule folds:
    """Say which samples train and which test."""
    input:
        samples="results/{study}/samples.parquet",
        key=key_files("{study}/folds/{protocol}"),
    output:
        folds="results/{study}/folds/{protocol}.parquet",
    log:
        "results/{study}/logs/folds/{protocol}.log",
    benchmark:
        "results/{study}/work/benchmarks/folds/{protocol}.tsv"
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("folds"),
        runtime=minutes_of("folds"),
    script:
        "../scripts/folds.py"
