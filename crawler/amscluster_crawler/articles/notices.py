"""What a site serves with status 200 in an article's place: a notice, or a paywall's teaser."""

import re

from amscluster.text.normalise import normalise
from amscluster_crawler.reasons import Reason

# Only a short page is taken for one. Bytes of UTF-8 measure Chinese and English alike.
_MAX_NOTICE_BYTES = 600
_MAX_TEASER_BYTES = 2400
_PROMPT_REACH = 120  # characters, either side of the text's end

_CHALLENGE = re.compile(
    "请输入(下方|下图|图中)?的?验证码|(访问|请求|操作)(过于|太过?)频繁|(完成|进行)(安全|人机)验证"
    "|访问被拒绝|access denied|are you a robot|(verify|confirm) (that )?you are (a )?human"
    "|(complete|solve) the (captcha|security check)|checking your browser"
)
_MISSING = re.compile(
    "(页面|网页|文章|稿件)(不存在|找不到|未找到|已被?删除)|page (was )?not found|404 not found"
)
# News tells of maintenance too, but does not ask its reader to wait or to forgive.
_OUTAGE = re.compile(
    r"(网站|本站|本网|站点|系统|服务器?|页面|平台|我们)[^。\n]{0,20}(维护|升级|繁忙|不可用|无法访问)"
    r"|(维护|升级)中|(under(going)?|down for|for|performing|scheduled)( \w+){0,2} maintenance"
    r"|maintenance mode|temporarily (unavailable|down|offline)"
)
_APOLOGY = re.compile(
    "稍[后候]再?(试|访问|来|重试|刷新)|请您?稍[后候]|耐心等待|[敬请望].?(谅解|见谅)|深表歉意|抱歉"
    r"|给您[^。\n]{0,8}不便|感谢您的|(try again|check back|come back|be back|back online)"
    r"|we apologi[sz]e|sorry for|your patience"
)
_REPORTED = re.compile(r"记者|[日讯]电|消息|报道|据悉|\b(said|says|told|announced)\b")
_PROMPT = re.compile(
    r"(订阅|付费|购买|登[录陆]|注册|会员|vip|解锁)[^。\n]{0,12}"
    r"(继续(阅读|浏览)|(阅读|查看|浏览|畅读|解锁)(本文)?(全文|全部内容|剩余|余下|完整))"
    r"|(阅读|查看)(全文|剩余|余下|完整)[^。\n]{0,10}(订阅|付费|购买|登[录陆]|会员)"
    r"|继续阅读\W?请[^。\n]{0,4}(订阅|付费|登[录陆]|开通)|解锁全文|试读(已?结束|到此)"
    r"|(本文|本篇|此文|本内容|该文章?|以下内容|剩余内容|全文)[为是属仅需][^。\n]{0,8}(付费|会员|订[阅户])"
    r"|\b(subscribe|subscription|(sign|log) ?(in|up)|register|member)\b[^.\n]{0,40}"
    r"\b((continue|keep) reading|(read|unlock|access) (this|the (full|rest|whole|entire)))"
    r"|\b(continue|keep) reading\b[^.\n]{0,40}\b(subscri|(sign|log) ?(in|up)|register)"
    r"|this (article|story|content|post) is [^.\n]{0,30}(subscribers|members)"
    r"|already a subscriber\?"
)
_NOT_FREE = re.compile(r"""isAccessibleForFree["']\s*:\s*["']?[Ff]alse""")
_CUT_OFF = ("…", "...", "[…]", "[...]")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S | re.I)


def notice_in(title: str, text: str) -> Reason | None:
    """The kind of notice that a page is, if it is one, from its normalised title and text."""
    if len(text) > _MAX_NOTICE_BYTES or len(text.encode()) > _MAX_NOTICE_BYTES:
        return None
    plain = f"{title}\n{text}"
    if len(text) < _MAX_NOTICE_BYTES / 3:
        if _CHALLENGE.search(plain):
            return Reason.BLOCKED
        if _MISSING.search(plain):
            return Reason.NOT_FOUND
    if _OUTAGE.search(plain) and _APOLOGY.search(plain) and not _REPORTED.search(text):
        return Reason.MAINTENANCE
    return None


def is_teaser(text: str, html: str) -> bool:
    """Whether a short text ends where the page asks its reader to pay or to log in."""
    if not text or len(text.encode()) > _MAX_TEASER_BYTES:
        return False
    if text.endswith(_CUT_OFF) and _NOT_FREE.search(html):
        return True
    # The prompt is often beside the body rather than in it.
    end = html.rfind(ending := text.rpartition("\n")[2][-12:])
    after = "" if end < 0 else _MARKUP.sub("", html[end + len(ending) : end + 3000])
    around = f"{text[-_PROMPT_REACH:]}\n{' '.join(after.split())[:_PROMPT_REACH]}"
    return bool(_PROMPT.search(normalise(around)))
