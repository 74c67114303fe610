"""A brief's paragraphs as a Word document, in Word's own styles so that it can be restyled."""

import io
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from amscluster.report.brief.markup import address
from amscluster.report.brief.outline import Paragraph, Span, Style
from amscluster.report.palette import ACCENT, INK, MUTED

_FONTS = {"w:ascii": "Calibri", "w:hAnsi": "Calibri", "w:eastAsia": "Microsoft YaHei"}
# Word's name, the size, the colour, and the space before and after, in points.
_STYLES: dict[Style, tuple[str, float, str, float, float]] = {
    "title": ("Title", 20, INK, 0, 4),
    "subtitle": ("Subtitle", 10, MUTED, 0, 0),
    "section": ("Heading 1", 14, ACCENT, 14, 2),
    "headline": ("Heading 2", 11.5, INK, 9, 2),
    "quotation": ("Quote", 10.5, INK, 0, 2),
    "detail": ("Body Text", 9, MUTED, 0, 0),
    "point": ("List Bullet", 10.5, INK, 2, 2),
}


def as_word(paragraphs: list[Paragraph]) -> bytes:
    document = docx.Document()
    _set_page(document)
    _set_styles(document)
    # The library's template has a preview, a copy of the styles, an author and dates of its own.
    for relationships in (document.part.rels, document.part.package.rels):
        for id, each in list(relationships.items()):
            if each.reltype.endswith(("/thumbnail", "/stylesWithEffects")):
                del relationships[id]
    about = document.core_properties
    about.title, about.author, about.comments = paragraphs[0].text, "", ""
    about.created = about.modified = datetime.now(UTC)
    for each in paragraphs:
        paragraph = document.add_paragraph(style=_STYLES[each.style][0])
        for span in each.spans:
            _add_span(paragraph, span)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _set_page(document: Any) -> None:
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    # Otherwise Word opens the file in compatibility mode.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def _set_styles(document: Any) -> None:
    for name, size, colour, before, after in _STYLES.values():
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour[1:].upper())
        style.font.italic = False
        fonts = style.element.rPr.get_or_add_rFonts()
        fonts.attrib.clear()  # the theme's fonts would override ours
        fonts.attrib.update({qn(key): font for key, font in _FONTS.items()})
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = (
            Pt(before),
            Pt(after),
            1.05,
        )
    # So that Word breaks lines and draws characters as Chinese does, and not as Japanese.
    for language in document.styles.element.xpath("//w:docDefaults//w:lang"):
        language.set(qn("w:eastAsia"), "zh-CN")
    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb = RGBColor.from_string(ACCENT[1:].upper())


def _add_span(paragraph: Any, span: Span) -> None:
    run = paragraph.add_run(span.text, "Hyperlink" if span.url else None)
    run.bold = span.is_strong or None
    if span.url:  # the library reads links, but has no call that adds one
        target = paragraph.part.relate_to(address(span.url), RELATIONSHIP_TYPE.HYPERLINK, True)
        link = OxmlElement("w:hyperlink", {qn("r:id"): target})
        run.element.addprevious(link)
        link.append(run.element)
