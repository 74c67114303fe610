TABLE_CONTENTS = {
    name: tracker.stamp(f"table-{name}", table=str(table), digest=tracker.digest(table))
    for name, table in plan.tables.items()
}
TABLE_FIGURES = expand(
    f"{TABLES}/figures/{{figure}}.png", figure=["silhouette", "change_rate", "convergence"]
)


rule table:
    """Choose K and compare the optimisers on one table."""
    input:
        content=lambda wildcards: TABLE_CONTENTS[wildcards.name](wildcards),
        settings=tracker.settings("table"),
    output:
        result=f"{TABLES}/studies/{{name}}.json",
    log:
        f"{TABLES}/logs/{{name}}.log",
    benchmark:
        f"{TABLES}/benchmarks/{{name}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(1000),
        runtime=plan.need(30),
    params:
        table=lambda wildcards: str(plan.tables[wildcards.name]),
        seed=cfg.seed,
        seen=plan.seen_flag,
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step table --table={params.table:q} --seed {params.seed}"
        " --output {output.result:q} {params.seen:q} --log {log:q}"


rule table_summary:
    """Write the second paper's tables and figures."""
    input:
        results=expand(f"{TABLES}/studies/{{name}}.json", name=plan.tables),
        settings=tracker.settings("table_summary"),
    output:
        summary=f"{TABLES}/summary.json",
        k_selection=report(
            f"{TABLES}/k_selection.csv", caption="captions/k_selection.rst", category="PSO-ACO"
        ),
        optimisers=report(
            f"{TABLES}/optimisers.csv", caption="captions/optimisers.rst", category="PSO-ACO"
        ),
        figures=report(TABLE_FIGURES, caption="captions/table_figures.rst", category="PSO-ACO"),
        companions=companions(*TABLE_FIGURES),
    log:
        f"{TABLES}/logs/table-summary.log",
    benchmark:
        f"{TABLES}/benchmarks/table-summary.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        tables=list(plan.tables),
        language=cfg.figure_language,
        out=subpath(output.summary, parent=True),
        amscluster=plan.command,
    shell:
        "{params.amscluster:q} step table_summary --studies {input.results:q} --out {params.out:q}"
        " --figure-language {params.language} --log {log:q}"
