"""The whole workbook, and its sheet of notes."""

from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa

from amscluster import __version__
from amscluster.report.workbook.documents import document_sheets
from amscluster.report.workbook.file import write_sheets
from amscluster.report.workbook.limits import Changes, fitted
from amscluster.report.workbook.row_order import RowOrder
from amscluster.report.workbook.sheets import Column, Sheet, SheetNames
from amscluster.report.workbook.summary import SummarySheets
from amscluster.report.workbook.wording import (
    BY_DATE,
    COMPARED,
    NO_TOPIC,
    NOTES,
    OVERVIEW,
    RISING,
    STORIES,
    Say,
)
from amscluster.run.results.edited_run import EditedRun
from amscluster.util.language import Language, Words
from amscluster.util.progress import SILENT, Progress
from amscluster.util.urls import without_secrets

_GUIDE: dict[str | Words, Words] = {
    ("Made by", "生成工具"): (
        f"amscluster {__version__}, which finds and names the topics from the texts.",
        f"amscluster {__version__}，它根据文本发现主题并为之命名。",
    ),
    ("Topics' sheets", "各主题的工作表"): (
        "Documents stand by subtopic, the newest first, and a story's together. A name in "
        "Overview, Stories or Rising leads to its rows until you sort them anew.",
        "文档按子主题排列，新的在前，同一事件的排在一起。点击“概览”“事件”或“正在升温”中的名称，"
        "可跳到相应的行（重新排序后不再准确）。",
    ),
    ("To correct a topic", "如何更正主题"): (
        "Type another topic's name in a document's Topic cell, and save the workbook. Then run: "
        "amscluster edit DIR --from FILE.xlsx",
        "在文档的“主题”一栏填入另一个主题的名称并保存，然后运行："
        "amscluster edit 结果文件夹 --from 文件.xlsx",
    ),
    ("Confidence", "置信度"): (
        "Near 1 deep inside a topic, and 0.5 or less on a border. It ranks documents, and is not "
        "a probability.",
        "位于主题深处时接近 1，位于两个主题的交界时为 0.5 或更低。它只用于排序，不是概率。",
    ),
    STORIES: (
        "A story is listed under the subtopic that holds most of it. Some of its documents may be "
        "in other topics.",
        "事件列在包含它最多文档的子主题之下，其中部分文档可能属于其他主题。",
    ),
    RISING: (
        "The score is in standard deviations above what was expected. Reprints count once, and "
        "with a weight column, documents of greater weight count more.",
        "得分表示比预期高出几个标准差。转载只计一次；若指定了权重列，权重大的文档计得更多。",
    ),
    NO_TOPIC: (
        "Documents that are empty, or have no word that the topics know.",
        "没有内容、或不含任何已知词的文档。",
    ),
}
_SAMPLE = (
    "The articles are model-written samples, and report nothing real.",
    "文章是模型撰写的示例，内容均属虚构。",
)


def write_workbook(
    edited: EditedRun,
    remarks: list[str],
    path: Path,
    progress: Progress = SILENT,
    language: Language = "en",
) -> list[str]:
    """Gives what was changed to suit Excel, which the workbook says too, with the `remarks`."""
    run, changes, say = edited.run, Changes(), Say(language)
    reserved = map(say, (OVERVIEW, STORIES, RISING, BY_DATE, COMPARED, NOTES, NO_TOPIC))
    names = SheetNames(reserved, changes, say)
    addresses = run.columns("documents", ["url"])["url"]
    order = RowOrder(edited, names, addresses.null_count < len(addresses), say(NO_TOPIC))
    summary = SummarySheets(edited, order, names, changes, say).sheets()
    with TemporaryFile() as spill:
        topics = document_sheets(edited, order, changes, spill, progress, say)
        changed = list(changes.notes(language))
        notes = [(say(("Changed for Excel", "为适应 Excel 所作的改动")), note) for note in changed]
        notes += [(say(("Corrections", "更正")), without_secrets(remark)) for remark in remarks]
        notes += [(say(("Sample", "示例")), say(_SAMPLE))] * run.origin.model_written
        notes += [(say(about), say(note)) for about, note in _GUIDE.items()]
        progress.start("Writing", len(edited.placed))
        write_sheets([*summary, _notes(notes, say), *topics], path)
    return changed


def _notes(notes: list[tuple[str, str]], say: Say) -> Sheet:
    columns = [Column("about", say("About"), "text", 26), Column("note", say("Note"), "text", 90)]
    texts = [fitted(pa.chunked_array([each]), Changes()) for each in zip(*notes, strict=True)]
    return Sheet(say(NOTES), columns, [pa.table(texts, ["about", "note"])], len(notes), lines=2)
