"""amscluster name, which asks a language model for the names of a run's topics."""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from amscluster.cli.console import progress_bars, say, show_edited
from amscluster.report.outputs import write_outputs
from amscluster.run.edits.folder import FolderEdits
from amscluster.run.folder import RunFolder, changing, reading
from amscluster.run.index import run_folder
from amscluster.run.language_model import KEY_VARIABLE, LanguageModel, question, read_answer
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import typed_id
from amscluster.run.results.sentences import headline_of, plain_line
from amscluster.run.results.summaries import ExampleRows
from amscluster.run.suggested_names import (
    Suggestion,
    name_digest,
    read_suggestions,
    store_suggestions,
)
from amscluster.topics.summary import Topic
from amscluster.util.errors import InputError
from amscluster.util.language import Language, worded

_KEYWORDS = 10
_HAN = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class _Request:
    topic: Topic
    quoted: list[int]  # the keys of the documents whose headlines it has
    text: str


def name(args: argparse.Namespace) -> None:
    if not 0 < args.timeout <= 86_400:
        raise InputError(f"--timeout {args.timeout:g}: expected seconds, up to a day's.")
    folder, server = run_folder(args.run), LanguageModel(args.url, args.model, args.timeout)
    with reading(folder, args.run_input) as opened:
        requests = list(_requests(opened, args.again, args.language))
    if not requests:
        say(
            worded(
                "Every topic has your name or a suggested one, so nothing is sent. To ask for "
                "new suggestions, add --again.",
                "每个主题都已有您起的名称或模型建议的名称，"
                "因此不会发送任何内容。要重新生成，请加上 --again。",
            )
        )
        return
    say(*_announcement(server, len(requests), args.dry_run))
    if args.dry_run:
        for request in requests:
            say("", f"[{typed_id(request.topic.level, request.topic.id)}]")
            say(*request.text.splitlines())
        return
    answers: list[Suggestion] = []
    try:
        _ask(server, requests, answers)
    finally:  # the answers so far may have been paid for
        if answers:
            _store(folder, args.run_input, answers, len(requests))
    if not answers:
        raise InputError(f"No answer of {args.model} held a name, so nothing has changed.")


def _requests(opened: RunFolder, again: bool, language: Language | None) -> Iterator[_Request]:
    """One for each topic and subtopic that has documents and wants a name, the topics first."""
    run = opened.run()
    corrected = FolderEdits(opened.path, run).apply(run, opened.model, opened.staging, [])
    examples = ExampleRows(EditedRun.of(run, corrected).placed)
    answered = {(each.level, each.id, each.replaces) for each in read_suggestions(run.archive)}
    for topic in corrected.own_topics:
        is_answered = (topic.level, topic.id, name_digest(topic)) in answered
        if topic.by_user or (is_answered and not again):
            continue
        if not len(rows := examples.typical(topic.id, topic.level)):
            continue
        documents = run.take("documents", rows, ["title", "text"]).to_pylist()
        headlines = [headline_of(each["title"], each["text"]) for each in documents]
        keywords = [plain_line(word) for word in topic.keywords[:_KEYWORDS]]
        is_chinese = 2 * sum(bool(_HAN.search(line)) for line in headlines) > len(headlines)
        text = question(keywords, headlines, language or ("zh" if is_chinese else "en"))
        yield _Request(topic, run.keys[rows].tolist(), text)


def _announcement(server: LanguageModel, count: int, is_dry: bool) -> Iterator[str]:
    model, address = server.model, server.address
    yield worded(
        f"{'Would send' if is_dry else 'Sending'} {count:,} request{'s' * (count != 1)} to "
        f"{model} at {address}, one for each topic or subtopic. Each has up to {_KEYWORDS} "
        "keywords and 5 typical headlines, and nothing else of your documents. The headline of "
        "a text with no title is its first sentence, or all of a very short text.",
        f"{'预览：' * is_dry}将向 {address} 的 {model} 发送 {count:,} 个请求，"
        f"每个主题或子主题一个。每个请求只含至多 {_KEYWORDS} 个关键词和 5 条典型标题，"
        "不含文档的其他内容。没有标题的文本以首句为标题，很短的文本则以全文为标题。",
    )
    if server.key:
        yield worded(
            f"The key in {KEY_VARIABLE} goes with them.", f"请求会带上 {KEY_VARIABLE} 中的密钥。"
        )


def _ask(server: LanguageModel, requests: list[_Request], answers: list[Suggestion]) -> None:
    """Add each usable answer to `answers` as it comes."""
    with progress_bars() as progress:
        progress.start("Naming", len(requests))
        for request in requests:
            topic = request.topic
            if answer := read_answer(server.ask(request.text)):
                asked = topic.level, topic.id, name_digest(topic), request.quoted
                answers.append(Suggestion(*asked, *answer, server.model))
            progress.advance(1)


def _store(folder: Path, moved_input: Path | None, answers: list[Suggestion], asked: int) -> None:
    with changing(folder, moved_input) as opened:
        edits = FolderEdits(folder, run := opened.run())
        store_suggestions(opened.archive, answers)
        overview = write_outputs(run, opened.model, edits, opened.staging)
    count = len(answers)
    lines = [
        worded(
            f"Kept {count:,} of {asked:,} answers. A model wrote them, so read them before you "
            "pass them on.",
            f"已保存 {asked:,} 个回答中的 {count:,} 个。它们由模型生成，转发前请先核对。",
        )
    ]
    if count < asked:
        lines.append(worded("Run this again to ask for the rest.", "再次运行即可补齐其余部分。"))
    show_edited(overview, folder, lines)
