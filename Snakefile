from snakemake.utils import min_version

from amscluster.workflow import lifecycle

min_version("9.27")

plan = lifecycle.open_plan(workflow, config, ancient)
OUT, TABLES = plan.out, plan.tables_out
ENVIRONMENT = "../envs/environment.yaml"
# Other jobs wait, and then fill the cores that are idle while the scores are drawn.
BEFORE_SCORES = 1


report: "rules/captions/workflow.rst"


wildcard_constraints:
    selector="|".join(plan.config.selectors),
    t=r"[1-9]\d*",
    repeat=r"\d+",
    block=r"\d+",
    shard=r"\d+",
    name=r"\w+",


rule all:
    input:
        f"{OUT}/report.html",
        f"{OUT}/clusters/report.html",


include: "rules/corpus.smk"
include: "rules/terms.smk"
include: "rules/study.smk"
include: "rules/clusters.smk"
include: "rules/tables.smk"
include: "rules/report.smk"


onstart:
    lifecycle.start(plan, workflow)


onsuccess:
    lifecycle.show_summary(plan)


onerror:
    lifecycle.show_errors(plan)
