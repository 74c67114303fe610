"""Finding an article's body on a page of an unknown site.

Sentences vote for the blocks around them, less with each level, and links vote against. The best
block grows while its neighbours go on in prose, and is then cleared of what is not the article.
"""

import re
from collections import defaultdict
from itertools import accumulate

from amscluster.corpus.page_noise import FURNITURE, NOTICE, SEQUEL, is_named_as_body, is_noise
from amscluster.corpus.page_text import Block, Line, PageText

_PUNCTUATION = re.compile(r"[，。！？；]|[,.!?][\"'”’]?(?:\s|$)")
_DECAY = 0.6
_SHORT_LINE = 60


def body_lines(page: PageText, headline: int | None) -> list[int]:
    """The indexes of the body's lines; `headline` is that of the title's line."""
    weights = [0.0 if at == headline else _weight(line) for at, line in enumerate(page.lines)]
    if not any(weights):
        return []
    noise = {
        block
        for block in page.blocks
        if block.parent and is_noise(block.element) and not _wraps_article(block, headline, weights)
    }
    best = _best_block(page, weights, noise, headline)
    best = _grown(best, page, weights, noise, headline)
    return _cleared(best, page, weights, noise, headline)


def _size(text: str) -> float:
    """Length in Chinese characters, each of which says as much as three letters."""
    return len(text.encode(errors="replace")) / 3


def _is_boilerplate(text: str) -> bool:
    size = _size(text)
    if size < _SHORT_LINE and FURNITURE.search(text):
        return True
    return size < 5 * _SHORT_LINE and bool(NOTICE.search(text))


def _is_link(line: Line) -> bool:
    return line.linked > 0.6 * len(line.text)


def _weight(line: Line) -> float:
    """How much prose the line holds."""
    if len(line.text) < 6 or _is_link(line) or _is_boilerplate(line.text):
        return 0
    size = _size(line.text) * (1 - line.linked / len(line.text))
    if line.text.rstrip("]】> 详细全文").endswith(("...", "…")):  # a teaser for another article
        return size / 4
    return size if _PUNCTUATION.search(line.text) else size / 5


def _wraps_article(block: Block, headline: int | None, weights: list[float]) -> bool:
    """Names such as has-sidebar are given to the layout around the article too."""
    if headline is None or not block.start <= headline < block.end:
        return False
    return sum(weights[headline : block.end]) > 100


def _best_block(
    page: PageText, weights: list[float], noise: set[Block], headline: int | None
) -> Block:
    votes: dict[Block, float] = defaultdict(float)
    for line, weight in zip(page.lines, weights, strict=True):
        votes[line.block] += weight
    for block in page.blocks:
        if block.parent and block not in noise:
            # A paragraph's votes, and those that pass through a mere wrapper, arrive whole.
            whole = block.end - block.start == 1 or _same_lines(block, block.parent)
            votes[block.parent] += votes[block] * (1 if whole else _DECAY)

    in_noise: set[Block] = set()
    for block in reversed(page.blocks):
        if block in noise or block.parent in in_noise:
            in_noise.add(block)
    prose = [0, *accumulate(weights)]
    links = [0, *accumulate(line.linked for line in page.lines)]
    characters = [0, *accumulate(len(line.text) for line in page.lines)]

    def merit(block: Block) -> float:
        start, end = block.start, block.end
        score = votes[block]
        score *= (1 - (links[end] - links[start]) / (characters[end] - characters[start])) ** 2
        if block in in_noise:
            score *= 0.2
        if is_named_as_body(block.element):
            score *= 1.25
        if headline is not None:
            # The body is the first prose after the headline.
            between = prose[start] - prose[headline]
            score *= 0.25 if end <= headline else 1 / (1 + max(between, 0) / 300)
        return score

    return max((block for block in page.blocks if votes[block]), key=merit)


def _same_lines(block: Block, other: Block) -> bool:
    return block.start == other.start and block.end == other.end


def _grown(
    best: Block, page: PageText, weights: list[float], noise: set[Block], headline: int | None
) -> Block:
    """A body may be cut into sections, around pictures and adverts."""
    outer = best
    for _ in range(3):
        while outer.parent and _same_lines(outer, outer.parent):
            outer = outer.parent
        if outer.parent is None:
            break
        outer = outer.parent
        first = outer.start if headline is None else max(outer.start, headline + 1)
        added = [*range(first, best.start), *range(best.end, outer.end)]
        added = [at for at in added if not _is_within(page.lines[at].block, noise, outer)]
        gain = sum(weights[at] for at in added)
        size = sum(_size(page.lines[at].text) for at in added)
        if gain > 0.3 * sum(weights[best.start : best.end]) and gain > 0.8 * size:
            best = outer
    return best


def _is_within(block: Block | None, blocks: set[Block], outermost: Block) -> bool:
    while block is not None and block is not outermost:
        if block in blocks:
            return True
        block = block.parent
    return False


def _cleared(
    body: Block, page: PageText, weights: list[float], noise: set[Block], headline: int | None
) -> list[int]:
    start, end = body.start, body.end
    prose = [0, *accumulate(weights)]
    half = (prose[end] - prose[start]) / 2
    if headline is not None and start <= headline < end and prose[headline] - prose[start] < half:
        start = headline + 1
    dropped = {block for block in noise if prose[block.end] - prose[block.start] <= half}
    kept = []
    for at in range(start, end):
        line = page.lines[at]
        if SEQUEL.fullmatch(line.text):
            if prose[at] - prose[start] > half and _leads_to_links(page.lines[at + 1 : end]):
                break
        elif not (
            _is_link(line) or _is_boilerplate(line.text) or _is_within(line.block, dropped, body)
        ):
            kept.append(at)
    return kept


def _leads_to_links(lines: list[Line]) -> bool:
    return any(map(_is_link, lines[:3]))
