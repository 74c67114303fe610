from amscluster.workflow.digests import LIBRARIES, library_version

CRAWL_USED = SITE and {"per_category": cfg.crawl.quota(SITE)}
if SITE and SITE != "sample":  # which is served from this machine, at once
    CRAWL_USED["delay"] = cfg.crawl.delay


rule similarity_figure:
    """Draw figure 4."""
    input:
        selected=expand(f"{OUT}/matrices/{{selector}}/selected.parquet", selector=cfg.selectors),
        classes=f"{OUT}/matrices/classes.parquet",
        settings=tracker.settings("similarity_figure"),
    output:
        figure=report(
            f"{OUT}/figures/figure4_similarity.png",
            caption="captions/similarity.rst",
            category="AMS",
        ),
        companions=companions(f"{OUT}/figures/figure4_similarity.png"),
    log:
        f"{OUT}/logs/similarity_figure.log",
    benchmark:
        f"{OUT}/benchmarks/similarity_figure.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(600, 1),
        runtime=plan.need(10, 0.002),
    params:
        selectors=cfg.selectors,
        language=cfg.figure_language,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step similarity_figure --selectors {params.selectors}"
        " --selected {input.selected:q} --classes {input.classes:q} --output {output.figure:q}"
        " --figure-language {params.language} --log {log:q}"


rule score_figures:
    """Draw figures 5 and 6, and set the scores in LaTeX."""
    input:
        scores=f"{OUT}/scores.parquet",
        settings=tracker.settings("score_figures"),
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
        companions=companions(
            f"{OUT}/figures/figure5_selectors.png", f"{OUT}/figures/figure6_ensemble_size.png"
        ),
        latex=f"{OUT}/scores.tex",
    log:
        f"{OUT}/logs/score_figures.log",
    benchmark:
        f"{OUT}/benchmarks/score_figures.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        language=cfg.figure_language,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step score_figures --scores {input.scores:q}"
        " --by-selector {output.selectors:q} --by-ensemble-size {output.ensemble_size:q}"
        " --latex {output.latex:q} --figure-language {params.language} --log {log:q}"


rule provenance:
    """Record the resolved config, the versions, the seed and the inputs' digests."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        crawled=CRAWLED,
        settings=tracker.settings(
            "provenance",
            *("source", "dictionary", "stop_words", "vectors"),
            config=cfg.resolved(plan.source.name),
            crawl=CRAWL_USED,
            tables={str(t): tracker.digest(t) for t in plan.tables.values() if tracker.digest(t)},
            updates={str(path): tracker.digest(path) for path in plan.updates},
            versions={
                name: library_version(name)
                for name in ("amscluster", "snakemake", "scrapy", *LIBRARIES)
            },
        ),
    output:
        provenance=f"{OUT}/provenance.json",
    log:
        f"{OUT}/logs/provenance.log",
    benchmark:
        f"{OUT}/benchmarks/provenance.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step provenance --settings {input.settings:q}"
        " --corpus {input.corpus:q} --crawled {input.crawled:q} --output {output.provenance:q}"
        " --log {log:q}"


rule report:
    """Write report.html."""
    input:
        overview=f"{OUT}/clusters/overview.json",
        catalogue=f"{OUT}/clusters/report/catalogue.json",
        scores=f"{OUT}/scores.parquet",
        significance=f"{OUT}/significance.csv",
        figures=[
            rules.similarity_figure.output.figure,
            rules.score_figures.output.selectors,
            rules.score_figures.output.ensemble_size,
            *([rules.compare.output.figure] if plan.variants else []),
        ],
        companions=[
            *rules.similarity_figure.output.companions,
            *rules.score_figures.output.companions,
        ],
        compare=rules.compare.output.parquet if plan.variants else [],
        embedding=f"{OUT}/matrices/{cfg.selectors[0]}/embedding.parquet",
        provenance=f"{OUT}/provenance.json",
        crawl_summary=rules.corpus.output.summary,
        tables=rules.table_summary.output.summary if plan.tables else [],
        settings=tracker.settings("report"),
    output:
        report=f"{OUT}/report.html",
    log:
        f"{OUT}/logs/report.log",
    benchmark:
        f"{OUT}/benchmarks/report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        clusters=subpath(input.overview, parent=True),
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step report --clusters {params.clusters:q}"
        " --scores {input.scores:q} --figures {input.figures:q} --provenance {input.provenance:q}"
        " --significance {input.significance:q} --compare {input.compare:q}"
        " --embedding {input.embedding:q}"
        " --crawl-summary {input.crawl_summary:q} --tables {input.tables:q}"
        " --output {output.report:q} --log {log:q}"
