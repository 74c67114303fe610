import json
import os
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import samples
import yaml
from projects import SMALL, UNDRAWN, Project

from amscluster import ams_scores
from amscluster.workflow.config import Config, IsomapConfig, load_config
from amscluster.workflow.digests import PACKAGES

ALWAYS = {"provenance": 1, "report": 1}  # they show the config
SCORES = ALWAYS | {"scores": 1, "score_figures": 1}
RUNS = SCORES | {"runs": 2, "ensemble": 4}
EMBED = RUNS | {"embed": 2, "similarity_figure": 1}
ONE_SELECTOR = SCORES | {"embed": 1, "runs": 1, "ensemble": 2, "similarity_figure": 1}
FIT = SCORES | {"fit": 1, "assign": 1, "deliver": 1, "start_run": 1, "cluster_report": 1}
WORDS = EMBED | FIT | {"count": 1, "tfidf": 1}
EVERYTHING = WORDS | {"corpus": 1, "classes": 1}
SHARDS = EMBED | {"count": 3, "tfidf": 1, "assign": 3, "stories": 3}
SHARDS |= {"deliver": 1, "start_run": 1, "cluster_report": 1}
VARIANT = ALWAYS | {"compare": 1, "variant0_scores": 1}
VARIANT |= {"variant0_embed": 2, "variant0_runs": 2, "variant0_ensemble": 4}

# A new value for each key, and the jobs that it must rerun: no more and no fewer.
CHANGES = {
    "source": ("copy/news.parquet", ALWAYS),  # the same documents
    "name": ("other", EVERYTHING),
    "updates": (["copy/*.parquet"], ALWAYS | {"update": 1, "cluster_report": 1}),
    "n_clusters": (3, FIT),
    "seed": (1, EMBED | FIT),
    "repeats": (2, SCORES | {"runs": 2, "repeat": 4}),
    "selectors": (["tfidf", "chi", "mi"], ONE_SELECTOR),
    "metrics": (["euclidean", "cosine", "cityblock"], RUNS),
    "ensemble_sizes": ([4, 8, 12], SCORES | {"ensemble": 2}),
    "n_terms": (100, EMBED),
    "selector_labels": ("inferred", ONE_SELECTOR | {"inferred": 1}),
    "isomap.neighbors": (7, EMBED),
    "isomap.dimensions": (6, EMBED),
    "optimiser": ("k-means++", RUNS),
    "compare": ({"few": {"n_terms": 100}}, VARIANT),
    "figure_language": ("zh", ALWAYS | {"similarity_figure": 1, "score_figures": 1}),
    "tables": (["iris"], ALWAYS | {"table": 1, "table_summary": 1}),
    "text_column": ("text", EVERYTHING),
    "id_column": ("id", EVERYTHING),
    "label_column": ("kind", EVERYTHING),
    "title_column": ("title", EVERYTHING),
    "date_column": ("date", EVERYTHING),
    "source_column": ("kind", EVERYTHING),
    "weight_column": ("id", EVERYTHING),
    "date_order": ("dmy", EVERYTHING),
    "encoding": ("utf-8", EVERYTHING),
    "segmenter": ("jieba", WORDS),
    "dictionary": ("words.txt", WORDS),
    "stop_words": ("words.txt", WORDS),
    "embedding_model": ("some/model", FIT),
    "embedding_prompt": ("query: ", FIT),
    "vectors": ("vectors.npy", FIT),
    "sample_size": (50, FIT),
    "learn_from": ("kind", FIT),
    "categories": ("categories.yaml", FIT),
    "only_categories": (True, FIT),
    "shards": (3, SHARDS),
    # tests/crawler/test_config.py has a row for each of its keys, and test_sample.py runs some.
    "crawl": ({"per_category": 7}, ALWAYS),
}


def change(project, *keys):
    (project.folder / "copy").mkdir(exist_ok=True)
    shutil.copy(project.folder / "news.parquet", project.folder / "copy")
    (project.folder / "words.txt").write_text("学校\n今年以来\n", "utf-8")
    np.save(project.folder / "vectors.npy", np.random.default_rng(0).normal(size=(60, 4)))
    (project.folder / "categories.yaml").write_text("学校: [学生, 老师]\n", "utf-8")
    needs = {"embedding_prompt": "embedding_model", "only_categories": "categories"}
    for key in (*keys, *(needs[key] for key in keys if key in needs)):
        section, _, name = key.partition(".")
        value = CHANGES[key][0]
        project.config[section] = project.config.get(section, {}) | {name: value} if name else value


def test_every_key_has_a_row():
    keys = {*Config.model_fields, *(f"isomap.{key}" for key in IsomapConfig.model_fields)}
    assert set(CHANGES) == keys - {"isomap"}


def test_config_yaml_shows_every_default():
    shown = yaml.safe_load((samples.ROOT / "config.yaml").read_text("utf-8"))
    defaults = Config().model_dump()
    assert (set(shown), set(shown["crawl"])) == (set(defaults), set(defaults["crawl"]))
    assert load_config(shown).model_dump() == defaults


@pytest.mark.parametrize("key", CHANGES)
def test_a_change_reruns_exactly_what_uses_it(project, key):
    change(project, key)
    assert project.pending() == CHANGES[key][1]


