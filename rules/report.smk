rule similarity_figure:
    """Draw figure 4."""
    input:
        selected=expand(
            f"{OUT}/matrices/{{selector}}/selected.parquet", selector=plan.config.selectors
        ),
        classes=f"{OUT}/matrices/classes.parquet",
        changes=plan.changes("similarity_figure"),
    output:
        figure=report(
            f"{OUT}/figures/figure4_similarity.png",
            caption="captions/similarity.rst",
            category="AMS",
        ),
    log:
        f"{OUT}/logs/similarity_figure.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(600, 1),
        runtime=plan.need(10, 0.002),
    params:
        job=plan.job("similarity_figure"),
    shell:
        "{params.job} {log:q}"


rule score_figures:
    """Draw figures 5 and 6."""
    input:
        scores=f"{OUT}/scores.parquet",
        changes=plan.changes("score_figures"),
    output:
        selectors=report(
            f"{OUT}/figures/figure5_selectors.png",
            caption="captions/selectors.rst",
            category="AMS",
        ),
        ensemble_size=report(
            f"{OUT}/figures/figure6_ensemble_size.png",
            caption="captions/ensemble_size.rst",
            category="AMS",
        ),
    log:
        f"{OUT}/logs/score_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("score_figures"),
    shell:
        "{params.job} {log:q}"


rule provenance:
    """Record the resolved config, the versions, the seed and the inputs' digests."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        crawled=plan.crawled("crawled.json"),
        changes=plan.changes("provenance"),
    output:
        provenance=f"{OUT}/provenance.json",
    log:
        f"{OUT}/logs/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("provenance"),
    shell:
        "{params.job} {log:q}"


rule report:
    """Write report.html."""
    input:
        overview=f"{OUT}/clusters/overview.json",
        scores=f"{OUT}/scores.parquet",
        similarity=f"{OUT}/figures/figure4_similarity.png",
        selectors=f"{OUT}/figures/figure5_selectors.png",
        ensemble_size=f"{OUT}/figures/figure6_ensemble_size.png",
        provenance=f"{OUT}/provenance.json",
        crawl_summary=plan.crawled("crawl_summary.csv"),
        tables=rules.table_summary.output if plan.tables else [],
        changes=plan.changes("report"),
    output:
        report=f"{OUT}/report.html",
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("report"),
    shell:
        "{params.job} {log:q}"
