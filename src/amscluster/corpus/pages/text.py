"""A page as a reader sees it: lines of text, inside nested blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import turbohtml
from turbohtml import Element, Node, Text

_UNSEEN_TAGS = """script style noscript template iframe svg canvas object embed video audio select
    button textarea head title noframes noembed rt rp"""
_BLOCK_TAGS = """address article aside blockquote body center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary
    table tbody td th tr ul"""
_UNSEEN = frozenset(_UNSEEN_TAGS.split())
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_HEADING_MARKS = {f"h{level}": "#" * level + " " for level in range(1, 7)}


@dataclass(eq=False, slots=True)
class Block:
    """An element that is laid out as a block, and the lines within it."""

    element: Element
    parent: "Block | None"
    start: int  # its lines are lines[start:end]
    end: int = 0


@dataclass(slots=True)
class Line:
    """A line of visible text, and the innermost block that holds it."""

    text: str
    linked: int  # characters inside links
    block: Block


@dataclass
class PageText:
    """All the visible lines of a page, and its blocks."""

    lines: list[Line] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # those with text; children before parents


def as_markdown(html: str) -> str:
    """All the visible text of a page, a paragraph to a line, with # before each heading."""
    root = turbohtml.parse(html).select_one("body")
    lines = [] if root is None else read_text(root).lines
    return "\n".join(_HEADING_MARKS.get(line.block.element.tag, "") + line.text for line in lines)


def read_text(root: Element) -> PageText:
    """The visible text within an element."""
    page = PageText()
    pieces: list[str] = []
    linked = 0
    block = Block(root, None, 0)

    def end_line() -> None:
        nonlocal linked
        if text := " ".join("".join(pieces).split()):
            page.lines.append(Line(text, linked, block))
        pieces.clear()
        linked = 0

    # For each open element: its remaining children, whether it is a block, and whether in a link.
    stack: list[tuple[Iterator[Node], bool, bool]] = [(iter(root), True, False)]
    while stack:
        children, is_block, in_link = stack[-1]
        for node in children:
            if isinstance(node, Text):
                pieces.append(node.data)
                if in_link:
                    linked += len(" ".join(pieces[-1].split()))
            elif isinstance(node, Element) and (tag := node.tag) not in _UNSEEN:
                opens = tag in _BLOCKS
                if pieces and (opens or tag == "br"):
                    end_line()
                if opens:
                    block = Block(node, block, len(page.lines))
                is_link = tag == "a" and "href" in node.attrs
                stack.append((iter(node), opens, in_link or is_link))
                break
        else:
            stack.pop()
            if is_block:
                if pieces:
                    end_line()
                block.end = len(page.lines)
                if block.end > block.start:
                    page.blocks.append(block)
                block = block.parent or block
    return page
