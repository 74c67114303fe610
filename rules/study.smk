rule runs:
    """Run a block of k-means under each metric. Ensembles of every size share these."""
    input:
        embedding=grid.embedding,
        classes=grid.labels,
        earlier=grid.blocks,
        settings=tracker.settings("runs", **grid.upstream()),
    output:
        runs=f"{OUT}/runs/{{selector}}/repeat{{repeat}}-block{{block}}.parquet",
        pairs=f"{OUT}/runs/{{selector}}/repeat{{repeat}}-block{{block}}-pairs.parquet",
    log:
        f"{OUT}/logs/runs/{{selector}}-{{repeat}}-{{block}}.log",
    benchmark:
        f"{OUT}/benchmarks/runs/{{selector}}-{{repeat}}-{{block}}.tsv"
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads(is_heavy=cfg.optimiser == "swarm")
    resources:
        mem_mb=plan.need(600, 1),
        runtime=plan.need(10, 0.05),
    params:
        metrics=sorted(cfg.metrics),
        optimiser=cfg.optimiser,
        seed=cfg.seed,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step runs --embedding {input.embedding:q}"
        " --classes {input.classes:q} --metrics {params.metrics} --optimiser {params.optimiser}"
        " --seed {params.seed} --repeat {wildcards.repeat} --earlier {input.earlier:q}"
        " --output {output.runs:q} --pairs {output.pairs:q} --log {log:q}"


rule ensemble:
    """Deal T runs to the metrics, and let AMS choose one."""
    input:
        blocks=grid.blocks,
        pairs=grid.pairs,
        embedding=grid.embedding,
        classes=grid.labels,
        settings=tracker.settings("ensemble", **grid.upstream("optimiser")),
    output:
        clusterings=expand(
            f"{OUT}/clusterings/{{selector}}/{{metric}}/T{{t}}.parquet",
            metric=cfg.metrics,
            allow_missing=True,
        ),
        ams=f"{OUT}/ams/{{selector}}/T{{t}}.parquet",
        scores=f"{OUT}/runs/{{selector}}/T{{t}}.json",
    log:
        f"{OUT}/logs/ensemble/{{selector}}-T{{t}}.log",
    benchmark:
        f"{OUT}/benchmarks/ensemble/{{selector}}-T{{t}}.tsv"
    priority: BEFORE_SCORES / 2  # short jobs go last, and even out the cores
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        metrics=cfg.metrics,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step ensemble --selector {wildcards.selector} --size {wildcards.t}"
        " --metrics {params.metrics} --blocks {input.blocks:q} --pairs {input.pairs:q}"
        " --embedding {input.embedding:q} --classes {input.classes:q}"
        " --clusterings {output.clusterings:q} --ams {output.ams:q} --scores {output.scores:q}"
        " --log {log:q}"


rule repeat:
    """Score the same ensemble again, from other seeds."""
    input:
        blocks=grid.blocks,
        pairs=grid.pairs,
        embedding=grid.embedding,
        classes=grid.labels,
        settings=tracker.settings("repeat", **grid.upstream("optimiser")),
    output:
        scores=f"{OUT}/runs/{{selector}}/T{{t}}-repeat{{repeat}}.json",
    log:
        f"{OUT}/logs/repeat/{{selector}}-T{{t}}-{{repeat}}.log",
    benchmark:
        f"{OUT}/benchmarks/repeat/{{selector}}-T{{t}}-{{repeat}}.tsv"
    priority: BEFORE_SCORES / 2  # short jobs go last, and even out the cores
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        metrics=cfg.metrics,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step repeat --selector {wildcards.selector} --size {wildcards.t}"
        " --metrics {params.metrics} --blocks {input.blocks:q} --pairs {input.pairs:q}"
        " --embedding {input.embedding:q} --classes {input.classes:q} --scores {output.scores:q}"
        " --log {log:q}"


rule scores:
    """Gather AMS, its baselines and the delivered clustering into one table, and test them."""
    input:
        cells=grid.files().cells,
        grid=tracker.stamp("grid", **vars(grid.files())),  # too many for a command line
        classes=grid.labels,
        model=DELIVERED["model"],
        delivered=DELIVERED["assigned"],
        settings=tracker.settings("scores"),
    output:
        csv=report(f"{OUT}/scores.csv", caption="captions/scores.rst", category="AMS"),
        parquet=f"{OUT}/scores.parquet",
        repeats=f"{OUT}/repeats.csv",
        significance=f"{OUT}/significance.csv",
    log:
        f"{OUT}/logs/scores.log",
    benchmark:
        f"{OUT}/benchmarks/scores.tsv"
    priority: BEFORE_SCORES
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        model=subpath(input.model, parent=True) if DELIVERED["model"] else [],
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step scores --grid {input.grid:q} --classes {input.classes:q}"
        " --model {params.model:q} --delivered {input.delivered:q} --output {output.parquet:q}"
        " --each-repeat {output.repeats:q} --significance {output.significance:q} --log {log:q}"
