"""Articles in text and Word files, one or many to a file. All the text here is model-written."""

import textwrap
import zipfile
from datetime import date, time

import pytest

from amscluster import InputError, read_corpus

TITLE = "央行宣布下调存款准备金率"
TITLES = ["Harbour: ships return", "Is the library closing?", "Rain delays the final"]
BODIES = [
    f"Officials said on Tuesday that matter {n} had been settled after long talks. The decision "
    "follows months of argument in the town.\nResidents who spoke afterwards were divided, and "
    "several said that they would appeal against it before the end of the year."
    for n in range(3)
]
DAYS = [date(2024, 3, n) for n in (1, 2, 3)]
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def word_file(path, body):
    with zipfile.ZipFile(path, "w") as archive:
        document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return path


def paragraphs(text):
    """Lines that begin with # have a heading's style, and those that begin with * are bold."""
    style, bold = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>', "<w:rPr><w:b/></w:rPr>"
    return "".join(
        f"<w:p>{style * (line[0] == '#')}<w:r>{bold * (line[0] == '*')}"
        f"<w:t>{line.lstrip('#* ')}</w:t></w:r></w:p>"
        for line in text.splitlines()
        if line
    )


def filled(form):
    return "".join(form.format(n=n + 1, title=TITLES[n], body=BODIES[n]) for n in range(3))


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.md", f"### {TITLE}\n\n2024-03-05\n\n"),
        ("a.md", f'---\ntitle: "{TITLE}"\ndate: 2024-03-05\ntags: [a]\n---\n'),
        ("a.md", f"# {TITLE}\n- **发布时间**：2024年3月5日\n"),
        ("a.txt", f"标题：{TITLE}\r\n日期：2024/3/5\r\n正文："),
        ("a.txt", f"{TITLE}\nTuesday, March 5, 2024\n"),
        ("20240305-01.md", f"# {TITLE}\n"),
        (f"2024-03-05_{TITLE}.txt", ""),
        (f"2024/03/05/01 {TITLE}", ""),
    ],
)
def test_a_files_name_or_first_lines_give_its_title_and_date(tmp_path, save, texts, name, head):
    save(name, head + texts[1])
    (row,) = read_corpus(tmp_path).to_pylist()
    assert (row["title"], row["date"], row["text"]) == (TITLE, date(2024, 3, 5), texts[1])


def test_a_byline_gives_the_source_and_the_time(tmp_path, save, texts):
    save("a.txt", f"{TITLE}\n2024年03月05日 09:30 来源：云岭日报\n{texts[1]}")
    (row,) = read_corpus(tmp_path).to_pylist()
    assert (row["source"], row["time"], row["text"]) == ("云岭日报", time(9, 30), texts[1])


@pytest.mark.parametrize(
    "text",
    ["2024年3月5日全国天气预报\n多云。", "短短一行\n正文在此。", "时间：下周再定\n地点：礼堂"],
)
def test_other_first_lines_stay_in_the_text(tmp_path, save, text):
    for n in range(2):
        save(f"体育频道新闻报道汇编{n}.txt", text)
    corpus = read_corpus(tmp_path).to_pydict()
    assert (corpus["text"], corpus["title"], corpus["date"]) == ([text] * 2, [None] * 2, [None] * 2)


def test_a_dot_in_a_name_is_not_always_a_suffix(tmp_path, save):
    names = ["Mr. Wu speaks", "增长2.5倍", "简讯", "编号.17"]
    for name in [*names, "photo.jpg"]:
        save(name, "words")
    assert read_corpus(tmp_path)["id"].to_pylist() == names


EXPORTS = {
    "Nexis": "{n} of 3 DOCUMENTS\nThe Post\nMarch {n}, 2024 Friday\n{title}\nBYLINE: A reporter\n"
    "LENGTH: 40 words\n{body}\nLOAD-DATE: April 9, 2024\nLANGUAGE: ENGLISH\n",
    "Nexis Uni": "{title}\nThe Post\nMarch {n}, 2024 Friday\nCopyright 2024 The Post. All rights "
    "reserved.\nLength: 40 words\nBody\n{body}\nLoad-Date: April 9, 2024\nEnd of Document\n",
    "Factiva": "News\n{title}\n40 words\n{n} March 2024\nThe Post\nPOST\nEnglish\n"
    "(c) 2024 The Post\n{body}\nDocument POST00002024030{n}ek3100001\n",
}


