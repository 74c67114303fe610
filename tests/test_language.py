import pytest

from amscluster.util.language import chosen_language


@pytest.mark.parametrize(
    ("variables", "asked", "language"),
    [
        ({"LANG": "zh_CN.UTF-8"}, None, "zh"),
        ({"LANG": "zh_CN.UTF-8"}, "en", "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, None, "en"),
        ({"LANG": "en_GB.UTF-8", "LANGUAGE": "zh_TW:en"}, None, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, None, "en"),
        ({"LANG": "C"}, "zh", "zh"),
    ],
)
def test_the_language_is_the_users_or_the_systems(monkeypatch, variables, asked, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert chosen_language(asked) == language
