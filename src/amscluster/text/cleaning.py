"""Documents without their wrapping: markup, placeholders and the corpus's boilerplate."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from amscluster.text.boilerplate import Boilerplate
from amscluster.text.credits import split_post, without_credits
from amscluster.text.languages import check_language
from amscluster.text.learn_boilerplate import (
    learn_boilerplate,
    learn_site_words,
    learn_template_ngrams,
)
from amscluster.text.markup import visible
from amscluster.text.options import TextOptions
from amscluster.text.spelling import without_addresses

_EXAMINED = 1000  # documents from which template n-grams and site words are learnt
_FEWEST_LETTERS = 4
_LINK_LABEL = re.compile(r"\[[A-Z]{3,6}:(?=https?:)")
# The keys in a stored model, and the fields of `Boilerplate` that they hold.
_STORED_HASHES = {"clauses": "clauses", "fringes": "fringes", "stamps": "template_ngrams"}


@dataclass(frozen=True)
class Articles:
    """What is left of some documents. A missing title or body is an empty string."""

    titles: list[str]
    bodies: list[str]
    headlines: list[str]  # as a reader would quote them; empty for a document without one
    had_markup: list[bool]
    boilerplate: list[list[str]]  # the passages that each has lost

    def texts(self) -> list[str]:
        pairs = zip(self.titles, self.bodies, strict=True)
        return [f"{title}\n{body}" if title else body for title, body in pairs]


@dataclass(frozen=True)
class Cleaner:
    """Everything that decides a document's terms. Other documents have no bearing on them."""

    options: TextOptions
    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    verbatim: bool = False  # true in a model that learnt from bodies alone and uncleaned
    drops_credits: bool = True  # false in a model that learnt from texts with their credits

    @classmethod
    def learn(cls, titles: Sequence[str], bodies: Sequence[str], options: TextOptions) -> "Cleaner":
        """A cleaner for the boilerplate and the site words of these documents.

        The documents must be distinct, and in an order that says nothing of their topics.
        """
        options = replace(options, site_words=())
        plain = cls(options).clean(titles, bodies)
        examined = plain.texts()[:_EXAMINED]
        check_language(examined, options.segmenter)
        boilerplate = learn_boilerplate(plain.titles, plain.bodies, options)
        kept, removed = boilerplate.split(examined)
        boilerplate = replace(boilerplate, template_ngrams=learn_template_ngrams(kept, options))
        site_words = learn_site_words(kept, removed, options)
        return cls(replace(options, site_words=site_words), boilerplate)

    def clean(self, titles: Sequence[str], bodies: Sequence[str]) -> Articles:
        """The documents without their markup, credits, addresses and boilerplate."""
        count = len(bodies)
        if self.verbatim:
            return Articles(
                [""] * count, list(bodies), [""] * count, [False] * count, [[] for _ in bodies]
            )
        texts = [*titles, *bodies]
        plain = list(map(visible, texts))
        read = plain.copy()
        if self.drops_credits:
            read[count:] = map(without_credits, plain[count:])
            # Boilerplate could cut the "https" off a link, whose remains would pass for words.
            read = [
                without_addresses(_LINK_LABEL.sub("", text)) if "://" in text else text
                for text in read
            ]
        kept, removed = self.boilerplate.split(read)
        marked = ["<" in raw and "<" not in seen for raw, seen in zip(texts, plain, strict=True)]
        return Articles(
            kept[:count],
            kept[count:],
            list(map(_headline, plain[:count], kept[:count], plain[count:])),
            [marked[row] or marked[count + row] for row in range(count)],
            [removed[row] + removed[count + row] for row in range(count)],
        )

    def to_json(self) -> dict[str, Any]:
        words = asdict(self.options)
        words["furniture"] = words.pop("site_words")
        hashes = {
            key: getattr(self.boilerplate, name).astype("<u8").tobytes().hex()
            for key, name in _STORED_HASHES.items()
        }
        return {
            "options": words,
            "boilerplate": None if self.verbatim else hashes,
            "drops_credits": self.drops_credits,
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Cleaner":
        words, hashes = content["options"], content["boilerplate"]
        options = TextOptions(
            words["segmenter"],
            tuple((word, frequency) for word, frequency in words["dictionary"]),
            tuple(words["stop_words"]),
            tuple(words["furniture"]),
        )
        if hashes is None:
            return cls(options, verbatim=True)
        arrays = {
            _STORED_HASHES[key]: np.frombuffer(bytes.fromhex(text), "<u8")
            for key, text in hashes.items()
        }
        return cls(options, Boilerplate(**arrays), drops_credits=content["drops_credits"])


def _headline(title: str, cleaned_title: str, body: str) -> str:
    """The title, or else a post's bracketed headline without its hash marks.

    The title loses boilerplate only at its ends, and only if some words are left. Cleaning is for
    counting words, and may leave a mere "7" of "7月8日财经晚报".
    """
    if not title:
        return split_post(body)[0]
    is_whole = cleaned_title in title and sum(map(str.isalpha, cleaned_title)) >= _FEWEST_LETTERS
    return cleaned_title if is_whole else title
