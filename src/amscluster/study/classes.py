"""Each document's class: its true label, or one inferred from a label-free clustering."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.cluster.scores import contingency, table_ari, table_nmi
from amscluster.util.parquet_files import read_facts, read_table, write_table


@dataclass(frozen=True)
class Classes:
    numbers: np.ndarray  # -1 where a document has none
    names: list[str]
    are_labels: bool

    @classmethod
    def inferred(cls, numbers: np.ndarray) -> "Classes":
        return cls(numbers, [f"cluster {n}" for n in range(numbers.max() + 1)], False)

    @classmethod
    def read(cls, path: Path) -> "Classes":
        facts = read_facts(path)
        numbers = read_table(path, ["class"])["class"].to_numpy()
        return cls(numbers, facts["names"], facts["are_labels"])

    def write(self, path: Path, ids: pa.ChunkedArray) -> None:
        columns = {"id": ids, "class": self.numbers.astype(np.int32)}
        write_table(path, columns, names=self.names, are_labels=self.are_labels)

    def score(self, partition: np.ndarray) -> dict[str, float | None]:
        """NMI and ARI over the labelled documents. Inferred classes are no truth to score by."""
        if not self.are_labels:
            return {"nmi": None, "ari": None}
        labelled = self.numbers >= 0
        table = contingency(self.numbers[labelled], partition[labelled])
        return {"nmi": table_nmi(table), "ari": table_ari(table)}
