"""A brief in one language, as the paragraphs that every format sets."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from amscluster.report.brief.content import Brief, Item, Report, Rising, WatchedEvents
from amscluster.util.language import Language, said

Style = Literal["title", "subtitle", "section", "headline", "quotation", "detail", "point"]
_OUTLETS, _DAYS = 5, 7  # that are listed
_MONTHS = "January February March April May June July August September October November December"


class Span(NamedTuple):
    text: str
    url: str | None = None
    is_strong: bool = False


class Paragraph(NamedTuple):
    style: Style
    spans: list[Span]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def outline(brief: Brief, language: Language) -> list[Paragraph]:
    return list(_Writer(brief, language).paragraphs())


class _Writer:
    def __init__(self, brief: Brief, language: Language) -> None:
        self._brief, self._language = brief, language

    def paragraphs(self) -> Iterator[Paragraph]:
        brief, say = self._brief, self._say
        when = brief["first"] and brief["last"] and self._period(brief["first"], brief["last"])
        yield _plain("title", say("News brief", "新闻简报") + (f" · {when}" if when else ""))
        basis = self._reports(brief["documents"], brief["outlets"])
        yield _plain("subtitle", say(f"Chosen from {basis}", f"选自 {basis}"))
        if brief["leads"]:
            yield _plain("section", say("Leads", "要闻"))
        for number, item in enumerate(brief["leads"], 1):
            yield from self._lead(number, item)
        if brief["running"]:
            yield _plain("section", say("New in running stories", "持续事件新进展"))
        for item in brief["running"]:
            yield Paragraph("point", self._point(item))
        if brief["rising"] and brief["rising"]["items"]:
            yield from self._rising(brief["rising"])
        if brief["watches"]:
            yield _plain("section", say("Watch list", "关注列表"))
        for watch in brief["watches"]:
            yield from self._watch(watch)

    def _lead(self, number: int, item: Item) -> Iterator[Paragraph]:
        say, comma = self._say, self._say(", ", "、")
        yield _plain("headline", f"{number}. {item['headline']}")
        if item["quotation"]:
            yield _plain("quotation", item["quotation"])
        named = (say("Who: ", "涉及："), item["who"]), (say("Where: ", "地点："), item["where"])
        if names := [label + comma.join(names) for label, names in named if names]:
            yield _plain("detail", " · ".join(names))
        facts = [[Span(fact)] for fact in self._coverage(item)]
        if links := item["links"]:
            labels = [self._link_label(each) for each in links]
            spans = (
                [
                    Span(
                        f"{label} {labels[: n + 1].count(label)}"
                        if labels.count(label) > 1
                        else label,
                        each["url"],
                    )
                ]
                for n, (label, each) in enumerate(zip(labels, links, strict=True))
            )
            facts.append([Span(say("Read: ", "原文：")), *_joined(spans, comma)])
        if facts:
            yield Paragraph("detail", _joined(facts, " · "))
        if earlier := item["earlier"]:
            day = earlier["date"] and self._day(earlier["date"])
            label = (
                say(f"Earlier, on {day}: ", f"此前（{day}）：")
                if day
                else say("Earlier: ", "此前：")
            )
            yield Paragraph("detail", [Span(label), _linked(earlier)])

    def _coverage(self, item: Item) -> Iterator[str]:
        say, outlets = self._say, item["outlets"]
        listed = say(", ", "、").join(outlets[:_OUTLETS]) + say(" and others", "等") * (
            len(outlets) > _OUTLETS
        )
        if len(item["ids"]) > 1:
            yield self._reports(len(item["ids"]), len(outlets)) + (say(": ", "：") + listed) * bool(
                outlets
            )
        elif outlets and not item["links"]:  # a link is named after its outlet
            yield say("Source: ", "来源：") + listed
        if first := item["first"]:
            is_one_day = self._brief["first"] == self._brief["last"]
            day = None if is_one_day or not first["date"] else self._day(first["date"])
            when = " ".join(filter(None, (day, first["time"])))
            yield say(f"First: {first['outlet']} ({when})", f"最早：{first['outlet']}（{when}）")
        if item["weight"] and (column := self._brief["weight_column"]):
            yield f"{column} {item['weight']:,.2f}".rstrip("0").rstrip(".")

    def _point(self, item: Item) -> list[Span]:
        """An event on one line."""
        facts = (
            [self._reports(len(item["ids"]), len(item["outlets"]))]
            if item["ids"][1:]
            else item["outlets"]
        )
        url = item["links"][0]["url"] if item["links"] else None
        return [
            Span(item["headline"], url),
            *(Span(self._say(f" ({f})", f"（{f}）")) for f in facts),
        ]

    def _rising(self, rising: Rising) -> Iterator[Paragraph]:
        say = self._say
        yield _plain("section", say("Rising", "正在升温"))
        if rising["first"] != self._brief["first"]:
            yield _plain("detail", self._period(rising["first"], rising["last"]))
        for each in rising["items"]:
            recent, usual = each["recent"], round(each["expected"])
            against = (
                say(f"usually about {usual:,}", f"平时约 {usual:,} 篇")
                if usual
                else say("usually none", "平时几乎没有")
            )
            if each["weight"] and (column := self._brief["weight_column"]):
                against += say("; ", "，") + f"{column} {each['weight']:,.0f}"
            counts = Span(say(f" ({recent:,} reports; {against})", f"（{recent:,} 篇，{against}）"))
            spans = [[Span(each["name"], is_strong=True)]] if each["name"] else []
            if example := each["example"]:
                spans.append([_linked(example), Span(say(" and the like", " 等"))])
            yield Paragraph("point", [*_joined(spans, say(": ", "：")), counts])

    def _watch(self, watch: WatchedEvents) -> Iterator[Paragraph]:
        say = self._say
        count = (
            self._reports(watch["count"], 0) if watch["count"] else say("no reports", "没有报道")
        )
        yield _plain("headline", watch["name"] + say(": ", "：") + count)
        days = list(watch["by_day"].items())[-_DAYS:]
        if len(days) > 1 and any(count for _, count in days):
            span = self._day(days[0][0]), self._day(days[-1][0])
            label = say("By day, {} to {}: ", "{}至{}每日篇数：").format(*span)
            yield _plain("detail", label + " · ".join(f"{count:,}" for _, count in days))
        yield from (Paragraph("point", self._point(item)) for item in watch["items"])

    def _link_label(self, report: Report) -> str:
        host = (report["url"] or "").split("/")[2].removeprefix("www.")
        return report["outlet"] or host

    def _reports(self, count: int, outlets: int) -> str:
        reports = self._say(f"{count:,} report{'s' * (count != 1)}", f"{count:,} 篇报道")
        if outlets < 2:
            return reports
        return self._say(f"{reports} in {outlets:,} outlets", f"{outlets:,} 个来源的 {reports}")

    def _period(self, first: str, last: str) -> str:
        if first == last:
            return self._day(last, has_year=True)
        is_one_year = first[:4] == last[:4]
        return self._say(
            f"{self._day(first, not is_one_year)} to {self._day(last, True)}",
            f"{self._day(first, True)}至{self._day(last, not is_one_year)}",
        )

    def _day(self, iso: str, has_year: bool = False) -> str:
        day = date.fromisoformat(iso)
        return self._say(
            f"{day.day} {_MONTHS.split()[day.month - 1]}" + f" {day.year}" * has_year,
            f"{day.year}年" * has_year + f"{day.month}月{day.day}日",
        )

    def _say(self, english: str, chinese: str) -> str:
        return said((english, chinese), self._language)


def _plain(style: Style, text: str) -> Paragraph:
    return Paragraph(style, [Span(text)])


def _linked(report: Report) -> Span:
    return Span(report["headline"], report["url"])


def _joined(parts: Iterable[list[Span]], separator: str) -> list[Span]:
    return [span for part in parts for span in (Span(separator), *part)][1:]
