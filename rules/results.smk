rule tries:
    """Tell the run's other studies of the same task what this one has tried, with the sketches of its errors."""
    input:
        predictions=each_variant(
            "results/{study}/predictions/{features}/{selector}/{model}/{protocol}.parquet"
        ),
        details=each_variant(
            "results/{study}/work/fits/{features}/{selector}/{model}/{protocol}.pickle"
        ),
        folds=each_protocol("results/{study}/folds/{protocol}.parquet"),
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        quality="results/{study}/work/quality.parquet",
        moves="results/{study}/work/moves.pickle",
        batches=each_batch("results/{study}/work/batches/{batch}.pickle"),
        traits=each_trait("results/{study}/work/features/{features}.pickle"),
        files=users_files("{study}/tries"),
        key=key_files("{study}/tries"),
    output:
        tries="results/{study}/work/tries.pickle",
    log:
        "results/{study}/logs/tries.log",
    benchmark:
        "results/{study}/work/benchmarks/tries.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("tries"),
        runtime=minutes_of("tries"),
    script:
        "../scripts/tries.py"


rule score:
    """Turn predictions into tables, verdicts and findings. It adds to tries.csv, which is no output, so is never deleted."""
    input:
        predictions=each_variant(
            "results/{study}/predictions/{features}/{selector}/{model}/{protocol}.parquet"
        ),
        details=each_variant(
            "results/{study}/work/fits/{features}/{selector}/{model}/{protocol}.pickle"
        ),
        folds=each_protocol("results/{study}/folds/{protocol}.parquet"),
        samples="results/{study}/samples.parquet",
        panel="results/{study}/work/panel.pickle",
        quality="results/{study}/work/quality.parquet",
        moves="results/{study}/work/moves.pickle",
        batches=each_batch("results/{study}/work/batches/{batch}.pickle"),
        traits=each_trait("results/{study}/work/features/{features}.pickle"),
        placebos=each_placebo(
            "results/{study}/work/placebos/{features}/{selector}/{model}/{protocol}.parquet"
        ),
        rivals=each_rival("results/{study}/work/tries.pickle"),
        files=users_files("{study}/score"),
        key=key_files("{study}/score"),
    output:
        scores=report(
            "results/{study}/scores.csv",
            caption="captions/scores.rst",
            category="{study}",
            subcategory="Tables",
        ),
        findings=report(
            "results/{study}/findings.txt",
            caption="captions/findings.rst",
            category="{study}",
            subcategory="Tables",
        ),
        comparisons="results/{study}/comparisons.csv",
        baselines="results/{study}/baselines.csv",
        timings="results/{study}/timings.csv",
        study="results/{study}/work/study.pickle",
    log:
        "results/{study}/logs/score.log",
    benchmark:
        "results/{study}/work/benchmarks/score.tsv"
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("score"),
        runtime=minutes_of("score"),
    params:
        # No output, since Snakemake would delete it with any file that a user keeps there.
        tables=folder_of_results("results/{study}/tables"),
    script:
        "../scripts/score.py"


rule table:
    """Write a table that only the study's own task has, such as the sweep of a charts study."""
    input:
        study="results/{study}/work/study.pickle",
        key=key_files("{study}/table/{table}"),
    output:
        table="results/{study}/{table}.csv",
    log:
        "results/{study}/logs/table/{table}.log",
    benchmark:
        "results/{study}/work/benchmarks/table/{table}.tsv"
    wildcard_constraints:
        table=own_table_names(),
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("table"),
        runtime=minutes_of("table"),
    script:
        "../scripts/table.py"


rule plot:
    """Draw the figures from the tables."""
    input:
        study="results/{study}/work/study.pickle",
        key=key_files("{study}/plot"),
    output:
        figures="results/{study}/plots/figures.json",
    log:
        "results/{study}/logs/plot.log",
    benchmark:
        "results/{study}/work/benchmarks/plot.tsv"
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 2
    resources:
        mem_mb=memory_of("plot"),
        runtime=minutes_of("plot"),
    params:
        # No output, since Snakemake would delete it with any file that a user keeps there.
        plots=folder_of_results("results/{study}/plots"),
    script:
        "../scripts/plot.py"


rule report:
    """Bring the studies together."""
    input:
        studies=expand("results/{study}/work/study.pickle", study=plan.studies),
        figures=expand("results/{study}/plots/figures.json", study=plan.studies),
        tables=each_own_table("results/{study}/{table}.csv"),
        # For `snakemake --report`, which looks for patterns only in a folder that exists before the run.
        pictures=report(
            ancient("."),
            caption=str(ROOT / "rules/captions/figure.rst"),
            category="{study}",
            subcategory="Figures",
            patterns=pictures_of("results/{study}/plots/{figure}.png"),
        ),
        key=key_files("report"),
    output:
        page=report(
            "results/report.html", caption="captions/page.rst", category="Overview"
        ),
        summary="results/summary.txt",
        record="results/run.json",
        config="results/config.resolved.yaml",
    log:
        "results/report.log",
    localrule: True
    conda:
        "../envs/learnable.yaml"
    threads: 1
    resources:
        mem_mb=memory_of("report"),
        runtime=minutes_of("report"),
    script:
        "../scripts/report.py"