def test_changes_end_in_the_results_of_a_clean_run(project, finished, tmp_path):
    # Each step reruns less than the one before, so that some results of every step are compared.
    steps = [
        ["dictionary", "stop_words", "n_terms", "isomap.neighbors", "isomap.dimensions", "seed"],
        ["metrics", "optimiser", "selector_labels", "vectors", "sample_size", "n_clusters"],
        ["ensemble_sizes", "source", "crawl"],
    ]
    clean = Project.create(tmp_path / "clean")
    for keys in steps:
        change(project, *keys)
        change(clean, *keys)
        project.run(*UNDRAWN)
    clean.run(*UNDRAWN)
    assert project.results() == clean.results() != finished.results()
    assert not project.pending(*UNDRAWN)


def test_categories_change_the_topics_and_nothing_of_the_study(project, finished):
    change(project, "learn_from", "categories", "only_categories")
    project.run(*UNDRAWN)
    now, before = project.results(), finished.results()
    assert now["clusters/assignments.parquet"]["cluster_name"] == list("ab") * 30
    study = [name for name in before if name.split("/")[0] in ("matrices", "clusterings", "ams")]
    assert study
    assert [now[name] for name in study] == [before[name] for name in study]
    (project.folder / "categories.yaml").write_text("医院:\n", "utf-8")
    assert project.pending(*UNDRAWN)["fit"] == 1


def test_adding_and_removing_parts_of_the_grid(project, finished):
    out = project.folder / "results/news"
    files = [f for part in ("clusterings", "matrices", "ams") for f in out.glob(f"{part}/**/*.*")]
    before = [file.stat().st_mtime_ns for file in files]
    project.config["ensemble_sizes"] = [4, 8, 240]
    project.run(*UNDRAWN)
    assert [file.stat().st_mtime_ns for file in files] == before
    # Its runs span two blocks.
    tables = [pq.read_table(out / f"clusterings/chi/{m}/T240.parquet") for m in SMALL["metrics"]]
    runs = [run for each in tables for run in each.drop_columns("id").to_pydict().values()]
    facts = [json.loads(each.schema.metadata[b"amscluster"])["runs"] for each in tables]
    assert len(runs) == 240
    np.testing.assert_allclose([run["ss"] for each in facts for run in each], ams_scores(runs))

    project.config |= {"ensemble_sizes": [8], "selectors": ["chi"]}
    assert project.pending() == SCORES | {"similarity_figure": 1}
    project.config["metrics"] = ["cosine"]
    project.run()
    results = project.results()
    assert [f for f in results if f.startswith("clusterings")] == [
        "clusterings/chi/cosine/T8.parquet"
    ]
    assert set(results["scores.parquet"]["selector"]) == {"chi", "all_terms"}
    assert "euclidean" not in results["scores.parquet"]["method"]


def test_many_shards_share_fewer_story_searches(project):
    pending = project.pending("cluster_report", "--config", "shards=60")
    assert (pending["assign"], pending["stories"]) == (60, 50)
    assert "--shard 49 --shards 50" in project.run("-np", "deliver", "--config", "shards=60")


def test_content_decides_and_time_stamps_do_not(project):
    source = project.folder / "news.parquet"
    source.touch()
    assert not project.pending()
    samples.write_corpus(source, 11)
    os.utime(source, (0, 0))
    assert project.pending() == EVERYTHING


def test_files_of_a_folder_and_word_lists(tmp_path):
    project = Project.create(tmp_path, source="docs", stop_words="stop.txt", shards=2)
    for number, article in enumerate(samples.articles(2)):
        (tmp_path / "docs" / article["category"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / f"docs/{article['category']}/{number}.txt").write_text(article["body"], "utf-8")
    (tmp_path / "stop.txt").write_text("记者", "utf-8")
    target = "results/docs/matrices/tfidf.parquet"
    project.run(target)
    assert len(project.results("docs")["corpus.parquet"]["id"]) == 10
    assert not (tmp_path / "results/docs/scores.csv").exists()
    (tmp_path / "stop.txt").write_text("学校", "utf-8")
    assert project.pending(target) == {"count": 2, "tfidf": 1}
    file = tmp_path / "docs/edu/0.txt"
    original = file.read_bytes()
    for edit in (file.unlink, lambda: file.write_bytes(original + b"more")):
        edit()
        assert project.pending("corpus") == {"extract": 2, "corpus": 1}
    file.write_bytes(original)
    assert not project.pending("corpus")
    file.with_name("new.txt").write_bytes(original)
    assert project.pending("corpus") == {"extract": 2, "corpus": 1}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("report/html/templates/base.html", {"report": 1, "cluster_report": 1}),
        ("report/html/run_page.py", {"report": 1, "cluster_report": 1}),
        ("text/selectors.py", EMBED),
        ("topics/naming.py", FIT),
        ("cli/console.py", {}),
    ],
)
def test_a_change_to_the_code(project, tmp_path, file, expected):
    for name, folder in PACKAGES.items():
        shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("*.nb?"))
    with (tmp_path / "amscluster" / file).open("a") as source:
        source.write("\n")
    project.env["PYTHONPATH"] = str(tmp_path)
    untouched = {"provenance"}
    assert project.pending() == {k: v for k, v in expected.items() if k not in untouched}
