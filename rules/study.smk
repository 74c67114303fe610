rule runs:
    """Run a block of k-means under each metric. Ensembles of every size share these."""
    input:
        embedding=f"{OUT}/matrices/{{selector}}/embedding.parquet",
        classes=f"{OUT}/matrices/classes.parquet",
        earlier=plan.blocks,
        changes=plan.changes("runs"),
    output:
        runs=f"{OUT}/runs/{{selector}}/repeat{{repeat}}-block{{block}}.parquet",
        pairs=f"{OUT}/runs/{{selector}}/repeat{{repeat}}-block{{block}}-pairs.parquet",
    log:
        f"{OUT}/logs/runs/{{selector}}-{{repeat}}-{{block}}.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(600, 1),
        runtime=plan.need(10, 0.05),
    params:
        job=plan.job("runs"),
    shell:
        "{params.job} {log:q}"


rule ensemble:
    """Deal T runs to the metrics, and let AMS choose one."""
    input:
        blocks=plan.blocks,
        pairs=plan.pairs,
        embedding=f"{OUT}/matrices/{{selector}}/embedding.parquet",
        classes=f"{OUT}/matrices/classes.parquet",
        changes=plan.changes("ensemble"),
    output:
        clusterings=expand(
            f"{OUT}/clusterings/{{selector}}/{{metric}}/T{{t}}.parquet",
            metric=plan.config.metrics,
            allow_missing=True,
        ),
        ams=f"{OUT}/ams/{{selector}}/T{{t}}.parquet",
        scores=f"{OUT}/runs/{{selector}}/T{{t}}.json",
    log:
        f"{OUT}/logs/ensemble/{{selector}}-T{{t}}.log",
    priority: BEFORE_SCORES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("ensemble"),
    shell:
        "{params.job} {log:q}"


rule repeat:
    """Score the same ensemble again, from other seeds."""
    input:
        blocks=plan.blocks,
        pairs=plan.pairs,
        embedding=f"{OUT}/matrices/{{selector}}/embedding.parquet",
        classes=f"{OUT}/matrices/classes.parquet",
        changes=plan.changes("repeat"),
    output:
        scores=f"{OUT}/runs/{{selector}}/T{{t}}-repeat{{repeat}}.json",
    log:
        f"{OUT}/logs/repeat/{{selector}}-T{{t}}-{{repeat}}.log",
    priority: BEFORE_SCORES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("repeat"),
    shell:
        "{params.job} {log:q}"


rule scores:
    """Gather AMS, its baselines and the delivered clustering into one table."""
    input:
        cells=plan.cells(),
        model=f"{OUT}/clusters/model/model.json",
        overview=f"{OUT}/clusters/overview.json",
        changes=plan.changes("scores"),
    output:
        csv=report(f"{OUT}/scores.csv", caption="captions/scores.rst", category="AMS"),
        parquet=f"{OUT}/scores.parquet",
    log:
        f"{OUT}/logs/scores.log",
    priority: BEFORE_SCORES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("scores"),
    shell:
        "{params.job} {log:q}"
