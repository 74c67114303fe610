"""The people, bodies and places that a lead names.

The segmenter's tags alone take many common words for names, and a wrong name is worse in a brief
than none. So a place must be known or end as places do, and a person must have a title or act.
"""

import re
from collections.abc import Iterator
from typing import Literal

from amscluster.stories.places import place_names

Kind = Literal["who", "where"]
_SHOWN = 3
_TITLES = (
    "总统|总理|首相|主席|书记|[部省市县局院校行外议]长|国务卿|大臣|大使|发言人|主任|医[生师]|教授|院士|"
    "专家|导演|演员|球星|选手|董事长|总裁|创始人|总干事|委员长?|常委|秘书长|CEO"
)
_ACTS = "表示|说|称|指出|强调|介绍|宣布|会见|出席|主持|同志|去世|逝世|将"
_PLACE_ENDING = re.compile(r"\w{2,}[省市县州岛]")
_NO_PLACE = re.compile(r"\w\w时间|\w\w[·•]")  # as in 北京时间
_BODY = re.compile(
    r"国务院|联合国|\w{2,}(?:部|(?<!常)委|党)|\w{2,}(?<!中小|商业)银行|\w{2,}(?:政协|常委会|委员会|政治局|监会|大学|组织|台|署)"
    r"|\w{3,}(?:局|军|法院|检察院|办公[厅室])|\w{2,}[省市区]\w*政府"
)
_LATIN_NAME = re.compile(
    r"((?:in|near) )?\b([A-Z][\w&-]*\w(?: (?:of )?[A-Z][\w&-]*\w){0,3}|U\.[SK]\.)"
)
_LATIN_PLACES = ("China", "Europe", "Saudi Arabia", "United Arab Emirates", "United States")
_NO_NAME = re.compile(
    r"\w+day|Jan\w*|Feb\w*|March|April|May|June|July|Aug\w*|Sept?|Oct|Nov|Dec|\w+ber|Q\d|AI|CEO"
    r"|ETFs?|GDP|IPO|Mrs?|Ms|Dr|\w+(?:ian|ean|ican|ese|ish|eli)s?"
)


def who_and_where(headline: str, quotation: str, texts: list[str]) -> tuple[list[str], list[str]]:
    """The first few names in a headline and its quotation. `texts` are the event's reports."""
    reports = "\n".join(texts)
    chosen: dict[Kind, list[str]] = {"who": [], "where": []}
    # A headline in title case has capitals that mark no name.
    for name, kind in (*_chinese(f"{headline}\n{quotation}", reports), *_latin(quotation, reports)):
        if not any(name in other or other in name for other in chosen[kind]):
            chosen[kind].append(name)
    return chosen["who"][:_SHOWN], chosen["where"][:_SHOWN]


def _chinese(said: str, reports: str) -> Iterator[tuple[str, Kind]]:
    import rjieba

    for word, tag in rjieba.tag(_NO_PLACE.sub(" ", said)):
        if word.isascii() or len(word) < 2:
            continue
        name = re.escape(word)
        if word in place_names() or (tag == "ns" and _PLACE_ENDING.fullmatch(word)):
            yield word, "where"
        elif _BODY.fullmatch(word) and tag in ("nt", "j", "ns"):
            if re.search(f"{name}(?!副?(?:{_TITLES}))", said):  # and not only in someone's title
                yield word, "who"
        # The segmenter often cuts a name too short or too long, so its ends must show.
        elif (
            tag.startswith("nr")
            and not word.endswith("武装")
            and re.search(
                rf"(?:{_TITLES}){name}(?:{_ACTS}|[在同与和的向就\d\W])|\b{name}(?:{_ACTS})", reports
            )
        ):
            yield word, "who"


def _latin(quotation: str, reports: str) -> Iterator[tuple[str, Kind]]:
    for before, name in _LATIN_NAME.findall(quotation):
        name = name.removeprefix("The ")
        words = name.replace(".", "").split()
        if _NO_NAME.fullmatch(name):
            continue
        is_known = name in _LATIN_PLACES or (
            len(words) < 3 and {words[-1], words[-1].lower()} & place_names()
        )
        if is_known or (before and len(words) == 1):
            yield name, "where"
        # A sentence's first word is a name only if it has its capital elsewhere too.
        elif len(re.findall(rf"[a-z,] {re.escape(name)}\b", reports)) > (len(words) == 1):
            yield name, "who"
