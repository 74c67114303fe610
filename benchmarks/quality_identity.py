"""How often the rule of identity takes a changed article for a revision, and another for one.

Each article comes back under its own id, either changed or with another article's text.
"""

import random

import pyarrow as pa
import pyarrow.parquet as pq
from timing import data_folder

from amscluster.corpus.batch import corpus_table
from amscluster.run.archive import Archive
from amscluster.run.index import Index
from amscluster.run.new_documents import add_batch
from amscluster.run.storage import MemoryStorage

SETS = (
    *("stories/broadcast", "feeds/posts", "feeds/wire"),
    *("corpora/bbc5", "corpora/headlines10", "stories/aggregator"),
)
COUNT = 500


def corrected(text: str, rng: random.Random) -> str:
    at = rng.randrange(len(text))
    return f"{text[:at]}改正{text[at + 2 :]}"


def revised_share(texts: list[str], later: list[str]) -> float:
    ids = pa.array([f"doc-{number}-1" for number in range(len(texts))])
    first, second = (corpus_table({"id": ids, "text": pa.array(each)}) for each in (texts, later))
    archive = Archive(MemoryStorage())
    archive.start([first], True, Index())
    return add_batch(archive, [second], has_ids=True).kinds["revised"] / len(texts)


def main() -> None:
    print("| Taken for a revision | Corrected | Continued | Another text |")
    for name in SETS:
        rng, table = random.Random(0), pq.read_table(data_folder() / f"{name}.parquet")
        distinct = sorted({text for text in table["text"].to_pylist() if text and text.strip()})
        chosen = rng.sample(distinct, 2 * COUNT)
        texts, others = chosen[:COUNT], chosen[COUNT:]
        continued = [a + b[: len(a)] for a, b in zip(texts, others, strict=True)]
        changes = [corrected(text, rng) for text in texts], continued, others
        print(f"| {name} |", *(f"{revised_share(texts, each):.3f} |" for each in changes))


if __name__ == "__main__":
    main()
