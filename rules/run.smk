# The run in clusters/. Its archive is no rule's output, so Snakemake never deletes a document.
CLUSTERS = plan.clusters.as_posix()
HAS_UPDATES = bool(cfg.updates or plan.refreshes)


if followed.keeps_its_fit:
    STARTED = tracker.stamp("started", done=True)

else:
    STARTED = f"{OUT}/.settings/started.json"

    rule start_run:
        """Begin the run with the corpus and its fit. A followed run is fitted on all that it holds."""
        input:
            corpus=f"{OUT}/corpus.parquet",
            model=[] if followed.is_followed else rules.fit.output.model,
            fit=(
                []
                if followed.is_followed
                else [rules.fit.output.topics, rules.fit.output.arrays, *rules.deliver.output]
            ),
            settings=tracker.settings("start_run", "vectors", request=followed.request()),
        output:
            started=STARTED,
        log:
            f"{OUT}/logs/start_run.log",
        benchmark:
            f"{OUT}/benchmarks/start_run.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        threads: plan.threads(is_heavy=followed.is_followed)
        params:
            name=plan.source.name,
            site=SITE or [],
            options=plan.flags(*READING, *WORDS, *FITTING, "vectors"),
            store=[] if followed.is_followed else subpath(input.model, ancestor=2),
            clusters=CLUSTERS,
            digests=followed.digest_flags,
            seen=plan.seen_flag,
            amscluster=plan.command,
        shell:
            "{params.amscluster:q} step start_run --corpus {input.corpus:q} --store {params.store:q}"
            " --name={params.name:q} --site {params.site:q} {params.options:q} {params.digests:q}"
            " --out {params.clusters:q} --output {output.started:q} {params.seen:q} --log {log:q}"


rule update:
    """Add to the archive the files and the refreshes that it has not had."""
    input:
        started=STARTED,
        inputs=tracker.stamp(
            "update-inputs",
            files={str(path): tracker.digest(path) for path in plan.updates},
            refreshes=plan.refreshes,
        ),
        settings=tracker.settings("update"),
    output:
        updated=f"{OUT}/.settings/updated.json",
    log:
        f"{OUT}/logs/update.log",
    benchmark:
        f"{OUT}/benchmarks/update.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        options=plan.flags(*READING, "vectors"),
        site=plan.site_flags if SITE else [],
        clusters=CLUSTERS,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step update --inputs {input.inputs:q} {params.options:q}"
        " {params.site:q} --out {params.clusters:q} --output {output.updated:q} --log {log:q}"


rule cluster_report:
    """Write the folder of `amscluster cluster`."""
    input:
        started=STARTED,
        updated=rules.update.output if HAS_UPDATES else [],
        settings=tracker.settings("cluster_report", edits=followed.edits()),
    output:
        report=f"{CLUSTERS}/report.html",
        assignments=multiext(f"{CLUSTERS}/assignments", ".parquet", ".csv"),
        topics=f"{CLUSTERS}/topics.parquet",
        clusters=report(
            f"{CLUSTERS}/clusters.csv", caption="captions/clusters.rst", category="Clusters"
        ),
        overview=f"{CLUSTERS}/overview.json",
        catalogue=f"{CLUSTERS}/report/catalogue.json",
    log:
        f"{OUT}/logs/cluster_report.log",
    benchmark:
        f"{OUT}/benchmarks/cluster_report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: plan.threads(is_heavy=IS_EMBEDDED)
    params:
        clusters=subpath(output.report, parent=True),
        digests=followed.digest_flags,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step cluster_report --out {params.clusters:q} {params.digests:q}"
        " --log {log:q}"
