"""Asking an OpenAI-compatible server for a topic's name, and reading its untrusted answer."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from amscluster.util.errors import InputError
from amscluster.util.language import Language
from amscluster.util.urls import without_secrets

KEY_VARIABLE = "OPENAI_API_KEY"
NAME_LENGTH, DESCRIPTION_LENGTH = 60, 200
_READ = 2000  # characters of an answer, after any reasoning
_RETRIES = 2
_QUESTION = """Here are the keywords and typical headlines of a group of news articles.

Keywords: {keywords}
Headlines:
{headlines}

Give the group a name of at most {length} that suits all of it, and describe it in one sentence. \
Write in {language}. Answer in exactly two lines:
Name: ...
Description: ..."""
_LENGTHS = {"en": ("five words", "English"), "zh": ("twelve characters", "Chinese")}
_LABEL = r"^[\W\d_]*(?:{})[\s*_\"]*[:：]"
_NAME = re.compile(_LABEL.format("(?:group |topic )?name|名称|名字|主题"), re.IGNORECASE)
_DESCRIPTION = re.compile(_LABEL.format("description|描述|简介|说明"), re.IGNORECASE)
_QUOTED = re.compile(r"[\"'“‘「]([^\"'“”‘’「」]*)[\"'”’」][.。]?")


def question(keywords: Sequence[str], headlines: Sequence[str], language: Language) -> str:
    """All that is sent about one topic."""
    length, written_in = _LENGTHS[language]
    return _QUESTION.format(
        keywords=", ".join(keywords),
        headlines="\n".join(f"- {headline}" for headline in headlines),
        length=length,
        language=written_in,
    )


def read_answer(answer: str) -> tuple[str, str] | None:
    """The name and the description, each as one short line. None if it holds no name."""
    answer = answer.rpartition("</think>")[2].partition("<think>")[0].strip()[:_READ]
    lines = [line for line in answer.splitlines() if line.strip() and not line.startswith("```")]
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # some models answer in JSON
        fields = json.loads("\n".join(lines))
        lines = [each if isinstance(each, str) else "" for each in _json_fields(fields)]
    # Whatever comes before a labelled name is a preamble.
    start = next((n for n, line in enumerate(lines) if _NAME.match(line)), 0)
    lines = [*lines[start:], "", ""]
    described = next(filter(_DESCRIPTION.match, lines), lines[1])
    name = "" if _DESCRIPTION.match(lines[0]) else _one_line(_NAME.sub("", lines[0]), NAME_LENGTH)
    description = _one_line(_DESCRIPTION.sub("", described), DESCRIPTION_LENGTH)
    return (name.rstrip(".。"), description) if any(map(str.isalpha, name)) else None


def _json_fields(fields: object) -> tuple[object, object]:
    if not isinstance(fields, dict):
        return fields, ""
    return fields.get("name"), fields.get("description")


def _one_line(text: str, length: int) -> str:
    """Without Markdown's emphasis, enclosing quotes, and characters that do not show."""
    shown = (c for c in " ".join(text.split()) if not unicodedata.category(c).startswith("C"))
    line = "".join(shown).strip("*#`_ ")
    line = without_secrets(match[1] if (match := _QUOTED.fullmatch(line)) else line)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


class LanguageModel:
    """One model on one server. Requests go to that server and to no other."""

    def __init__(self, url: str, model: str, timeout: float) -> None:
        try:
            import openai
        except ImportError as error:
            raise InputError(
                "`amscluster name` needs the names extra. In amscluster's folder, run: "
                'pip install ".[names]"'
            ) from error
        self.address, self.model = without_secrets(url), model
        self.key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has characters that no key has. Set it again.")
        if not _is_web_address(url):
            raise InputError(
                f"--url {self.address}: expected an address such as http://localhost:8080/v1."
            )
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self.key or "none",  # the client wants one, though a local server does not
            timeout=timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, text: str) -> str:
        """The model's answer, which may be empty. A failure raises InputError."""
        import openai

        # No other parameter is accepted by every server and model.
        try:
            reply = self._client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": text}]
            )
            content = reply.choices[0].message.content
        except openai.APIStatusError as error:
            hints = {
                401: f" Check {KEY_VARIABLE}.",
                404: " Check --model, and that --url ends in /v1.",
            }
            said = _one_line(self._without_key(error.response.text)[:_READ], DESCRIPTION_LENGTH)
            status = error.status_code
            raise InputError(
                f"{self.address} answered with status {status}: {said}{hints.get(status, '')}"
            ) from None
        except openai.APITimeoutError:
            raise InputError(f"{self.address} did not answer in time. Raise --timeout.") from None
        except openai.APIConnectionError:
            raise InputError(f"Could not reach {self.address}. Is the server running?") from None
        except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
            raise InputError(
                f"{self.address} did not answer as an OpenAI-compatible server does."
            ) from None
        return self._without_key(content) if isinstance(content, str) else ""

    def _without_key(self, text: str) -> str:
        """A server may repeat the key. One as short as a word is a placeholder, and stays."""
        return text.replace(self.key, "…") if len(self.key) >= 8 else text


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = url.isprintable() and " " not in url
        return (
            is_plain
            and parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
        )
    except ValueError:
        return False
