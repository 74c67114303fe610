"""A brief's paragraphs as Markdown and as HTML. Users' text stays text in both."""

import re
from html import escape
from itertools import groupby
from urllib.parse import quote

from amscluster.report.brief.outline import Paragraph, Span, Style
from amscluster.report.palette import ACCENT, INK, MUTED, RULE
from amscluster.util.language import Language, said

_PREFIXES: dict[Style, str] = {
    **{"title": "# ", "subtitle": "", "section": "## ", "headline": "### "},
    **{"quotation": "> ", "detail": "", "point": "- "},
}
_SPECIAL = re.compile(r"[\\`*_\[\]<>#|~$]|&(?=#?\w+;)|!$")
_LIST_MARK = re.compile(r"^(\d*)([-+=.)])(?=[\s=-]|$)")
# Mail programs drop style sheets, so each element carries its own style.
_ELEMENTS: dict[Style, tuple[str, str]] = {
    "title": ("h1", "margin:0;font-size:1.6em"),
    "subtitle": ("p", f"margin:.2em 0;color:{MUTED}"),
    "section": (
        "h2",
        f"margin:1.4em 0 .5em;font-size:1.2em;color:{ACCENT};border-bottom:1px solid {RULE}",
    ),
    "headline": ("h3", "margin:1.1em 0 .25em;font-size:1.05em"),
    "quotation": ("blockquote", "margin:.25em 0"),
    "detail": ("p", f"margin:.1em 0;font-size:.85em;color:{MUTED}"),
    "point": ("li", "margin:.3em 0"),
}
_PAGE = """<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
</head>
<body style="background:#fff">
<div style="max-width:44em;margin:2em auto;padding:0 1em;color:{ink};overflow-wrap:anywhere;\
font:16px/1.6 system-ui,'Microsoft YaHei',sans-serif">
{body}
</div>
</body>
</html>
"""


def as_markdown(paragraphs: list[Paragraph]) -> str:
    blocks = []
    for style, group in groupby(paragraphs, lambda each: each.style):
        lines = ("".join(map(_markdown_span, each.spans)) for each in group)
        if style != "headline":  # in which a number starts no list
            lines = (_LIST_MARK.sub(r"\1\\\2", line) for line in lines)
        blocks.append(
            ("\n" if style == "point" else "  \n").join(_PREFIXES[style] + each for each in lines)
        )
    return "\n\n".join(blocks) + "\n"


def as_html(paragraphs: list[Paragraph], language: Language) -> str:
    blocks = []
    for style, group in groupby(paragraphs, lambda each: each.style):
        tag, look = _ELEMENTS[style]
        lines = (
            f'<{tag} style="{look}">{"".join(map(_html_span, each.spans))}</{tag}>'
            for each in group
        )
        block = "\n".join(lines)
        blocks.append(
            f'<ul style="margin:0;padding-left:1.3em">\n{block}\n</ul>'
            if style == "point"
            else block
        )
    title, code = escape(paragraphs[0].text), said(("en", "zh-Hans"), language)
    return _PAGE.format(language=code, title=title, ink=INK, body="\n".join(blocks))


def address(url: str) -> str:
    """The URL without the characters that would end it, or that Word refuses."""
    return quote(url, safe=":/?#@!$&*+,;=%")


def _markdown_span(span: Span) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", span.text)
    text = f"**{text}**" if span.is_strong else text
    return f"[{text}]({address(span.url)})" if span.url else text


def _html_span(span: Span) -> str:
    text = f"<b>{escape(span.text)}</b>" if span.is_strong else escape(span.text)
    return (
        f'<a href="{escape(address(span.url))}" style="color:{ACCENT}">{text}</a>'
        if span.url
        else text
    )
