rule table:
    """Choose K and compare the optimisers on one table."""
    input:
        changes=plan.changes("table"),
    output:
        result=f"{TABLES}/studies/{{name}}.json",
    log:
        f"{TABLES}/logs/{{name}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.need(1000),
        runtime=plan.need(30),
    params:
        job=plan.job("table"),
    shell:
        "{params.job} {log:q}"


rule table_summary:
    """Write the second paper's tables and figures."""
    input:
        results=expand(f"{TABLES}/studies/{{name}}.json", name=plan.tables),
        changes=plan.changes("table_summary"),
    output:
        summary=f"{TABLES}/summary.json",
        k_selection=report(
            f"{TABLES}/k_selection.csv", caption="captions/k_selection.rst", category="PSO-ACO"
        ),
        optimisers=report(
            f"{TABLES}/optimisers.csv", caption="captions/optimisers.rst", category="PSO-ACO"
        ),
        figures=report(
            expand(
                f"{TABLES}/figures/{{figure}}.png",
                figure=["silhouette", "change_rate", "convergence"],
            ),
            caption="captions/table_figures.rst",
            category="PSO-ACO",
        ),
    log:
        f"{TABLES}/logs/table-summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        job=plan.job("table_summary"),
    shell:
        "{params.job} {log:q}"
