"""The columns that every source of documents is read into."""

import pyarrow as pa

# id and text are never null (text may be ""); the others are null where unknown.
CORPUS_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("text", pa.large_string()),
        ("label", pa.string()),
        ("title", pa.string()),
        ("url", pa.string()),
        ("date", pa.date32()),
    ],
    metadata={"amscluster.corpus": "1"},
)
