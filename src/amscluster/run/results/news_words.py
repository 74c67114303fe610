"""What a headline's words say about its news value, in Chinese and English.

A big event often starts as one article, so numbers alone cannot tell it from a feature. The lists
name kinds of event and kinds of article, and no person, place or subject.
"""

import re

_HARM = re.compile(
    "遇难|死亡|身亡|丧生|伤亡|死伤|[0-9]死|失联|失踪|被困|去世|逝世|病逝|牺牲|殉职|遇刺|遇害|"
    "地震|海啸|台风|飓风|龙卷风|洪水|洪灾|山洪|暴雨|泥石流|滑坡|塌陷|塌方|[坍垮倒]塌|喷发|决[口堤]|"
    "爆炸|爆燃|火灾|大火|山火|起火|坠[毁机]|失事|事故|相撞|脱[轨线]|沉没|泄漏|中毒|"
    "袭击|[遇遭空]袭|枪击|开战|宣战|入侵|政变|戒严|骚乱|劫持|紧急状态|"
    r"\b(?:kill(?:s|ed|ing)|dead|deadly|die[sd]|death toll|assassinat\w+|(?:earth)?quake|tsunami"
    r"|hurricane|typhoon|tornado|flood(?:s|ing)|landslide|wildfires?|erupt(?:s|ion)|explosions?"
    r"|blasts?|crash(?:es|ed)?|collapse[sd]?|derail\w*|attack(?:s|ed)?|air ?strikes?|shooting"
    r"|bomb(?:s|ed|ing)|inva(?:des?|sion)|coup|riots?|hostages?|outbreak|state of emergency)\b",
    re.I,
)
_ACT = re.compile(
    "宣布|决定|签署|达成|批准|表决|获批|印发|出台|公布|生效|施行|"
    "当选|连任|就[任职]|[出担接]任|任命|辞[职任]|免职|罢免|弹劾|解散|[建断复]交|外交关系|会谈|峰会|"
    "制裁|反制|禁[止令赛]|停[火运产牌]|暂停|取消|推迟|延期|关闭|封锁|撤[军出离]|演习|罢工|预警|"
    "被[捕查抓罚判]|逮捕|起诉|[宣获]判|判处|立案|处罚|造假|召回|"
    "降[息准]|加息|[上下]调|加征|破产|违约|收购|合并|上市|裁员|[暴大][跌涨]|熔断|新[高低]|纪录|"
    "首[次例个架艘飞航]|发射|着陆|成功|建成|开通|通车|投[运产]|交付|[开闭]幕|夺冠|突发|"
    r"\b(?:announces|signs|agrees?|approves|passes|unveils|launch(?:es|ed)|elected|wins|appoints"
    r"|resigns|quits|steps down|ousted|fire[sd]|impeach\w+|summit|sanctions|bans?|ceasefire|truce"
    r"|halts|suspends|cancels|delays|shuts|blockade|withdraws|arrested|charged|indicted|sues"
    r"|sentenced|convicted|fined|rules|recalls|(?:cuts|raises|hikes) (?:\w+ )?(?:rates?|jobs)"
    r"|bankrupt\w*|defaults|acquires?|merger|layoffs|plunges?|soars?|record (?:high|low)"
    r"|first time|breaking)\b",
    re.I,
)
# Comment, advice, features and round-ups. A label in brackets before a headline names a series.
_NOT_NEWS = re.compile(
    "评论|[快时热述锐网短]评|社论|综述|侧记|回眸|回顾|盘点|解读|观察|手记|专访|访谈|反响|"
    "如何|怎[么样]|为[何啥]|为什么|攻略|提醒|提示|科普|直播|组图|图集|海报|[早午晚][报餐]|[早晚]安|"
    r"(?:快讯|简讯|要闻|速览|发布会)$|^转[存起发扩！]|↓|[?？]|^【[^】]+】.|一览|精华|一图|泪目|加油|致敬|"
    r"^(?:how|why|what|should|is|are|can|\d+ (?:best|top|ways|things|reasons|stocks))\b"
    r"|\b(?:opinion|editorial|analysis|explainer|review|podcast|newsletter|round-?up|quiz)\b",
    re.I,
)


def news_value(headline: str) -> float:
    """1 for death, disaster or attack, less for a decision or a first, and below 0 for comment."""
    event = 1.0 if _HARM.search(headline) else 0.7 if _ACT.search(headline) else 0.0
    return event - 0.7 * bool(_NOT_NEWS.search(headline))
