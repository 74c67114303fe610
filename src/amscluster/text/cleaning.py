"""Documents without their wrapping: markup, placeholders and the corpus's boilerplate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from amscluster.text.boilerplate import Boilerplate
from amscluster.text.furniture import furniture_words
from amscluster.text.languages import check_language
from amscluster.text.markup import visible
from amscluster.text.options import TextOptions
from amscluster.text.recurrence import learn_boilerplate
from amscluster.text.stamps import learn_stamps

_GLANCE = 1000  # documents that show the stamps and the furniture


@dataclass(frozen=True)
class Articles:
    """What is left of some documents. A missing title or body is an empty string."""

    titles: list[str]
    bodies: list[str]
    had_markup: list[bool]
    boilerplate: list[list[str]]  # the passages that each has lost

    def texts(self) -> list[str]:
        pairs = zip(self.titles, self.bodies, strict=True)
        return [f"{title}\n{body}" if title else body for title, body in pairs]


@dataclass(frozen=True)
class Cleaner:
    """All that decides a document's terms. Other documents have no bearing on them."""

    options: TextOptions
    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    verbatim: bool = False  # a model of format 1 learnt from bodies alone, wrapping and all

    @classmethod
    def learn(cls, titles: Sequence[str], bodies: Sequence[str], options: TextOptions) -> "Cleaner":
        """The documents must be distinct, and in an order that says nothing of their topics."""
        options = replace(options, furniture=())
        plain = cls(options).clean(titles, bodies)
        glance = plain.texts()[:_GLANCE]
        check_language(glance, options.segmenter)
        boilerplate = learn_boilerplate(plain.titles, plain.bodies, options)
        kept, removed = boilerplate.split(glance)
        boilerplate = replace(boilerplate, stamps=learn_stamps(kept, options))
        furniture = furniture_words(kept, removed, options)
        return cls(replace(options, furniture=furniture), boilerplate)

    def clean(self, titles: Sequence[str], bodies: Sequence[str]) -> Articles:
        count = len(bodies)
        if self.verbatim:
            return Articles([""] * count, list(bodies), [False] * count, [[] for _ in bodies])
        texts = [*titles, *bodies]
        plain = list(map(visible, texts))
        kept, removed = self.boilerplate.split(plain)
        marked = ["<" in raw and "<" not in seen for raw, seen in zip(texts, plain, strict=True)]
        return Articles(
            kept[:count],
            kept[count:],
            [marked[row] or marked[count + row] for row in range(count)],
            [removed[row] + removed[count + row] for row in range(count)],
        )

    def to_json(self) -> dict[str, Any]:
        hashes = {k: v.astype("<u8").tobytes().hex() for k, v in vars(self.boilerplate).items()}
        return {"options": asdict(self.options), "boilerplate": None if self.verbatim else hashes}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Cleaner":
        words, hashes = content["options"], content.get("boilerplate")
        options = TextOptions(
            words["segmenter"],
            tuple((word, frequency) for word, frequency in words["dictionary"]),
            tuple(words["stop_words"]),
            tuple(words.get("furniture", ())),
        )
        if hashes is None:
            return cls(options, verbatim=True)
        arrays = {key: np.frombuffer(bytes.fromhex(text), "<u8") for key, text in hashes.items()}
        return cls(options, Boilerplate(**arrays))
