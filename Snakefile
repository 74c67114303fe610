import gc
import sys
import time

from snakemake.utils import min_version

from amscluster.report.figures.files import companions
from amscluster.util.startup import prepare_process
from amscluster.study.verdict import bulletin, verdict
from amscluster.workflow.config import FITTING, READING, WORDS
from amscluster.workflow.following import FollowedRun
from amscluster.workflow.messages import show_errors
from amscluster.workflow.plan import Plan, config_file
from amscluster.workflow.tracker import Tracker

min_version("9.27")
prepare_process()


configfile: config_file(workflow.current_basedir)


START_TIME = time.time()
plan = Plan(workflow, config)
tracker = Tracker(workflow, plan)
followed = FollowedRun(plan, tracker)
cfg, grid = plan.config, plan.grid
OUT, TABLES = plan.out, plan.tables_out
SITE = plan.source.site
ENVIRONMENT = "../envs/environment.yaml"
# Other jobs wait, and then fill the cores that are idle while the scores are drawn.
BEFORE_SCORES = 1
# The most that a job first asks for if it holds little but the ids of a large corpus.
STREAMING_MB = 32_000


report: "rules/captions/workflow.rst"


wildcard_constraints:
    shard=r"\d+",
    name=r"\w+",


include: "rules/corpus.smk"
include: "rules/clusters.smk"
include: "rules/run.smk"
include: "rules/classes.smk"
include: "rules/terms.smk"
include: "rules/study.smk"


if plan.variants:

    include: "rules/compare.smk"


if plan.tables:

    include: "rules/tables.smk"


include: "rules/report.smk"


STUDY = [
    *rules.report.output,
    *rules.similarity_figure.output,
    *rules.score_figures.output,
    *(rules.compare.output if plan.variants else []),
    *rules.scores.output,
    *rules.tfidf.output,
    *expand(rules.embed.output, selector=cfg.selectors),
    *expand(rules.ensemble.output, selector=cfg.selectors, t=cfg.ensemble_sizes),
]


# Every result, so that one which a kill or a user removed is made again.
rule all:
    default_target: True
    input:
        [] if followed.has_lost_its_source else STUDY,
        rules.provenance.output,
        rules.cluster_report.output,
        rules.corpus.output,
        rules.table_summary.output if plan.tables else [],


tracker.record(rules)
gc.freeze()  # spares the exit a last search of everything that Snakemake imported


onstart:
    tracker.start(workflow.dag.needrun_jobs())


onsuccess:
    if any(job.rule.name == "report" for job in workflow.dag.jobs):
        print(
            verdict(plan.source.folder, SITE == "sample", bool(plan.variants)), file=sys.stderr
        )
    elif HAS_UPDATES and any(job.rule.name == "cluster_report" for job in workflow.dag.jobs):
        print(bulletin(plan.source.folder), file=sys.stderr)


onerror:
    # A refresh runs alone and here, so its message has just been shown.
    if any(job.rule.name != "refresh" for job in workflow.dag.jobs):
        show_errors([OUT, TABLES, *(each.out for each in plan.variants.values())], START_TIME)
