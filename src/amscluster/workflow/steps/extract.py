"""One shard of the stored pages, or of a folder's files, as text."""

from amscluster.workflow.corpus_file import write_corpus
from amscluster.workflow.documents import source_tables
from amscluster.workflow.job import Job


def run(job: Job) -> None:
    shard, shards = int(job.settings["shard"]), job.settings["shards"]
    if site := job.context["site"]:
        from amscluster_crawler.config import CrawlConfig
        from amscluster_crawler.extract import extract_shard

        config = CrawlConfig(**job.context["crawl"])
        tables = iter([extract_shard(site, config, job.folder / "pages", shard, shards)])
    else:
        tables = source_tables(job, shard, shards)
    write_corpus(job.output("extracted"), tables)
