"""The language in which we speak to the user: English or Chinese."""

import locale
import os
import sys
from typing import Literal, get_args

Language = Literal["en", "zh"]
LANGUAGES: tuple[str, ...] = get_args(Language)
Words = tuple[str, str]  # one thing, said in each of LANGUAGES

_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order
_asked: Language | None = None


def ask_for(language: Language | None) -> None:
    """Set the language of the command that is running. None stands for the system's."""
    global _asked
    _asked = language


def chosen_language(asked: Language | None = None) -> Language:
    """The one that was asked for; otherwise Chinese on a Chinese system, and else English."""
    return asked or _asked or ("zh" if _system_locale().lower().startswith("zh") else "en")


def said(words: Words, language: Language) -> str:
    return words[LANGUAGES.index(language)]


def worded(english: str, chinese: str) -> str:
    """Whichever of the two is in the chosen language."""
    return said((english, chinese), chosen_language())


def _system_locale() -> str:
    name = next(filter(None, map(os.environ.get, _VARIABLES)), "")
    if sys.platform == "win32" and not name:
        from ctypes import windll

        return locale.windows_locale.get(windll.kernel32.GetUserDefaultUILanguage(), "")
    return name
