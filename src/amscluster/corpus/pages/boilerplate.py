"""The tags, class names and wording that mark what is not the article on a news page."""

import re
from functools import lru_cache

from turbohtml import Element

_BOILERPLATE_TAGS = frozenset(["nav", "footer", "aside", "header"])
_BOILERPLATE_ROLES = frozenset(["navigation", "contentinfo", "complementary", "dialog", "banner"])
_BOILERPLATE_NAME = re.compile(
    r"comment|footer|copyright|disclaimer|statement|crumb|navbar|sidebar|related|recommend|share"
    r"|social|advert|sponsor|newsletter|subscri|cookie|popup|modal|login|qrcode|pagination|byline"
    r"|toolbar|breadnav|pinglun|tuijian|xiangguan|shengming|banquan|mianze|fenxiang|erweima"
    r"|\b(?:ads?|nav|menu|foot|side|aside|hot|rank|tags?|keywords?|pager|reply|cmt|promo|ewm)\b"
    r"|banner|promotion|\b(?:video|audio|m|media) ?player|\bplayer (?:container|control|wrap|box)"
)
_BODY_NAME = re.compile(
    r"arti(?:cle|body)|content|\b(?:body|text|txt|detail|story|post|entry|zw|zoom)\b"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)

# Legal notices, wherever they stand.
NOTICE = re.compile(
    r"^\W{0,2}(?:免责|免責|特别|特別|郑重|鄭重|版权|版權|法律|重要|本站|本网|网站)?(?:声明|聲明|申明)\W"
    r"|^\W{0,2}(?:版权与)?(?:免责|免責|版权|版權)(?:声明|聲明|条款)"
    r"|版[权權]所有(?![者人权權方])|版权均?[归属]|ICP[备证備]|公网安备|许可证(?:编?号|[:：\d])|举报(?:电话|邮箱)"
    r"|未经.{0,25}(?:授权|许可|允许).{0,25}(?:转载|复制|镜像)|未經.{0,25}轉載|转载请.{0,6}(?:注明|联系)"
    r"|不代表本[网站平]|仅代表.{0,4}作者|[如若].{0,8}侵[权犯].{0,25}(?:联系|删除)|凡本[网站]注明"
    r"|本[网站]站?(?:所有|所载|所刊|刊载|部分)的?(?:内容|文章|信息|图片|稿件)"
    r"|仅提供信息(?:存储|发布)|[Aa]ll [Rr]ights [Rr]eserved"
    r"|^(?:Copyright\W+\d|Disclaimer|Notice: The content|©)|\b(?:[Ww]e use|site uses) cookies"
)
# Credits and controls: short lines only.
CREDIT_OR_CONTROL = re.compile(
    r"^\W{0,2}(?:责任编辑|責任編輯|责编|責編|编辑|編輯|校对|审核|监制|(?:本文|文章|稿件)?来源|來源|作者"
    r"|发布时间|發布時間|发布日期|更新时间|关键[词字]|關鍵[詞字]|标签|標籤|字号|字体|浏览次数|阅读量"
    r"|[您你]?(?:当前|现在|所在)?的?位置|[上下]一[篇页頁条])\s*(?:[:：|｜/]|$)"
    r"|^\W{0,2}(?:分享到|扫一扫|扫码|扫描.{0,6}二维码|长按.{0,6}二维码|点击(?:进入|查看|下载|关注)|打开.{0,8}APP)"
    r"|返回.{0,6}(?:首页|查看更多)|打印本[页文]|关闭窗口|^(?:首页|首頁|Home)\s*[>›»/]|[>›»]\s*正文$"
    r"|^(?:广告|廣告|Advertisement|ADVERTISEMENT|Share(?: this.*)?)$"
)
# Calls to action. An article may quote one, so they count only at its ends or in a box apart.
PROMOTION = re.compile(
    r"(?:请|請|欢迎|歡迎|扫码|掃碼|搜索|记得).{0,12}(?:关注|關注|订阅|訂閱|下载|下載|投稿|转发)"
    r"|(?:关注|關注|加入)我[们們]|更多.{0,6}(?:资讯|資訊|内容|內容|福利|新闻|精彩)[，,]?[请請尽就点]"
    r"|(?:^|[，！])赶?快来|立即(?:领取|下载|注册|购买|开户|抢购|报名)|点击(?:这里|此处|下方|链接)"
    r"|(?i:\b(?:subscribe (?:to our|now|today)|follow us|click here|our newsletter"
    r"|download our|(?:shop|buy|order|join|vote|sign up) (?:now|here|today)))"
)
# Headings under which other articles, or readers' comments, follow.
RELATED_HEADING = re.compile(
    r"\W{0,2}(?:(?:相关|相關|延伸|推荐|推薦|热门|熱門|更多|精彩|往期)"
    r"(?:阅读|閱讀|新闻|新聞|文章|报道|報導|推荐|推薦|链接|内容|资讯|回顾)|猜你喜欢|[网網]友[评評][论論]"
    r"|Related(?: (?:articles|stories|topics))?|Read (?:more|next)|More on this story)\W{0,3}",
    re.IGNORECASE,
)


def is_marked_as_boilerplate(element: Element) -> bool:
    """Whether an element is hidden, or its tag, role or class says that it is no article."""
    if element.tag in _BOILERPLATE_TAGS or element.attr("role") in _BOILERPLATE_ROLES:
        return True
    if "hidden" in element.attrs or _HIDDEN.search(element.attr("style") or ""):
        return True
    return _kind(element.attr("class"), element.attr("id")) == "boilerplate"


def is_named_as_body(element: Element) -> bool:
    """Whether an element's tag or class says that it is the article."""
    if element.tag == "article" or element.attr("itemprop") == "articleBody":
        return True
    return _kind(element.attr("class"), element.attr("id")) == "body"


@lru_cache(maxsize=4096)
def _kind(classes: str | None, name: str | None) -> str | None:
    words = _WORD_BREAK.sub(" ", f"{classes or ''} {name or ''}"[:500]).lower()
    if _BOILERPLATE_NAME.search(words):
        return "boilerplate"
    return "body" if _BODY_NAME.search(words) else None
