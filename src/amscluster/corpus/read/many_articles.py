"""Dividing a text that holds many articles: a news database's export, or a file of clippings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from amscluster.corpus.dates import parse_moment
from amscluster.corpus.read.front_matter import (
    HEADING,
    TextArticle,
    is_date_line,
    is_sentence,
    read_article,
)
from amscluster.corpus.tables.fields import field_keys, field_records
from amscluster.corpus.tables.names import role_of

# The lines with which Nexis and ProQuest open each article, and Nexis, Factiva and Wisers close it.
_OPENING = re.compile(
    r"\n[ \t\f]*+(?:\d+ of \d+ DOCUMENTS?|Do[ck]umento? \d+ [a-z]{2,3} \d+)[ \t\r]*(?=\n)"
)
_CLOSING = re.compile(
    r"\n[ \t#]*+(?:End of Document|Document [A-Za-z0-9]{20,30}|文章[编編][号號] ?[:：].{10,40})"
    r"[ \t\r]*(?=\n)"
)
_DETAIL = re.compile(
    r"(?i)(?:length|byline|section|dateline|edition|highlight|author|distribution|series):|body$"
    r"|copyright\W|©|\(c\) |all rights reserved|[\d,]+ (?:words|字)$|by \w+ \w+$"
    r"|.{0,40}\|.{0,20}\d+ ?字"
)
_TRAILER = re.compile(r"(?i)(?:load-date|language|publication-type):|classification$")
_RULE = re.compile(r"([-=_*~—─#])(?: ?\1){2,}$")
_HEAD_LINES = 20
_FEWEST_CLIPPINGS = 3


def exported_articles(text: str) -> list[TextArticle]:
    """The articles between a news database's marks, or none if the text has no such marks."""
    text = f"\n{text}\n"
    parts = _OPENING.split(text)
    if len(parts) > 2 or (len(parts) == 2 and len(parts[0]) < 500):
        return [_exported(part, is_numbered=True) for part in parts[1:]]
    *parts, rest = _CLOSING.split(text)
    if not parts or (len(parts) == 1 and len(rest) > 500):
        return []
    # What follows the last mark is a summary of the search, unless the file was cut short.
    parts += [rest] * any(len(line) > 100 and is_sentence(line) for line in rest.splitlines())
    return [_exported(part, is_numbered=False) for part in parts]


def tagged_articles(text: str) -> list[TextArticle]:
    """The articles of a text with a field to a line, such as Factiva's HD, PD and TD."""
    if not (keys := field_keys(text)):
        return []
    articles = []
    for _, record in field_records(text.splitlines(), keys):
        fields = {role_of(key) or key: value for key, value in reversed(record.items())}
        body = fields.get("text") or fields.get("summary") or ""
        source = fields.get("SN") or fields.get("来源") or fields.get("Source")
        moment = parse_moment(fields.get("date", ""))
        articles.append(TextArticle(body, fields.get("title"), moment, source, fields.get("url")))
    return articles


def clipped_articles(
    text: str, must_be_dated: bool = False, is_word: bool = False
) -> list[TextArticle]:
    """The articles that headings, rules or blank lines part, or none if the parts are no articles.

    A way of dividing that gives most parts a date is preferred to one that does not.
    """
    lines = [line.strip() for line in _unwrapped(text.replace("\f", "\n---\n"))]
    undated: list[TextArticle] = []
    for starts, needs_title in _ways_to_divide(lines, is_word):
        if len(starts) < _FEWEST_CLIPPINGS - 1:
            continue
        bounds = pairwise([0, *starts, len(lines)])
        parts = ("\n".join(x for x in lines[a:b] if x and not _RULE.match(x)) for a, b in bounds)
        # A heading with nothing below it names a section.
        articles = [read_article(part, True) for part in parts if part and not HEADING.match(part)]
        whole = [each for each in articles if _has_body(each) and (each.title or not needs_title)]
        if len(whole) >= max(_FEWEST_CLIPPINGS, 0.8 * (len(articles) - 1)):
            articles = articles[not _has_body(articles[0]) :]  # a cover, or a page's menu
            if 2 * sum(bool(each.moment) for each in whole) > len(whole):
                return articles
            undated = undated or articles
    return [] if must_be_dated else undated


