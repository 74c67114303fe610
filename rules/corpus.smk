CRAWLED = f"{OUT}/crawled.json" if SITE else []
# One file is read in one piece; pages and folders are extracted in shards.
IS_EXTRACTED = SITE or plan.source.is_folder
READING_FLAGS = () if SITE else plan.flags(*READING)
EXTRACTION = SITE and cfg.crawl.extract_params(SITE)


if SITE:

    rule crawl:
        """Fetch what is missing from pages/. Local, as compute nodes often have no internet."""
        input:
            settings=tracker.settings("crawl", lost=tracker.lost_pages()),
        output:
            crawled=f"{OUT}/crawled.json",
        log:
            f"{OUT}/logs/crawl.log",
        benchmark:
            f"{OUT}/benchmarks/crawl.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        params:
            fetching=cfg.crawl.fetch_params(SITE),
            source=plan.source_flags,
            amscluster=plan.command,
        shell:
            "{params.amscluster:q} step crawl {params.source:q} --output {output.crawled:q}"
            " --log {log:q}"


rule refresh:
    """Store a site's newer articles, for the next run to add. With no output, it always runs."""
    input:
        tracker.notes,
    log:
        f"{OUT}/logs/refresh.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        crawled=CRAWLED,
        source=plan.source_flags if SITE else [],
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step refresh {params.source:q} --crawled {params.crawled:q}"
        " --log {log:q}"


rule extract:
    """Turn one shard of the stored pages, or of a folder's files, into text."""
    input:
        crawled=CRAWLED,
        settings=tracker.settings("extract", "source"),
    output:
        extracted=f"{OUT}/shards/extracted{{shard}}.parquet",
    log:
        f"{OUT}/logs/extract/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/extract/{{shard}}.tsv"
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(1500, 5, sharded=True),
        runtime=plan.need(10, 0.2, sharded=True),
    params:
        reading=READING_FLAGS,
        extraction=EXTRACTION,
        shards=len(plan.shards),
        source=plan.source_flags,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step extract {params.source:q} {params.reading:q}"
        " --shard {wildcards.shard} --shards {params.shards} --output {output.extracted:q}"
        " --log {log:q}"


rule corpus:
    """Gather the documents into one file."""
    input:
        extracted=expand(rules.extract.output, shard=plan.shards) if IS_EXTRACTED else [],
        settings=tracker.settings("corpus", "source"),
    output:
        corpus=f"{OUT}/corpus.parquet",
        summary=f"{OUT}/crawl_summary.csv" if SITE else [],
    log:
        f"{OUT}/logs/corpus.log",
    benchmark:
        f"{OUT}/benchmarks/corpus.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(1500, 1, most=STREAMING_MB),
        runtime=plan.need(10, 0.005),
    params:
        reading=READING_FLAGS,
        extraction=EXTRACTION,
        shards=len(plan.shards) if IS_EXTRACTED else None,
        run=plan.clusters.as_posix(),
        source=plan.source_flags,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step corpus {params.source:q} {params.reading:q}"
        " --extracted {input.extracted:q} --output {output.corpus:q} --summary {output.summary:q}"
        " --run {params.run:q} --log {log:q}"
