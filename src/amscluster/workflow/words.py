"""How a job turns text into words."""

from amscluster.text.options import TextOptions
from amscluster.text.word_lists import text_options
from amscluster.workflow.job import Job


def word_options(job: Job) -> TextOptions:
    return text_options(job.settings["segmenter"], job.path("dictionary"), job.path("stop_words"))
