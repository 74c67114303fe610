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
        ("source", pa.string()),  # the outlet
        ("weight", pa.float64()),  # a count such as comments or reads
        ("time", pa.time32("s")),  # of day, in the same zone as the date
    ],
    metadata={"amscluster.corpus": "2"},
)
MAIN_COLUMNS = ("id", "text", "label", "title", "url", "date")  # all that version 1 has
