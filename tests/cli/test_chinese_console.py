"""What the commands print in Chinese."""

import ast
import re
from pathlib import Path

import pandas as pd
import samples
from commands import amscluster

from amscluster.cli import console

NEWS = pd.DataFrame(samples.articles())[["title", "body", "category"]]
NEWS = NEWS.assign(id=NEWS.index + 1000, date=[f"2024-03-{1 + n % 9:02}" for n in NEWS.index])
# Two words in a row would be English. These are commands and files, which stay as they are typed.
ENGLISH = re.compile(r"[A-Za-z]{2,}[,:]? [a-z]{2,}|^[A-Z][a-z]+:", re.MULTILINE)
TYPED = re.compile(r"amscluster:? \w*|edits\.yaml.*?: |\S*/\S*")


def test_a_days_commands_speak_chinese(tmp_path, monkeypatch):
    out, first, later = tmp_path / "out", tmp_path / "first.csv", tmp_path / "later.csv"
    is_later = NEWS.category == "war"
    NEWS[~is_later].to_csv(first, index=False)
    NEWS[is_later].assign(date="2024-03-10").to_csv(later, index=False)
    id = NEWS.id[~is_later].iloc[0]
    commands = [
        ("所用的列：正文 'body'", "cluster", first, "--out", out, "--n-clusters", 4),
        ("新主题 4：", "update", out, later),
        ("新增 0 篇，修订 0 篇，已有 160 篇", "update", out, first),
        ("没有任何变化", "undo", out),
        ("现名“体育”", "edit", out, "--rename", "0=体育", "--watch", "球=比赛"),
        ("已撤销：", "edit", out, "--take-back"),
        ("共隐藏 1 篇文档", "edit", out, "--hide", f"#{id}"),
        (f"未应用，因为本次结果中没有文档 '{id}'", "remove", out, "--ids", id),
        ("移出 40 篇文档", "undo", out),
        ("与各主题都不太相符", "predict", out, later, "--out", tmp_path / "predicted"),
    ]
    for expected, *arguments in commands:
        printed = amscluster(*arguments, "--language", "zh")
        assert expected in printed
        assert ENGLISH.findall(TYPED.sub("", printed)) == []
    assert "Report: " in amscluster("edit", out)
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert "报告：" in amscluster("edit", out)
    assert "Report: " in amscluster("edit", out, "--language", "en")


def test_every_step_of_a_progress_bar_has_its_chinese():
    steps = {
        node.args[0].value
        for file in Path(console.__file__).parents[1].rglob("*.py")
        if "progress.start(" in (code := file.read_text("utf-8"))
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "progress.start"
    }
    assert steps == set(console._CHINESE_STEPS)
