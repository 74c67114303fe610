rule count:
    """Segment one shard of the corpus and count its terms."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        changes=plan.changes("count"),
    output:
        counts=f"{OUT}/shards/counts{{shard}}.parquet",
    log:
        f"{OUT}/logs/count/{{shard}}.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1500, 5, sharded=True),
        runtime=plan.need(10, 0.02, sharded=True),
    params:
        job=plan.job("count"),
    shell:
        "{params.job} {log:q}"


rule tfidf:
    """Weight the words that documents share."""
    input:
        counts=expand(f"{OUT}/shards/counts{{shard}}.parquet", shard=plan.shards),
        changes=plan.changes("tfidf"),
    output:
        weights=f"{OUT}/matrices/tfidf.parquet",
    log:
        f"{OUT}/logs/tfidf.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(500, 5),
        runtime=plan.need(10, 0.005),
    params:
        job=plan.job("tfidf"),
    shell:
        "{params.job} {log:q}"


rule classes:
    """Set the study's classes: the labels, or a first clustering where there are none."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        changes=plan.changes("classes"),
    output:
        classes=f"{OUT}/matrices/classes.parquet",
    log:
        f"{OUT}/logs/classes.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(2500, 0.2),
        runtime=plan.need(10, 0.01),
    params:
        job=plan.job("classes"),
    shell:
        "{params.job} {log:q}"


rule inferred:
    """Infer classes for the selectors, without the labels."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        classes=f"{OUT}/matrices/classes.parquet",
        changes=plan.changes("inferred"),
    output:
        inferred=f"{OUT}/matrices/inferred.parquet",
    log:
        f"{OUT}/logs/inferred.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(2500, 0.2),
        runtime=plan.need(10, 0.01),
    params:
        job=plan.job("inferred"),
    shell:
        "{params.job} {log:q}"


rule embed:
    """Select terms with one selector, and embed the documents with Isomap."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        weights=f"{OUT}/matrices/tfidf.parquet",
        classes=plan.selector_classes,
        changes=plan.changes("embed"),
    output:
        ranking=f"{OUT}/matrices/{{selector}}/ranking.parquet",
        selected=f"{OUT}/matrices/{{selector}}/selected.parquet",
        embedding=f"{OUT}/matrices/{{selector}}/embedding.parquet",
    log:
        f"{OUT}/logs/embed/{{selector}}.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1000, 4),
        runtime=plan.need(10, 0.02),
    params:
        job=plan.job("embed"),
    shell:
        "{params.job} {log:q}"
