"""Finding an article's body on a page of an unknown site.

Sentences vote for the blocks around them, less with each level, and links vote against. The best
block grows while its neighbours go on in prose, and is then cleared of what is not the article.
"""

import re
from collections import defaultdict
from itertools import accumulate, islice

from turbohtml import Element

from amscluster.corpus.pages.boilerplate import (
    CREDIT_OR_CONTROL,
    NOTICE,
    PROMOTION,
    RELATED_HEADING,
    is_marked_as_boilerplate,
    is_named_as_body,
)
from amscluster.corpus.pages.text import Block, Line, PageText

_PUNCTUATION = re.compile(r"[，。！？；]|[,.!?][\"'”’]?(?:\s|$)")
_FULL_STOP = re.compile(r"。|.{12}[！？；]|(?: \S{1,40}){4}[^.][.!?][\"'”’)]?$")
_BYLINE = re.compile(r"\d{4}.{3,12}\d\d:\d\d|[来來]源[:：]")
_LEAD_END = re.compile(r"(?:。|[^.]\.)[\"'”’」)）]?$")
_SUMMARY = re.compile(r"\W?(?:内容|文章|AI)?(?:摘要|提要|简介|导读)")
_LEAD_SIZE = 15
_DECAY = 0.6
_SHORT_LINE = 60
_FOOTER_SIZE = 100


def body_lines(page: PageText, headline: int | None) -> list[int]:
    """The indexes of the body's lines; `headline` is that of the title's line."""
    finder = _BodyFinder(page, headline)
    best = finder.best_block()
    return finder.with_lead(finder.cleared(finder.grown(best))) if best else []


def is_stray(page: PageText, body: list[int], title: str | None) -> bool:
    """Whether the best text of a page with no body is only a control's label or the like.

    Such a text is short, is marked as no paragraph or article, and has no word of the title.
    """
    text = "".join(page.lines[at].text for at in body[:20]).casefold()
    if not (body and title) or _size(text) >= _SHORT_LINE:
        return False
    element = page.lines[body[0]].block.element
    around = [each for each in islice(element.ancestors, 2) if isinstance(each, Element)]
    if element.tag == "p" or any(map(is_named_as_body, [element, *around])):
        return False
    words = re.findall(r"(?=([一-鿿]{2}|\b[a-z]{4,}))", title.casefold())
    return bool(words) and not any(word in text for word in words)


def _size(text: str) -> float:
    """A text's length in Chinese characters, each of which says as much as three letters."""
    return len(text.encode(errors="replace")) / 3


def _is_boilerplate(text: str) -> bool:
    size = _size(text)
    if size < _SHORT_LINE and CREDIT_OR_CONTROL.search(text):
        return True
    return size < 5 * _SHORT_LINE and bool(NOTICE.search(text))


def _is_promotion(text: str) -> bool:
    return _size(text) < _SHORT_LINE and bool(PROMOTION.search(text))


def _is_link(line: Line) -> bool:
    share = line.linked / len(line.text)
    return share > 0.4 and not _is_sentence(line.text) if share < 0.8 else True


def _is_linked_headline(line: Line) -> bool:
    return bool(line.linked) and _is_link(line) and _size(line.text) >= 8


def _is_sentence(text: str) -> bool:
    return bool(_FULL_STOP.search(text) or (_size(text) > 30 and _PUNCTUATION.search(text)))


def _weight(line: Line) -> float:
    """How much prose the line holds."""
    if len(line.text) < 6 or _is_link(line) or _is_boilerplate(line.text):
        return 0
    if _BYLINE.search(line.text[:100]) and not _is_sentence(line.text):
        return 0
    size = _size(line.text) * (1 - line.linked / len(line.text))
    if line.text.rstrip("]】> 详细全文").endswith(("...", "…")):  # a teaser for another article
        return size / 4
    return size if _PUNCTUATION.search(line.text) else size / 5