@pytest.mark.parametrize("kind", ["txt", "docx", "html", "folder"])
@pytest.mark.parametrize("vendor", EXPORTS)
def test_a_news_databases_export_is_divided(tmp_path, save, vendor, kind):
    text = filled(EXPORTS[vendor])
    if kind == "txt":
        path = save("a.TXT", "\r\n\r\n".join(textwrap.fill(line, 78) for line in text.splitlines()))
    elif kind == "html":
        path = save("a.html", "".join(f"<p>{line}</p>" for line in text.splitlines()))
    else:
        path = word_file(tmp_path / "a.docx", paragraphs(text))
    corpus = read_corpus(tmp_path if kind == "folder" else path).to_pydict()
    assert (corpus["title"], corpus["text"], corpus["date"]) == (TITLES, BODIES, DAYS)
    assert corpus["source"] == ["The Post"] * 3
    assert corpus["id"] == [f"{path.name}:{n}" for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "## {title}\n\n{body}\n\n"),
        ("a.txt", "{title}\n{body}\n-----\n"),
        ("a.txt", "{title}\n{body}\n\n"),
        ("a.txt", "{title}\n2024-03-0{n}\n{body}\n"),
        ("a.html", "<article><h2>{title}</h2><p>{body}</p><p>{body}</p></article>"),
        ("a.docx", "{title}\n{body}\n"),
        ("a.txt", "标题：{title}\n时间：2024-03-0{n}\n{body}\n\n"),
        ("a.txt", "Title: {title}\nDate: 2024-03-0{n}\n=====\nFull text: {body}\n"),
        ("a.docx", "# {title}\n{body}\n"),
        ("a.docx", "* {title}\n2024-03-0{n}\n{body}\n"),
        ("a.html", "<article><h2>{title}</h2><p>2024-03-0{n}</p><p>{body}</p><p>{body}</article>"),
        (
            "a.html",
            "<table><tr><td>HD<td>{title}<tr><td>PD<td>{n} March 2024<tr><td>TD<td>{body}</table>",
        ),
    ],
)
def test_a_file_of_clippings_is_divided(tmp_path, save, name, form):
    text = filled(form)
    path = word_file(tmp_path / name, paragraphs(text)) if "docx" in name else save(name, text)
    corpus = read_corpus(path).to_pydict()
    assert corpus["title"] == TITLES
    assert corpus["date"] == (DAYS if "2024" in form else [None] * 3)
    for read, body in zip(corpus["text"], BODIES, strict=True):
        assert read.split() == body.split() * form.count("{body}")


def test_a_page_with_subheadings_is_one_article(save):
    sections = filled("<h2>{title}</h2><p>{body}</p><p>{body}</p>")
    corpus = read_corpus(save("a.html", f"<article><h1>The week in town</h1>{sections}</article>"))
    assert corpus["title"].to_pylist() == ["The week in town"]


def test_a_folder_of_word_files(tmp_path, caplog):
    word_file(tmp_path / "a.docx", paragraphs(f"{TITLES[0]}\n{BODIES[0]}"))
    word_file(tmp_path / "b.docx", paragraphs("# Report\n" + filled("* {title}\n{body}\n")))
    (tmp_path / "c.docx").write_text("damaged")
    corpus = read_corpus(tmp_path).to_pydict()
    assert (corpus["title"], corpus["text"][0]) == ([TITLES[0], "Report"], BODIES[0])
    assert "c.docx cannot be read as a Word file" in caplog.text


def test_a_table_in_a_word_file(tmp_path, texts):
    rows = [["日期", "内容"], *(["2024-03-05", text] for text in texts)]
    cells = ("".join(f"<w:tc>{paragraphs(cell)}</w:tc>" for cell in row) for row in rows)
    table = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    corpus = read_corpus(word_file(tmp_path / "a.docx", f"<w:tbl>{table}</w:tbl>")).to_pydict()
    assert [text.strip() for text in corpus["text"]] == texts
    assert corpus["date"] == [date(2024, 3, 5)] * 3


@pytest.mark.parametrize("language", ["en", "zh"])
def test_wrapped_lines_are_not_documents(save, texts, language):
    body, width = (" ".join(BODIES), 72) if language == "en" else ("".join(texts) * 3, 38)
    path = save("a.txt", "\n".join([textwrap.fill("  " + body, width)] * 8))
    with pytest.raises(InputError, match="lines were wrapped"):
        read_corpus(path)
    assert len(read_corpus(path, text_column="text")) > 40


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.html", f"<p>{BODIES[0]}</p>" * 100, "gave only 1 document"),
        ("a.json", '{"text": "%s"}' % ("word " * 5000), "gave only 1 document"),
        ("a.csv", "title,text\n" + "a,\n" * 20 + "b,words\n", "20 of its 21 documents have no"),
        ("a.csv", "title,text\n" + "a,Please log in\n" * 20, "have one text"),
    ],
    ids=["page", "record", "empty", "alike"],
)
def test_what_is_plainly_no_corpus_is_named(save, caplog, name, content, warning):
    read_corpus(save(name, content))
    assert warning in caplog.text


@pytest.mark.parametrize(("name", "remedy"), [("a.RTF", ".docx"), ("a.tar.gz", "Unpack")])
def test_other_formats_are_refused_by_name(save, name, remedy):
    with pytest.raises(InputError, match=remedy):
        read_corpus(save(name, "content"))
