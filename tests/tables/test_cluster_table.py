import csv
import json
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from lxml import html
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from amscluster import InputError
from amscluster.corpus.numbers.options import TableOptions
from amscluster.study.tables.names import in_chinese
from amscluster.study.tables.options import FitOptions
from amscluster.study.tables.run import cluster_table, predict_table

POINTS, TRUTH = make_blobs([60, 40, 20], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def run(tmp_path):
    def run(header, rows, missing="stop", **fitting):
        path = write(tmp_path / "in.csv", header, rows)
        return cluster_table(
            path, tmp_path / "out", TableOptions(missing=missing), FitOptions(**fitting)
        )

    return run


def test_outputs(run, tmp_path):
    rows = [[f"r{at}", *point, TRUTH[at]] for at, point in enumerate(POINTS)]
    result = run(["编号", "x", "y", "cluster"], rows)
    assert (result.choice.k, result.model.scaling.method, result.agreement) == (3, "none", (1, 1))
    found = pq.read_table(tmp_path / "out/assignments.parquet").to_pydict()
    names = ["id", "cluster", "confidence", "cluster_name", "编号", "x", "y", "input_cluster"]
    assert list(found) == names
    assert (found["id"][:2], found["cluster"]) == (["r0", "r1"], TRUTH.tolist())
    assert found["x"] == POINTS[:, 0].tolist()
    centres = np.array([POINTS[k == TRUTH].mean(axis=0) for k in range(3)])
    nearest, second, _ = np.sort(np.linalg.norm(POINTS[:, None] - centres, axis=2)).T
    np.testing.assert_allclose(found["confidence"], 1 - nearest / second)
    with (tmp_path / "out/clusters.csv").open(encoding="utf-8-sig") as file:
        clusters = list(csv.DictReader(file))
    assert [each["size"] for each in clusters] == ["60", "40", "20"]
    assert clusters[2]["name"].startswith("high y")
    np.testing.assert_allclose([float(each["mean_x"]) for each in clusters], centres[:, 0])


def test_uneven_columns_are_scaled_and_reported_in_their_own_units(run):
    wine = load_wine()
    result = run(wine.feature_names, wine.data)
    assert (result.model.scaling.method, result.choice.k) == ("standard", 3)
    assert adjusted_rand_score(wine.target, result.clusters) > 0.85
    np.testing.assert_allclose(result.centres()[0][0], wine.data[result.clusters == 0].mean(axis=0))
    unscaled = run(wine.feature_names, wine.data, scale="none", n_clusters=3)
    assert adjusted_rand_score(wine.target, unscaled.clusters) < 0.5


def test_neither_labels_nor_the_order_of_rows_change_the_clusters(run):
    noise = np.random.default_rng(0).random((200, 3))
    plain = run("abc", noise).clusters
    labelled = run([*"abc", "label"], np.column_stack([noise, np.arange(200) % 2 * 99])[::-1])
    np.testing.assert_array_equal(labelled.clusters[::-1], plain)


def test_missing_values_are_skipped_or_filled_on_request(run):
    rows = POINTS.tolist()
    rows[5][1] = ""
    skipped = run("xy", rows, missing="skip")
    assert np.flatnonzero(skipped.clusters != TRUTH).tolist() == [5]
    assert skipped.clusters[5] == -1
    filled = run("xy", rows, missing="fill")
    assert filled.points[5, 1] == np.median(np.delete(POINTS[:, 1], 5))


def test_fewer_distinct_rows_than_k(run, tmp_path):
    rows = [[1.5, 2], [3.5, 1], [1.5, 2], [3.5, 1]]
    with pytest.raises(InputError, match=r"in\.csv: 2 of its 4 rows are distinct, too few for 3"):
        run("ab", rows, n_clusters=3)
    assert not (tmp_path / "out").exists()
    assert run("ab", rows).clusters.tolist() == [0, 1, 0, 1]


def test_one_column(run):
    assert run("x", POINTS[:, :1]).choice.k == 2


def test_a_large_table_is_finished_on_all_rows(run, monkeypatch):
    monkeypatch.setattr("amscluster.study.tables.run.SWARM_ROWS", 50)
    result = run("xy", POINTS, n_clusters=3)
    np.testing.assert_allclose(result.model.centres[0], POINTS[TRUTH == 0].mean(axis=0))


def test_its_own_output_gives_the_same_clusters(run, tmp_path):
    first = run("xy", POINTS)
    again = cluster_table(
        tmp_path / "out/assignments.csv", tmp_path / "b", TableOptions(), FitOptions()
    )
    assert again.model.features == ["x", "y"]
    np.testing.assert_array_equal(again.clusters, first.clusters)


def test_a_saved_model_assigns_new_rows_by_column_name(run, tmp_path):
    run("xy", POINTS * [1, 1000])
    model, new = tmp_path / "out/model", write(tmp_path / "new.csv", "yzx", [[9000, 1, 0.5]])
    assert predict_table(model, new, tmp_path / "p", TableOptions()).clusters.tolist() == [2]
    with pytest.raises(InputError, match="no column 'y'"):
        predict_table(model, write(new, "xz", [[1.5, 2]]), tmp_path / "p", TableOptions())
    stored = json.loads((model / "table.json").read_text("utf-8"))
    for damage in ({"format": 99}, {"centres": [[1.0]]}, {"scaling": None}):
        (model / "table.json").write_text(json.dumps(stored | damage))
        with pytest.raises(InputError, match="not a model that can be used"):
            predict_table(model, new, tmp_path / "p", TableOptions())


def test_names_tell_many_clusters_apart_by_their_means(run):
    grid = 20.0 * np.array([(x, y) for x in range(6) for y in range(6)])
    result = run("xy", make_blobs(720, centers=grid, random_state=0)[0], n_clusters=36)
    assert len(set(result.model.names)) == 36
    for name, mean in zip(result.model.names, result.centres()[0], strict=True):
        if "≈" in name:
            assert [float(part[4:]) for part in name.split(", ")] == pytest.approx(mean, abs=0.5)


@pytest.mark.parametrize(
    ("name", "chinese"),
    [
        ("high proline, low ash", "proline 高, ash 低"),
        ("low price, 收入高", "price 低, 收入高"),
        ("high tide ≈ 2.5, y ≈ 1", "high tide ≈ 2.5, y ≈ 1"),
        ("near the average", "接近平均"),
    ],
)
def test_names_for_chinese_readers(name, chinese):
    assert in_chinese(name) == chinese


def english(path):
    page = html.fromstring(path.read_text("utf-8"))
    for chinese in page.find_class("zh"):
        chinese.drop_tree()
    return page


def test_the_profile_has_every_column_that_a_name_mentions(run, tmp_path):
    points = np.random.default_rng(0).normal(size=(300, 30)) + 9 * np.eye(30)[np.arange(300) % 15]
    result = run([f"column_{at}" for at in range(30)], points, n_clusters=15)
    headings = english(tmp_path / "out/report.html").xpath("//table[@class='profile']/thead//th")
    named = {part.split()[1] for name in result.model.names for part in name.split(", ")}
    assert len(named) > 12
    assert named <= {each.text_content() for each in headings}


def test_the_report_names_its_rule_and_calls_a_near_tie_one(run, tmp_path):
    run("abcd", load_iris().data)
    text = english(tmp_path / "out/report.html").get_element_by_id("k").text_content()
    assert "K = 3 scores highest, but 8 is nearly as good" in text
    assert all(words in text for words in ("elbow rule", "Bend of the cost", "number of clusters"))
    run("xy", POINTS)
    assert "K = 3 stands out" in english(tmp_path / "out/report.html").text_content()
    predict_table(tmp_path / "out/model", tmp_path / "in.csv", tmp_path / "p", TableOptions())
    text = english(tmp_path / "p/report.html").text_content()
    assert "saved model" in text
    assert "was given" not in text


def command(*arguments):
    start = "from amscluster.cli.main import main; main()"
    line = [sys.executable, "-c", start, "table", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False)


def test_the_command_reports_its_columns_and_keeps_users_text_as_text(tmp_path):
    header = ["<script>x()</script>", "[/red]\x1b[2J", "=1+1", "label"]
    path = write(tmp_path / "in.csv", header, [[*point, 7, "<b>a"] for point in POINTS])
    done = command(path, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    for expected in ("2 of 4 columns", "[/red] [2J", "(constant): =1+1", "Not scaled", "K = 3"):
        assert expected in done.stdout
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;script&gt;x()" in page
    assert "<script>x()" not in page
    assert "<b>a" not in page
    assert "'=1+1" in (tmp_path / "out/assignments.csv").read_text("utf-8-sig")


def test_the_command_names_a_mistake_without_a_traceback(tmp_path):
    path = write(tmp_path / "in.csv", "ab", [[1, 2.5], [4, "oops"], [2, 3.5]])
    done = command(path, "--out", tmp_path / "out", "--n-clusters", 2)
    assert done.returncode != 0
    assert "row 3, column 'b'" in " ".join(done.stderr.split())
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("mass,size", "{n} {unit},{n}"),
        ("mass ({unit}),size", "{n},{n}"),
        ("mass,size\n{unit},m", "{n},{n}"),
    ],
)
def test_new_rows_in_another_unit_are_refused(tmp_path, header, row):
    for unit in ("kg", "g"):
        rows = [row.format(n=n + 0.5, unit=unit) for n in (1, 2, 3, 11, 12, 13)]
        (tmp_path / f"{unit}.csv").write_text("\n".join([header.format(unit=unit), *rows]))
    fitted = cluster_table(
        tmp_path / "kg.csv", tmp_path / "a", TableOptions(), FitOptions(n_clusters=2)
    )
    again = predict_table(tmp_path / "a/model", tmp_path / "kg.csv", tmp_path / "b", TableOptions())
    assert (again.clusters == fitted.clusters).all()
    with pytest.raises(InputError, match="is in g, and the model's was in kg"):
        predict_table(tmp_path / "a/model", tmp_path / "g.csv", tmp_path / "c", TableOptions())


