"""The sample news, and ways to look at a run of it."""

import pandas as pd
import samples
import yaml

NEWS = pd.DataFrame(samples.articles())[["title", "body", "category"]]
NEWS.insert(0, "id", [f"{n:04}" for n in range(len(NEWS))])
NEWS["date"] = [f"2024-03-{1 + n * 7 % 20:02}" for n in range(len(NEWS))]
IS_LATER = NEWS.index % 5 == 0


def save(frame, path):
    frame.to_csv(path, index=False)
    return path


def read(folder):
    return pd.read_parquet(folder / "assignments.parquet").set_index("id", drop=False)


def tree(folder, level):
    return pd.read_parquet(folder / "topics.parquet").query("level == @level").set_index("id")


def entries(folder):
    return yaml.safe_load((folder / "edits.yaml").read_text("utf-8"))


def topic_of(table, category):
    return int(table[table.category == category].cluster.mode()[0])


def ids_in(table, topic):
    return table[table.cluster == topic].id.tolist()
