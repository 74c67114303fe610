import random

import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.decode import decode

TRADITIONAL = "教育部發布通知，要求各地做好今年考試的組織工作。"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030", "gbk", "big5", "utf-16-be"]
)
def test_encodings_are_recognised(encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert decode((mark + TRADITIONAL).encode(encoding)) == TRADITIONAL


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text", ["It’s a £5 café bill.", "The firm’s chief said it didn’t matter.", "“Yes,” he said."]
)
def test_english_with_a_few_accents(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["Fires spread in Hawaiʻi.", "Mr Nghĩa spoke in Hanoi."])
def test_one_rare_letter_does_not_make_utf_8_chinese(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("declared", ["gb2312", "utf-8", "iso-8859-1"])
def test_a_false_charset_is_ignored(declared, texts):
    page = f'<meta charset="{declared}"><script>{"x=1;" * 9000}</script><p>朱镕基说{texts[0]}</p>'
    assert decode(page.encode("gbk")) == page


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_one_cut_character_does_not_garble_the_rest(encoding, texts):
    data = (texts[0] * 2).encode(encoding)[:-1] + ("\n" + "\n".join(texts)).encode(encoding)
    assert decode(data).endswith("\n".join(texts))


def test_chinese_after_many_blocks_of_ascii(save, small_blocks, texts):
    path = save("a.txt", "plain words only\n" * 100 + "\n".join(texts * 9), "gb18030")
    assert read_corpus(path)["text"].to_pylist()[100:] == texts * 9


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030", "utf-8"])
def test_characters_cut_by_blocks(save, small_blocks, texts, encoding):
    lines = [text * 30 + "😀" for text in texts]
    assert read_corpus(save("a.txt", "\n".join(lines), encoding))["text"].to_pylist() == lines


def test_a_named_encoding_is_used_and_checked(save, texts):
    path = save("a.txt", "\n".join(texts), "utf-16-le")
    assert read_corpus(path, encoding="utf-16-le")["text"].to_pylist() == texts
    with pytest.raises(InputError, match="--encoding"):
        read_corpus(save("b.txt", "\n".join(texts), "gbk"), encoding="utf-8")
    with pytest.raises(InputError, match="klingon"):
        read_corpus(path, encoding="klingon")


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl", "a.xlsx", "a.parquet", "a.warc"])
@pytest.mark.parametrize("content", [random.Random(0).randbytes(3000), bytes(3000)], ids="rz")
def test_a_binary_file_is_named(save, name, content):
    with pytest.raises(InputError, match=name):
        read_corpus(save(name, content))


def test_text_padded_with_nuls_is_not_binary(save, texts):
    folder = save("a.txt", texts[0] + "\0" * 900).parent
    assert read_corpus(folder)["text"][0].as_py().startswith(texts[0])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("政府は来年度の予算案を閣議で決定しました。", "shift_jis"),
        ("政府は来年度の予算案を閣議で決定しました。", "euc-jp"),
        ("정부는 내년도 예산안을 국무회의에서 의결했습니다.", "euc-kr"),
        ("编号,类别\n1,2", "gbk"),
    ],
)
def test_neighbouring_scripts_are_told_apart(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("hidden", [b"<script>if (a<b) {} /* %b */</script>", b"<!-- %b -->"])
def test_what_a_page_hides_does_not_decide_its_encoding(save, texts, hidden):
    page = hidden % (texts[1] * 30).encode("gbk") + f"<p>{texts[0]}</p>".encode()
    folder = save("a.html", page).parent
    for encoding in (None, "utf-8"):
        assert read_corpus(folder, encoding=encoding)["text"].to_pylist() == texts[:1]
