"""The people, bodies and places that a few reports name."""

import re
from collections import Counter
from collections.abc import Iterator

_SHOWN = 3
_KINDS = {"nr": "who", "nrfg": "who", "nrt": "who", "nt": "who", "ns": "where"}
# Capitals after a small word, which rules out a sentence's first word and headlines in title case.
_LATIN_NAME = re.compile(r"\b([a-z]+),? ((?:[A-Z][\w.&-]*\w)(?: (?:of )?[A-Z][\w.&-]*\w){0,3})")
_CALENDAR = re.compile(
    r"\w+day|(?:Jan|Febr)uary|March|April|May|June|July|August|\w+ber|Q\d|AI|CEO|ETFs?|GDP|IPO"
)
_IN_A_PLACE = ("in", "near", "across")


def who_and_where(said: str, texts: list[str]) -> tuple[list[str], list[str]]:
    """The names in `said`, a headline with its quotation. `texts` show which matter most."""
    kinds = dict(_names("\n".join([*texts, said])))
    counts = Counter({name: sum(t.count(name) for t in texts) for name in kinds if name in said})
    chosen: dict[str, list[str]] = {"who": [], "where": []}
    for name, count in counts.most_common():
        own = chosen[kinds[name]]
        if count > 1 and not any(name in other or other in name for other in own):
            own.append(name)
    return chosen["who"][:_SHOWN], chosen["where"][:_SHOWN]


def _names(text: str) -> Iterator[tuple[str, str]]:
    import rjieba

    for word, tag in rjieba.tag(text):
        if tag in _KINDS and len(word) > 1:
            yield word, _KINDS[tag]
    for before, name in _LATIN_NAME.findall(text):
        if not _CALENDAR.fullmatch(name):
            yield name, "where" if before in _IN_A_PLACE else "who"