def test_headers_that_start_alike_keep_what_differs(run, tmp_path):
    question = "How satisfied were you with the following part of our service: "
    parts = ["price", "delivery", "packaging", "support"]
    rows = np.random.default_rng(0).normal(np.eye(4).repeat(30, axis=0) * 9)
    names = run([question + part for part in parts], rows, n_clusters=4).model.names
    assert sorted(name.split(",")[0] for name in names) == sorted(
        f"high How satisfied we…{part}" for part in parts
    )
    page = html.fromstring((tmp_path / "out/report.html").read_text("utf-8"))
    headings = page.xpath("//*[@id='clusters']//thead//th")[2:]
    assert [each.text_content().split("…")[1] for each in headings] == parts


def test_the_page_says_which_check_k_failed_and_one_cluster_has_no_silhouette(run, tmp_path):
    cloud = np.random.default_rng(0).normal(size=(300, 8))
    assert run([*"abcdefgh"], cloud).choice.doubts == ("bend",)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "falls about as fast" in page
    assert '</a> <span class="en">Mean silhouette' in page
    alike = write(tmp_path / "alike.csv", [*"abcdefgh"], cloud[:1] + cloud[:5] / 1000)
    predict_table(tmp_path / "out/model", alike, tmp_path / "alike", TableOptions())
    assert "Mean silhouette" not in (tmp_path / "alike/report.html").read_text("utf-8")