def _ways_to_divide(lines: list[str], is_word: bool) -> Iterator[tuple[list[int], bool]]:
    """For each way, the lines at which parts start, and whether a part needs a title."""
    levels = [len(found[1]) if (found := HEADING.match(line)) else 0 for line in lines]
    yield [at for at, line in enumerate(lines) if _RULE.match(line)], False
    for level in sorted(set(levels) - {0}):
        yield [at for at, its in enumerate(levels) if 0 < its <= level], True
    filled = [at for at, line in enumerate(lines) if line]
    yield [above for above, at in pairwise(filled) if is_date_line(lines[at])], True
    for gap in (2, 1):
        yield [at for above, at in pairwise(filled) if at - above > gap], True
    if is_word:  # in a text file, these could be the short ones among its documents
        kinds = [is_sentence(line, may_ask=True) for line in lines]
        yield (
            [at for at in range(len(lines)) if kinds[at - 1 : at + 2] == [True, False, True]],
            True,
        )


def _has_body(article: TextArticle) -> bool:
    """Whether prose follows the title, and not another heading, a list or a table."""
    first = article.text.split("\n", 4)[:4]
    is_table = "\t" in first[0]
    return not (HEADING.match(first[0]) or is_table) and any(map(is_sentence, first))


def _exported(part: str, is_numbered: bool) -> TextArticle:
    """One article of an export, without the database's details above and below its body."""
    lines = [HEADING.sub(r"\2", line.strip()) for line in _unwrapped(part) if line.strip()]
    lines = [line for line in lines if not _RULE.match(line)]
    if "Body" in lines:  # a cover page may come before the first article's title, source and date
        dates = [at for at, line in enumerate(lines[: lines.index("Body")]) if is_date_line(line)]
        lines = lines[max(dates[-1] - 2, 0) if dates and dates[-1] > 6 else 0 :]
    end = next((at for at, line in enumerate(lines) if at and _TRAILER.match(line)), len(lines))
    head: list[str] = []
    for line in lines[: min(end, _HEAD_LINES)]:
        is_detail = _DETAIL.match(line) or is_date_line(line)
        if head and not is_detail and is_sentence(line, may_ask=True) and len(line) > 40:
            break
        head.append(line)
    dated = next((at for at, line in enumerate(head) if is_date_line(line)), None)
    details = [at for at, line in enumerate(head) if at == dated or _DETAIL.match(line)]
    plain = [at for at in range(len(head)) if at not in details]
    title, source = _title_and_source(head, plain, dated, is_numbered)
    start = max([*details, -1 if title is None else title]) + 1
    stamps = [*([] if dated is None else [head[dated]]), *lines[end : end + 1]]
    return TextArticle(
        re.sub(r"^(?:BODY|Full text):\s*", "", "\n".join(lines[start:end])),
        None if title is None else head[title].removeprefix("HEADLINE:").strip(),
        next(filter(None, (parse_moment(line, local=True) for line in stamps)), None),
        None if source is None else head[source],
    )


def _title_and_source(
    head: list[str], plain: list[int], dated: int | None, is_numbered: bool
) -> tuple[int | None, int | None]:
    """The places of the title and the source among the lines that are no date or detail."""
    above = [at for at in plain if dated is None or at < dated]
    below = [at for at in plain if at not in above]
    if dated is None or not above:
        return next(iter(plain), None), None
    if is_numbered and below:  # Nexis: source, date, title
        titled = [at for at in below if head[at].startswith("HEADLINE:")]
        return (titled or below)[0], above[0]
    if head[dated - 1].endswith(" words"):  # Factiva: section, title, length, date, source
        return max(above, key=lambda at: len(head[at])), next(iter(below), None)
    return above[0], above[-1] if above[1:] else None  # Nexis Uni: title, source, date


def _unwrapped(text: str) -> list[str]:
    """The lines, with each paragraph on one if they were wrapped at about 80 columns."""
    lines = text.splitlines()
    if sum(len(line.encode(errors="replace")) > 100 for line in lines) > len(lines) / 50:
        return lines
    joined: list[str] = []
    for above, line in pairwise(["", *lines]):
        is_full = len(above) + len(line[:25].partition(" ")[0]) >= 70 and not above[0].isspace()
        if is_full and line[:1].strip() and not _RULE.match(above) and not _RULE.match(line):
            joined[-1] = f"{joined[-1].rstrip()} {line}"
        else:
            joined.append(line)
    return joined
