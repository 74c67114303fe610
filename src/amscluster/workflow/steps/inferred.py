"""Classes for `selector_labels: inferred`: a label-free clustering at the study's K."""

from amscluster.workflow.classes import Classes
from amscluster.workflow.inference import infer_classes
from amscluster.workflow.job import Job
from amscluster.workflow.stores import read_ids


def run(job: Job) -> None:
    classes = Classes.read(job.input("classes"))
    if classes.are_labels:
        classes = Classes.inferred(infer_classes(job, len(classes.names)))
    classes.write(job.output("inferred"), read_ids(job.input("classes")))
