from amscluster.workflow.plan import story_memory

IS_SHARDED = len(plan.shards) > 1
# Each reads every assigned shard, so planning would grow with the square of their number.
STORY_SHARDS = plan.shards[:50]
IS_EMBEDDED = bool(cfg.embedding_model)
STORE = f"{OUT}/store"


rule fit:
    """Fit the model on a sample of the corpus."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        settings=tracker.settings(
            "fit", "dictionary", "stop_words", "vectors", "embedding_model", "categories"
        ),
    output:
        model=f"{STORE}/model/model.json",
        topics=f"{STORE}/model/topics.json",
        arrays=f"{STORE}/model/arrays.npz",
        known=f"{OUT}/shards/sample.parquet",
    log:
        f"{OUT}/logs/fit.log",
    benchmark:
        f"{OUT}/benchmarks/fit.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads(is_heavy=IS_EMBEDDED)
    resources:
        mem_mb=plan.need(2500, 0.05, most=STREAMING_MB),
        runtime=plan.need(15, 0.002),
    params:
        words=plan.flags(*WORDS),
        options=plan.flags(*FITTING, "vectors"),
        model=subpath(output.model, parent=True),
        seen=plan.seen_flag,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step fit --corpus {input.corpus:q} {params.words:q}"
        " {params.options:q} --model {params.model:q} --known {output.known:q} {params.seen:q}"
        " --log {log:q}"


rule assign:
    """Assign one shard of the corpus."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        model=rules.fit.output.model,
        arrays=rules.fit.output.arrays,
        known=f"{OUT}/shards/sample.parquet",
        settings=tracker.settings("assign", "vectors"),
    output:
        assigned=f"{OUT}/shards/assigned{{shard}}.parquet",
    log:
        f"{OUT}/logs/assign/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/assign/{{shard}}.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads(is_heavy=IS_EMBEDDED)
    resources:
        mem_mb=plan.need(2500, 1, sharded=True),
        runtime=plan.need(10, 0.05, sharded=True),
    params:
        options=plan.flags("vectors"),
        shards=len(plan.shards),
        model=subpath(input.model, parent=True),
        seen=plan.seen_flag,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step assign --corpus {input.corpus:q} --model {params.model:q}"
        " --known {input.known:q} {params.options:q} --shard {wildcards.shard}"
        " --shards {params.shards} --output {output.assigned:q} {params.seen:q} --log {log:q}"


rule stories:
    """Search one shard of the corpus's windows of time for stories."""
    input:
        model=rules.fit.output.model,
        corpus=f"{OUT}/corpus.parquet",
        assigned=expand(rules.assign.output, shard=plan.shards),
        settings=tracker.settings("stories"),
    output:
        searched=f"{OUT}/shards/stories{{shard}}.parquet",
    log:
        f"{OUT}/logs/stories/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/stories/{{shard}}.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=story_memory,
        runtime=plan.need(10, 0.005),
    params:
        shards=len(STORY_SHARDS),
        model=subpath(input.model, parent=True),
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step stories --corpus {input.corpus:q} --model {params.model:q}"
        " --assigned {input.assigned:q} --shard {wildcards.shard} --shards {params.shards}"
        " --output {output.searched:q} --log {log:q}"


rule deliver:
    """Gather the shards' assignments and stories."""
    input:
        model=rules.fit.output.model,
        corpus=f"{OUT}/corpus.parquet",
        assigned=expand(f"{OUT}/shards/assigned{{shard}}.parquet", shard=plan.shards),
        # With one shard this job searches, which spares a small corpus another job's imports.
        searched=expand(rules.stories.output, shard=STORY_SHARDS) if IS_SHARDED else [],
        settings=tracker.settings("deliver"),
    output:
        assigned=f"{STORE}/assigned/000000.parquet",
        stories=f"{STORE}/stories/000000.parquet",
        headlines=f"{STORE}/headlines/000000.parquet",
    log:
        f"{OUT}/logs/deliver.log",
    benchmark:
        f"{OUT}/benchmarks/deliver.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=story_memory if IS_SHARDED else plan.need(1500, 4),
        runtime=plan.need(10, 0.005),
    params:
        shards=len(plan.shards),
        store=subpath(output.assigned, ancestor=2),
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step deliver --corpus {input.corpus:q}"
        " --assigned {input.assigned:q} --searched {input.searched:q}"
        " --store {params.store:q} --log {log:q}"
