rule fit:
    """Fit the label-free model on a sample of the corpus."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        changes=plan.changes("fit"),
    output:
        model=f"{OUT}/clusters/model/model.json",
        arrays=f"{OUT}/clusters/model/arrays.npz",
        known=f"{OUT}/shards/sample.parquet",
    log:
        f"{OUT}/logs/fit.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(2500, 0.05),
        runtime=plan.need(15, 0.002),
    params:
        job=plan.job("fit"),
    shell:
        "{params.job} {log:q}"


rule assign:
    """Assign one shard of the corpus."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        model=f"{OUT}/clusters/model/model.json",
        arrays=f"{OUT}/clusters/model/arrays.npz",
        known=f"{OUT}/shards/sample.parquet",
        changes=plan.changes("assign"),
    output:
        assigned=f"{OUT}/shards/assigned{{shard}}.parquet",
    log:
        f"{OUT}/logs/assign/{{shard}}.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: plan.threads()
    resources:
        mem_mb=plan.need(2500, 1, sharded=True),
        runtime=plan.need(10, 0.05, sharded=True),
    params:
        job=plan.job("assign"),
    shell:
        "{params.job} {log:q}"


rule deliver:
    """Write the files of `amscluster cluster`."""
    input:
        corpus=f"{OUT}/corpus.parquet",
        model=f"{OUT}/clusters/model/model.json",
        assigned=expand(f"{OUT}/shards/assigned{{shard}}.parquet", shard=plan.shards),
        changes=plan.changes("deliver"),
    output:
        parquet=f"{OUT}/clusters/assignments.parquet",
        csv=f"{OUT}/clusters/assignments.csv",
        clusters=report(
            f"{OUT}/clusters/clusters.csv", caption="captions/clusters.rst", category="Clusters"
        ),
        overview=f"{OUT}/clusters/overview.json",
        source=f"{OUT}/clusters/source.json",
    log:
        f"{OUT}/logs/deliver.log",
    priority: BEFORE_SCORES
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(1000, 0.05),
        runtime=plan.need(10, 0.002),
    params:
        job=plan.job("deliver"),
    shell:
        "{params.job} {log:q}"


rule cluster_report:
    """Report on the delivered clustering alone."""
    input:
        overview=f"{OUT}/clusters/overview.json",
        changes=plan.changes("cluster_report"),
    output:
        report=f"{OUT}/clusters/report.html",
    log:
        f"{OUT}/logs/cluster_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("cluster_report"),
    shell:
        "{params.job} {log:q}"
