SELECTOR_LABELS = tracker.stamp("selector_labels", selector_labels=cfg.selector_labels)


wildcard_constraints:
    selector="|".join(cfg.selectors),
    t=r"[1-9]\d*",
    repeat=r"\d+",
    block=r"\d+",
    shard=r"\d+",


rule count:
    """Clean and segment one shard of the corpus, and count its terms."""
    input:
        corpus=plan.corpus,
        settings=tracker.settings("count", "dictionary", "stop_words"),
    output:
        counts=f"{OUT}/shards/counts{{shard}}.parquet",
    log:
        f"{OUT}/logs/count/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/count/{{shard}}.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1500, 5, sharded=True),
        runtime=plan.need(10, 0.02, sharded=True),
    params:
        words=plan.flags(*WORDS),
        shards=len(plan.shards),
        seen=plan.seen_flag,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step count --corpus {input.corpus:q} {params.words:q}"
        " --shard {wildcards.shard} --shards {params.shards} --output {output.counts:q}"
        " {params.seen:q} --log {log:q}"


rule tfidf:
    """Weight the words that documents share."""
    input:
        counts=expand(f"{OUT}/shards/counts{{shard}}.parquet", shard=plan.shards),
        settings=tracker.settings("tfidf"),
    output:
        weights=f"{OUT}/matrices/tfidf.parquet",
    log:
        f"{OUT}/logs/tfidf.log",
    benchmark:
        f"{OUT}/benchmarks/tfidf.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(500, 5),
        runtime=plan.need(10, 0.005),
    params:
        shards=len(plan.shards),
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step tfidf --counts {input.counts:q} --output {output.weights:q}"
        " --log {log:q}"


rule inferred:
    """Infer classes for the selectors, without the labels."""
    input:
        corpus=plan.corpus,
        classes=grid.labels,
        settings=tracker.settings("inferred", "dictionary", "stop_words"),
    output:
        inferred=f"{OUT}/matrices/inferred.parquet",
    log:
        f"{OUT}/logs/inferred.log",
    benchmark:
        f"{OUT}/benchmarks/inferred.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(2500, 0.2),
        runtime=plan.need(10, 0.01),
    params:
        words=plan.flags(*WORDS),
        options=plan.flags("seed", "sample_size"),
        seen=plan.seen_flag,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step inferred --corpus {input.corpus:q} --classes {input.classes:q}"
        " {params.words:q} {params.options:q} --output {output.inferred:q} {params.seen:q}"
        " --log {log:q}"


rule embed:
    """Select terms with one selector, and embed the documents with Isomap."""
    input:
        corpus=plan.corpus,
        weights=grid.weights,
        classes=grid.classes,
        labels=lambda wildcards: SELECTOR_LABELS(wildcards) if grid.classes(wildcards) else [],
        settings=tracker.settings("embed", **grid.upstream()),
    output:
        ranking=f"{OUT}/matrices/{{selector}}/ranking.parquet",
        selected=f"{OUT}/matrices/{{selector}}/selected.parquet",
        embedding=f"{OUT}/matrices/{{selector}}/embedding.parquet",
    log:
        f"{OUT}/logs/embed/{{selector}}.log",
    benchmark:
        f"{OUT}/benchmarks/embed/{{selector}}.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1000, 4),
        runtime=plan.need(10, 0.02),
    params:
        n_terms=cfg.n_terms,
        neighbors=cfg.isomap.neighbors,
        dimensions=cfg.isomap.dimensions,
        seed=cfg.seed,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step embed --corpus {input.corpus:q} --weights {input.weights:q}"
        " --selector {wildcards.selector} --classes {input.classes:q} --n-terms {params.n_terms}"
        " --neighbors {params.neighbors} --dimensions {params.dimensions} --seed {params.seed}"
        " --ranking {output.ranking:q} --selected {output.selected:q}"
        " --embedding {output.embedding:q} --log {log:q}"
