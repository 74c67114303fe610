"""What kind of word makes a name. Chinese parts of speech come from jieba's dictionary."""

import re
from functools import lru_cache

from amscluster.text.normalise import is_han

_NOUNS = ("n", "vn", "an", "j", "eng")
_VERB, _OTHER = 0.45, 0.2
# Segmenters glue these to a neighbour when they know no word there: 日称, 愿同, 已向.
GLUE = frozenset("称说同与和及将在对向为把被从给的了等是已也都就还又更最不有于以时后前中上下至")
# What a number leaves behind, as in 名女性. The first kind starts no new word either: 期奖号.
_COUNTERS = frozenset("届期岁")
_MEASURES = _COUNTERS | frozenset("个名位家次条项种年月日")
# Words that writers of any subject lean on.
_VAGUE = re.compile(
    "东西|事情|事件|问题|时候|地方|方面|情况|原因|内容|人士|网友|记者|报道|消息|图集|图库|组图|"
    "实拍|盘点|曝光|知道|发现|告诉|可能|不能|表示|认为|进行|预计|介绍|同比|月份|全国|规模|态势|"
    "people|person|percent"
)
_VAGUE_ALONE = ("事件", "问题", "全国")  # but not in 魏则西事件
SUFFIXES = frozenset("区办局委")  # of places and offices, which segmenters join to the next word


@lru_cache(maxsize=20_000)
def aptness(term: str) -> float:
    """How well a term suits a name: 1 for a noun or name, less for others, and 0 for no word."""
    if _VAGUE.fullmatch(term):
        return _OTHER
    if not any(map(is_han, term)):
        if term[0].isdigit() and not term[-1].isdigit() and term[-1] not in "dgk":  # 7m, not 5G
            return _OTHER
        return _VERB if len(term) > 5 and term.endswith(("ed", "ly")) else 1
    import rjieba

    if not is_word(term):
        if term[0] in "不没":
            return _OTHER
        return 0 if (len(term) == 2 and term[-1] in GLUE) or term[0] in _COUNTERS else 1
    kind = rjieba.tag(term)[-1][1]
    if kind in ("l", "i"):  # set phrases: 高新技术 as well as 丰富多彩
        return _VERB
    return 1 if kind.startswith(_NOUNS) else _VERB if kind == "v" else _OTHER


@lru_cache(maxsize=20_000)
def is_word(term: str) -> bool:
    """Whether a term is a known word, and not Chinese at which the segmenter has only guessed."""
    if not any(map(is_han, term)):
        return True
    import rjieba

    return bool(rjieba.has_word(term))


def can_bound_phrase(word: str, is_first: bool, is_constant: bool) -> bool:
    """Whether a phrase may start or end with this word, which may nearly always be there."""
    if len(word) == 1:
        return is_constant and word not in GLUE | _MEASURES
    least = _VERB if is_first and is_constant else 1  # 守望先锋
    return not word[0].isdigit() and (word in _VAGUE_ALONE or aptness(word) >= least)