class _BodyFinder:
    """The steps that find the body among one page's lines and blocks."""

    def __init__(self, page: PageText, headline: int | None) -> None:
        self.lines, self.blocks, self.headline = page.lines, page.blocks, headline
        self.weights = [
            0 if at == headline else _weight(line) for at, line in enumerate(self.lines)
        ]
        self._prose = [0, *accumulate(self.weights)]
        self._linked = [0, *accumulate(line.linked for line in self.lines)]
        self._length = [0, *accumulate(len(line.text) for line in self.lines)]
        self.boilerplate = self._teasers() | set(filter(self._is_boilerplate_block, self.blocks))
        self._footer = self._footer_start()

    def prose(self, start: int, end: int) -> float:
        return self._prose[end] - self._prose[start]

    def link_share(self, block: Block) -> float:
        linked = self._linked[block.end] - self._linked[block.start]
        return min(linked / (self._length[block.end] - self._length[block.start]), 1)

    def holds_headline(self, block: Block) -> bool:
        return self.headline is not None and block.start <= self.headline < block.end

    def _is_boilerplate_block(self, block: Block) -> bool:
        if block.parent is None or not is_marked_as_boilerplate(block.element):
            return False
        # Names such as has-sidebar are given to the layout around the article too.
        return not (self.holds_headline(block) and self.prose(self.headline or 0, block.end) > 100)

    def _teasers(self) -> set[Block]:
        """Rows of small blocks, each with a linked headline: summaries of other articles."""
        rows: dict[Block | None, list[Block]] = defaultdict(list)
        for block in self.blocks:
            if 1 < block.end - block.start <= 8 and self.prose(block.start, block.end) < 300:
                first = self.lines[block.start : min(block.start + 3, block.end - 1)]
                if any(map(_is_linked_headline, first)):
                    rows[block.parent].append(block)
        return {block for row in rows.values() if len(row) >= 3 for block in row}

    def best_block(self) -> Block | None:
        """The block whose own prose, and that of the blocks inside it, scores highest."""
        votes: dict[Block, float] = defaultdict(float)
        for line, weight in zip(self.lines, self.weights[: self._footer], strict=False):
            votes[line.block] += weight
        for block in self.blocks:
            if block.parent and block not in self.boilerplate:
                # A paragraph's votes, and those that pass through a mere wrapper, arrive whole.
                whole = block.end - block.start == 1 or _same_lines(block, block.parent)
                votes[block.parent] += votes[block] * (1 if whole else _DECAY)
        in_boilerplate = self._within(self.boilerplate)

        def merit(block: Block) -> float:
            score = votes[block] * (1 - self.link_share(block)) ** 2
            if block in in_boilerplate:
                score *= 0.2
            if is_named_as_body(block.element):
                score *= 1.25
            if self.headline is None:
                return score
            # The body is the first prose after the headline.
            between = max(self.prose(self.headline, block.start), 0)
            return score / 4 if block.end <= self.headline else score / (1 + between / 300)

        candidates = [block for block in self.blocks if votes[block]]
        return max(candidates, key=merit, default=None)

    def _footer_start(self) -> int:
        """Where a list of other articles is followed by too little prose to be one."""
        end = len(self.lines)
        for at in range(end if self.headline is None else self.headline, end - 3):
            is_slight = self.prose(at, end) < _FOOTER_SIZE
            if is_slight and all(map(_is_linked_headline, self.lines[at : at + 4])):
                return at
        return end

    def _within(self, blocks: set[Block]) -> set[Block]:
        """These blocks and all inside them."""
        found = set(blocks)
        for block in reversed(self.blocks):
            if block.parent in found:
                found.add(block)
        return found

    def grown(self, best: Block) -> Block:
        """The block with its neighbours, since pictures and adverts may cut a body in parts."""
        around = [block for block in self.boilerplate if not block.start <= best.start < block.end]
        in_boilerplate = self._within(set(around))
        outer: Block | None = best
        for _ in range(3):
            outer = outer and _container(outer)
            if outer is None:
                break
            first = outer.start if self.headline is None else max(outer.start, self.headline + 1)
            added = [*range(first, best.start), *range(best.end, outer.end)]
            gain = size = 0.0
            for at in added:
                is_clean = self.lines[at].block not in in_boilerplate
                gain += self.weights[at] * is_clean
                size += _size(self.lines[at].text) * (1 if is_clean else 0.25)
            if gain > 0.8 * size and gain > 0.3 * self.prose(best.start, best.end):
                best = outer
        return best

    def cleared(self, body: Block) -> list[int]:
        """The body's lines, without links, notices and boxes that are not the article."""
        start, end = body.start, min(body.end, self._footer)
        half = self.prose(start, end) / 2
        if self.holds_headline(body) and self.prose(start, self.headline or 0) < half:
            start = (self.headline or 0) + 1
        minor = [block for block in self.blocks if self.prose(block.start, block.end) <= half]
        core = self._named_core(body)
        dropped = self._within(
            {b for b in minor if b in self.boilerplate or self._is_aside(b, core)}
        )
        kept = []
        for at in range(start, end):
            line = self.lines[at]
            if RELATED_HEADING.fullmatch(line.text):
                if self.prose(start, at) > half and any(map(_is_link, self.lines[at + 1 : at + 4])):
                    break
            elif not (line.block in dropped or _is_link(line) or _is_boilerplate(line.text)):
                kept.append(at)
        return self._trimmed(kept)

    def _named_core(self, body: Block) -> range:
        """The lines that the page itself marks as the article, if they are most of it."""
        inside = (b for b in self.blocks if body.start <= b.start < b.end - 1 < body.end)
        named = [b for b in inside if is_named_as_body(b.element) and not _same_lines(b, body)]
        start, end = (
            min((b.start for b in named), default=0),
            max((b.end for b in named), default=0),
        )
        is_most = self.prose(start, end) > self.prose(body.start, body.end) / 2
        return range(start, end) if is_most else range(body.start, body.end)

    def _is_aside(self, block: Block, core: range) -> bool:
        """Whether a block is a list of links, a promotion, or a small box outside the article."""
        lines = self.lines[block.start : min(block.end, block.start + 4)]
        is_box = len(lines) < 4 and block.element.tag != "p" and block.element.attr("class")
        is_small = is_box and self.prose(block.start, block.end) < _SHORT_LINE
        if is_small and (block.start not in core or any(_is_promotion(x.text) for x in lines)):
            return True
        return len(lines) > 2 and self.link_share(block) > 0.45

    def with_lead(self, body: list[int]) -> list[int]:
        """The body with any first paragraphs that stand apart, below the headline."""
        if not body or self.headline is None or not 1 < body[0] - self.headline < 20:
            return body
        above = [block for block in self.boilerplate if block.end <= body[0]]
        in_boilerplate = self._within({block for block in above if not self.holds_headline(block)})
        start = "".join(self.lines[at].text for at in body[:5])
        lead = []
        for at in range(self.headline + 1, body[0]):
            line = self.lines[at]
            is_prose = self.weights[at] > _LEAD_SIZE and _LEAD_END.search(line.text)
            # A summary repeats the article.
            is_new = not _SUMMARY.match(line.text) and line.text[:-1][:40] not in start
            if (
                is_prose
                and is_new
                and line.block not in in_boilerplate
                and not _is_promotion(line.text)
            ):
                lead.append(at)
        return lead + body

    def _trimmed(self, kept: list[int]) -> list[int]:
        """The lines without scraps at either end, such as bylines and controls."""
        ends = {kept[0], *kept[-3:]} if len(kept) > 1 else set()
        kept = [at for at in kept if not (at in ends and _is_promotion(self.lines[at].text))]
        sentences = [at for at in kept if _is_sentence(self.lines[at].text)]
        if not sentences:
            # Text with no sentence is a body only if it follows the headline, and is no byline.
            below = [at for at in kept if self.headline is None or at > self.headline]
            return [at for at in below if not _BYLINE.search(self.lines[at].text[:100])]
        parents = {_paragraph_parent(self.lines[at]) for at in sentences}
        return [
            at
            for at in kept
            if sentences[0] <= at <= sentences[-1]
            or (
                _paragraph_parent(self.lines[at]) in parents
                and not _BYLINE.search(self.lines[at].text)
            )
            or self._is_substantial(_paragraph_parent(self.lines[at]))
        ]

    def _is_substantial(self, block: Block) -> bool:
        """Whether a block is one of the article's lists or tables, which have no sentences."""
        is_list = block.element.tag in ("ul", "ol", "tr", "tbody") and block.end - block.start > 2
        return is_list and not self.link_share(block) and self.prose(block.start, block.end) > 6


def _same_lines(block: Block, other: Block) -> bool:
    return block.start == other.start and block.end == other.end


def _container(block: Block) -> Block | None:
    """The nearest block around this one that holds more than it."""
    outer = block.parent
    while outer and _same_lines(block, outer):
        outer = outer.parent
    return outer


def _paragraph_parent(line: Line) -> Block:
    """The block that holds the line together with its neighbours."""
    block = line.block
    return block if block.end - block.start > 1 else _container(block) or block
