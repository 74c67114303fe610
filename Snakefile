from snakemake.utils import min_version

from amscluster.workflow import session

min_version("9.27")

plan = session.open_plan(workflow, config, ancient)
OUT, TABLES = plan.out, plan.tables_out
ENVIRONMENT = "../envs/environment.yaml"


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
    session.start(plan, workflow)


onsuccess:
    session.show_summary(plan)


onerror:
    session.show_errors(plan)
