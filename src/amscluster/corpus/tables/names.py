"""The names that columns usually go by."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from amscluster.corpus.options import MissingColumnError

# Within a role, earlier names are preferred; two names for the text are ambiguous.
USUAL_NAMES = {
    "text": """text content contents body article document fulltext articletext articlebody
        articlecontent bodytext maintext newstext newscontent contentencoded 正文 内容 內容 內文
        文本 全文 文章 新闻内容 新聞內容 新闻正文 新聞正文 文章内容 文章內容 正文内容 正文內容
        文本内容 文章正文 微博正文 微博内容 博文内容""",
    # These are the text only where nothing fuller is.
    "summary": """summary abstract description desc digest snippet excerpt sentence 摘要 简介 簡介
        导语 描述 内容摘要 文章摘要 评论内容""",
    "id": """id docid documentid articleid newsid docno identifier uuid 编号 編號 文章id 新闻id
        文档id 文章编号 新闻编号 文档编号 序号 序號""",
    "label": """label category class topic labelname categoryname section sectionname channel 类别
        類別 分类 分類 标签 標籤 类目 新闻类别 新闻分类 栏目 欄目 频道 頻道 主题 主題""",
    "title": """title headline articletitle newstitle contenttitle webtitle heading 标题 標題
        新闻标题 新聞標題 文章标题 文章標題 题目 題目 题名 題名 篇名""",
    "url": """url link articleurl sourceurl contenturl weburl permalink 链接 連結 鏈接 网址 網址
        原文链接 新闻链接 文章链接 微博链接""",
    "date": """date pubdate publishdate publisheddate publicationdate datepublished datepublish
        published publishedat pubtime publishtime publishedtime webpublicationdate releasedate
        posttime postdate dcdate datetime time timestamp createdat createtime createdtime ctime
        seendate 日期 发布日期 發布日期 發佈日期 发布时间 發布時間 發佈時間 发表时间 發表時間
        发表日期 发文时间 发文日期 出版日期 报纸日期 新闻时间 时间 時間 创建时间""",
}
# These help to find no header, since notes above a table name its source too.
SOURCE_NAMES = """outlet outletname medianame sourcename newssource publication publicationname
    publisher newspaper 媒体名称 媒體名稱 来源媒体 來源媒體 发布媒体 媒体来源 媒體來源 媒体 媒體
    新闻来源 新聞來源 文章来源 文章來源 来源网站 来源名称 信息来源 稿件来源 稿源 信源 报纸名称
    报刊名称 报纸 報紙 报刊 报名 文献来源 公众号 公众号名称 发布机构 发布单位 source 来源 來源 出处
    出處 media sitename site website 网站名称 網站名稱 站点名称 网站 網站 站点 feedname feedtitle
    feed sourcedomain domain platformname platform 平台名称 来源平台 发布平台 平台 parsedsource"""
TIME_NAMES = ("parsedtime", "timeofday", "时刻", "時刻")  # beside the usual names of a date
_ROLES = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
# A longer name that ends or begins with one of these may have the role, as note_id has.
_STEMS = {
    "text": "text content body 正文 内容 內容",
    "summary": "summary abstract description desc 摘要 简介 描述",
    "id": "id uuid guid 编号 編號",
    "label": "label category 类别 類別 分类 分類",
    "title": "title headline 标题 標題",
    "url": "url link href 链接 連結 鏈接 网址 網址",
    "date": "date time datetime timestamp 日期 时间 時間",
}
_STEM_ROLES = {stem: role for role, stems in _STEMS.items() for stem in stems.split()}
_CHINESE_STEM = re.compile("|".join(stem for stem in _STEM_ROLES if not stem.isascii()))
# Words that show a column to be about something else than the document, as in user_id.
_OTHER_SUBJECT = re.compile(
    r"\b(?:user|author|creator|account|profile|avatar|ima?ge?|pic|picture|photo|cover|thumb|icon"
    r"|thumbnail|download|play|music|audio|parent|root|reply|retweet|quote|feed|site|job|channel"
    r"|platform|source|task|crawl|scrape|fetch|collect|insert|add|update|modify|modified|last"
    r"|birth|register|count|num|len|length|type|lang|language|score|hash|zone|format|sub|pred"
    r"|predicted|cluster|sentiment|is|has|reading|start|end)(?:e?d|s)?\b"
    r"|用户|作者|博主|账号|主页|头像|图片|封面|下载|采集|抓取|爬取|入库|更新|修改|注册|导出|长度|字数"
    r"|类型|情感|副|父|源|开始|结束"
)
PROSE_ROLES = frozenset(["text", "summary", "title"])
_BILINGUAL = re.compile(r"([a-z]+)/?([一-鿿]+)|([一-鿿]+)/([a-z]+)")


def plain(name: str) -> str:
    """A name without its case, width, spacing and any bracketed note."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=.)\([^()]*\)\s*$|[\s_.:-]", "", name)


def name_parts(name: str) -> list[str]:
    """The plain name, and the halves of one in two languages, such as Title-题名."""
    name = plain(name)
    return [name, *filter(None, found.groups() if (found := _BILINGUAL.fullmatch(name)) else ())]


@lru_cache(maxsize=4096)
def usual_name(name: str) -> str:
    """The plain name, or the half of it that is usual."""
    parts = name_parts(name)
    return next((part for part in parts if part in _ROLES), parts[0])


def role_of(name: str) -> str | None:
    """The role, such as "text" or "date", of which this is a usual name."""
    return _ROLES.get(usual_name(name))


@lru_cache(maxsize=4096)
def likely_role_of(name: str) -> str | None:
    """The role of a usual name, or of one with a prefix or a suffix, such as note_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", unicodedata.normalize("NFKC", name))
    spaced = re.sub(r"[a-z]+", r" \g<0> ", _CHINESE_STEM.sub(r" \g<0> ", spaced.casefold()))
    if role_of(name) or _OTHER_SUBJECT.search(spaced) or not (words := spaced.split()):
        return role_of(name)
    return _STEM_ROLES.get(words[-1]) or _STEM_ROLES.get(words[0])


def find_column(name: str, option: str, columns: list[str], path: object) -> str:
    """The column that the user named for `option`, whatever its case and spacing."""
    matches = [name] if name in columns else [c for c in columns if plain(c) == plain(name)]
    if len(matches) != 1:
        message = f"{path} has no column {name!r} for {option}. It has {listed(columns)}."
        raise MissingColumnError(message, option)
    return matches[0]


def listed(names: Collection[str]) -> str:
    """The first few names, quoted, for a message."""
    shown = ", ".join(repr(name[:40]) for name in list(names)[:20])
    return shown + (f" and {len(names) - 20} more" if len(names) > 20 else "")
