import pytest

from amscluster.text.markup import one_line, visible


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("?x=1&region=cn&copy=2&notes", "?x=1&region=cn&copy=2&notes"),
        ("?x=1&amp;region=cn", "?x=1&region=cn"),
        ("AT&T &amp; R&D &#20013;&#x6587 &ldquo;好&rdquo;", "AT&T & R&D 中文 “好”"),
        ("&copy 2024&nbsp新浪&quot科技", '© 2024 新浪"科技'),
    ],
)
def test_only_character_references_are_decoded(written, shown):
    assert one_line(written, 80) == visible(written) == shown
