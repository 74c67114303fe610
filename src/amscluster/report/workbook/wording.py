"""The workbook's fixed texts, which the code has in English, and their Chinese."""

from amscluster.run.results.overview import CHINESE_LEVELS
from amscluster.util.language import Language, Words, said

OVERVIEW, STORIES, RISING, BY_DATE, NOTES = "Overview", "Stories", "Rising", "By date", "Notes"
COMPARED, NO_TOPIC = "Compared", "No topic"

_CHINESE = {
    # Sheets
    **{OVERVIEW: "概览", STORIES: "事件", RISING: "正在升温", BY_DATE: "按日期", NOTES: "说明"},
    **{NO_TOPIC: "无主题", "Topic {id}": "主题 {id}", " (topic {id})": "（主题 {id}）"},
    # Headings, and values that are ours
    **{"Number": "序号", "Topic": "主题", "Subtopic": "子主题", "Name": "名称", "Level": "层级"},
    **{"Documents": "文档数", "Share": "占比", "Keywords": "关键词", "Date": "日期", "All": "全部"},
    **{"First date": "最早日期", "Last date": "最晚日期", "New in update": "新增于第几次更新"},
    **{"Recent": "近期文档数", "Expected": "预期文档数", "Score": "得分"},
    **{"In topic": "所属主题", "In subtopic": "所属子主题", "About": "项目", "Note": "说明"},
    **CHINESE_LEVELS,
    # Captions
    "{source}: {documents} in {topics}": "{source}：{documents}，{topics}",
    **{"{count:,} document": "{count:,} 篇文档", "{count:,} documents": "{count:,} 篇文档"},
    **{"{count:,} topic": "{count:,} 个主题", "{count:,} topics": "{count:,} 个主题"},
    **{"on {last}": "{last}", "from {first} to {last}": "{first} 至 {last}", ", ": "，"},
    "Stories: two or more documents about one event, the largest first": (
        "事件：报道同一件事的两篇或更多文档，从大到小排列"
    ),
    "No two documents share an event": "没有两篇文档报道同一件事",
    "Rising {period}: documents, against what the past and the volume predict": (
        "{period} 正在升温的内容：实际文档数与按此前占比推算的文档数"
    ),
    "Nothing rose {period}": "{period} 没有明显升温的内容",
    **{COMPARED: "对比", "By": "对比方式", "Group": "分组", "Stands out in": "最突出的主题"},
    **{"Outlet": "媒体", "Period": "时段", "Outlets": "媒体数", "First outlet": "最早的媒体"},
    **{"Weight": "权重合计", "Description": "简介"},
    "Topics compared: the share of each group's documents that each topic has": (
        "主题对比：每组文档中各主题所占的比例"
    ),
    # Charts
    **{"Documents by topic": "各主题的文档数", "Documents by day": "每日文档数"},
    " (the {count} largest topics)": "（最大的 {count} 个主题）",
}


class Say:
    """Gives a fixed text in one language, with values in its {fields}."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, text: str | Words, **values: object) -> str:
        words = (text, _CHINESE[text]) if isinstance(text, str) else text
        return said(words, self.language).format(**values)

    def counted(self, count: int, thing: str) -> str:
        return self(f"{{count:,}} {thing}{'s' * (count != 1)}", count=count)

    def period(self, first: object, last: object) -> str:
        text = "on {last}" if first == last else "from {first} to {last}"
        return self(text, first=first, last=last)
