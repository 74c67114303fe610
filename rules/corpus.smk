rule crawl:
    """Fetch what is missing from pages/. It stays local: compute nodes often have no internet."""
    input:
        changes=plan.changes("crawl"),
    output:
        crawled=f"{OUT}/crawled.json",
    log:
        f"{OUT}/logs/crawl.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("crawl"),
    shell:
        "{params.job} {log:q}"


rule extract:
    """Turn one shard of the stored pages, or of a folder's files, into text."""
    input:
        crawled=plan.crawled("crawled.json"),
        changes=plan.changes("extract"),
    output:
        extracted=f"{OUT}/shards/extracted{{shard}}.parquet",
    log:
        f"{OUT}/logs/extract/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1500, 5, sharded=True),
        runtime=plan.need(10, 0.2, sharded=True),
    params:
        job=plan.job("extract"),
    shell:
        "{params.job} {log:q}"


rule corpus:
    """Gather the documents into one file."""
    input:
        extracted=plan.extracted(),
        changes=plan.changes("corpus"),
    output:
        corpus=f"{OUT}/corpus.parquet",
        summary=plan.crawled("crawl_summary.csv"),
    log:
        f"{OUT}/logs/corpus.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(1500, 1),
        runtime=plan.need(10, 0.005),
    params:
        job=plan.job("corpus"),
    shell:
        "{params.job} {log:q}"
