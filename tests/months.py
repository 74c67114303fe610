"""News by the month, as an analyst's exports have it: the model-written sample, or a real feed."""

import gzip

import pandas as pd
import samples

PLACES = ["id", "cluster", "cluster_name", "subtopic", "story"]


def sample_months():
    news = pd.DataFrame(samples.articles()).rename(columns={"body": "text"})[["title", "text"]]
    news.insert(0, "id", [f"a{number:03}-x{number % 7}" for number in news.index])
    news["url"] = "https://news.example/" + news.id
    news["date"] = [f"2024-{n % 3 + 1:02}-{n // 3 % 28 + 1:02}" for n in news.index]
    return by_month(news)


def broadcast_months(real_data):
    return by_month(pd.read_parquet(real_data / "stories/broadcast.parquet"))


def by_month(news):
    news = news.sort_values(["date", "id"])
    return [rows.reset_index(drop=True) for _, rows in news.groupby(news.date.str[:7])][:3]


def save(rows, path):
    path.parent.mkdir(exist_ok=True)
    rows.to_csv(path, index=False)
    return path


def places(folder):
    return pd.read_parquet(folder / "assignments.parquet", columns=PLACES)


def holding(folder, *texts):
    """The files that have any of these texts, however they are packed."""
    found = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        if path.suffix == ".parquet":
            content = str(pd.read_parquet(path).to_numpy().tolist())
        else:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            content = data.decode(errors="replace")
        found += [path.relative_to(folder)] * any(text in content for text in texts)
    return found
