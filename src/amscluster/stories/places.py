"""The provinces and countries that documents name, which keep their bulletins apart.

A bulletin is a text full of numbers, such as a day's count of cases. Two places' bulletins share
nearly all their words, so words alone would make them one event. Other reports of one event often
open with different places, so the rule is not applied to them.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from amscluster.stories.signature import TERM_BITS, spelt_term_numbers, term_part, unpack
from amscluster.util.norms import scale_rows

_OPENING_WEIGHT = 1.75  # in a signature, that of a term among the first fifteen or used three times
_EMPHASIS = 4  # a power of the weights, so that a list of places does not outweigh the title's
_MOSTLY = 0.5

# A line for each province: its name, and then those of its larger cities.
_PROVINCES = """
北京
天津
上海
重庆
河北 石家庄 唐山 秦皇岛 邯郸 邢台 保定 张家口 承德 沧州 廊坊 衡水 雄安
山西 太原 阳泉 长治 晋城 朔州 晋中 运城 忻州 临汾 吕梁
内蒙古 内蒙古自治区 呼和浩特 包头 乌海 赤峰 通辽 鄂尔多斯 呼伦贝尔 巴彦淖尔 乌兰察布
辽宁 沈阳 大连 鞍山 抚顺 本溪 丹东 锦州 营口 阜新 辽阳 盘锦 铁岭 葫芦岛
吉林 长春 四平 辽源 通化 松原 白城 延边
黑龙江 哈尔滨 齐齐哈尔 鸡西 鹤岗 双鸭山 大庆 伊春 佳木斯 七台河 牡丹江 黑河 绥化
江苏 南京 无锡 徐州 常州 苏州 南通 连云港 淮安 盐城 扬州 镇江 泰州 宿迁
浙江 杭州 宁波 温州 嘉兴 湖州 绍兴 金华 衢州 舟山 台州 丽水 义乌
安徽 合肥 芜湖 蚌埠 淮南 马鞍山 淮北 铜陵 安庆 黄山 滁州 阜阳 宿州 六安 亳州 池州 宣城
福建 福州 厦门 莆田 三明 泉州 漳州 南平 龙岩
江西 南昌 景德镇 萍乡 九江 新余 鹰潭 赣州 吉安 宜春 抚州 上饶
山东 济南 青岛 淄博 枣庄 东营 烟台 潍坊 济宁 泰安 威海 临沂 德州 聊城 滨州 菏泽
河南 郑州 开封 洛阳 平顶山 安阳 鹤壁 新乡 焦作 濮阳 许昌 漯河 三门峡 南阳 商丘 信阳 周口 驻马店
湖北 武汉 黄石 十堰 宜昌 襄阳 鄂州 荆门 孝感 荆州 黄冈 咸宁 随州 恩施
湖南 长沙 株洲 湘潭 衡阳 邵阳 岳阳 常德 张家界 益阳 郴州 永州 怀化 娄底
广东 广州 深圳 珠海 汕头 佛山 韶关 湛江 肇庆 江门 茂名 惠州 梅州 汕尾 清远 东莞 潮州 揭阳
广西 广西壮族自治区 南宁 柳州 桂林 梧州 北海 防城港 钦州 贵港 玉林 百色 贺州 河池 崇左
海南 海口 三亚 儋州
四川 成都 自贡 攀枝花 泸州 德阳 绵阳 广元 遂宁 内江 乐山 南充 宜宾 达州 雅安 阿坝 甘孜 凉山 西昌
贵州 贵阳 六盘水 遵义 安顺 毕节 铜仁
云南 昆明 曲靖 玉溪 保山 昭通 丽江 临沧 楚雄 西双版纳 大理
西藏 西藏自治区 拉萨 日喀则 昌都 林芝 那曲
陕西 西安 铜川 宝鸡 咸阳 渭南 延安 汉中 榆林 商洛
甘肃 兰州 嘉峪关 天水 武威 张掖 平凉 酒泉 庆阳 定西 陇南 临夏
青海 西宁 玉树
宁夏 宁夏回族自治区 银川 石嘴山 吴忠 固原
新疆 新疆维吾尔自治区 乌鲁木齐 克拉玛依 吐鲁番 哈密 阿克苏 喀什 和田 伊犁
香港
澳门
台湾 台北 高雄 台中 台南 花莲
"""
# Each country's names, joined by slashes. China is not here, since its provinces lie in it.
_COUNTRIES = """
日本/东京/japan/japanese 韩国/首尔 朝鲜/平壤 蒙古国/mongolia 越南/vietnam 老挝/laos 柬埔寨/cambodia
泰国/thailand/thai 缅甸/myanmar 马来西亚/malaysia 新加坡/singapore 印尼/印度尼西亚/indonesia
菲律宾/philippines 印度/india/indian 巴基斯坦/pakistan 孟加拉国/bangladesh 尼泊尔/nepal
斯里兰卡/lanka 阿富汗/afghanistan 哈萨克斯坦/kazakhstan 乌兹别克斯坦/uzbekistan
伊朗/德黑兰/iran/iranian 伊拉克/巴格达/iraq/iraqi 叙利亚/syria/syrian 黎巴嫩/lebanon
以色列/israel/israeli 约旦/jordan 沙特/沙特阿拉伯/saudi 阿联酋/uae 卡塔尔/qatar 科威特/kuwait
巴林/bahrain 也门/yemen 土耳其/turkey/turkish 俄罗斯/莫斯科/russia/russian 乌克兰/ukraine/ukrainian
白俄罗斯/belarus 波兰/poland 捷克/czech 匈牙利/hungary 罗马尼亚/romania 塞尔维亚/serbia 希腊/greece
意大利/italy/italian 西班牙/spain/spanish 葡萄牙/portugal 法国/巴黎/france/french
德国/柏林/germany/german 英国/伦敦/uk/britain/british 爱尔兰/ireland 荷兰/netherlands 比利时/belgium
瑞士/switzerland 奥地利/austria 瑞典/sweden 挪威/norway 丹麦/denmark 芬兰/finland 冰岛/iceland
埃及/egypt 利比亚/libya 阿尔及利亚/algeria 摩洛哥/morocco 苏丹/sudan 埃塞俄比亚/ethiopia
肯尼亚/kenya 索马里/somalia 尼日利亚/nigeria 南非 美国/纽约/华盛顿/US/america/american
加拿大/canada/canadian 墨西哥/mexico 古巴/cuba 委内瑞拉/venezuela 哥伦比亚/colombia 秘鲁/peru
巴西/brazil 智利/chile 阿根廷/argentina 澳大利亚/澳洲/australia/australian 新西兰/zealand
"""


@dataclass(frozen=True)
class Places:
    """Two matrices of documents by places."""

    named: sparse.csr_array  # 1 for each place that a document names anywhere
    reported: sparse.csr_array  # the places that a bulletin opens with, as shares of 1

    @classmethod
    def of(cls, packed: np.ndarray, is_bulletin: np.ndarray) -> "Places":
        """The places of some documents, from the packed terms of their signatures."""
        place_of = _place_of_terms()
        is_place = np.diff(place_of.indptr) > 0
        terms = unpack(packed * is_place[term_part(packed)])
        terms.data **= _EMPHASIS
        weights = terms @ place_of
        opening = weights * (weights >= _OPENING_WEIGHT**_EMPHASIS)
        shares = scale_rows(opening, is_bulletin / np.maximum(opening.sum(axis=1), 1))
        return cls((weights > 0).astype(np.float32), shares)

    def agreement(
        self, members: sparse.csr_array, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray:
        """For pairs of groups, a factor on their likeness. `members` is groups by documents.

        It is 0 for two groups of bulletins of which neither names the other's places, and 1 if
        either mostly does, or has no bulletin.
        """
        groups, at = np.unique([first, second], return_inverse=True)
        means = scale_rows(members[groups], 1 / np.diff(members.indptr)[groups])
        reported, named = means @ self.reported, means @ self.named
        bulletins = reported.sum(axis=1)[at]  # their share of each group
        shared = [(reported[one] * named[other]).sum(axis=1) for one, other in (at, at[::-1])]
        apart = np.maximum(1 - (shared / (bulletins + 1e-9)).max(axis=0) / _MOSTLY, 0)
        return 1 - apart * bulletins.prod(axis=0)


@cache
def place_names() -> frozenset[str]:
    """All their names. A country's second English one is an adjective, and is left out."""
    return frozenset(
        name
        for names in _places()
        for before, name in pairwise(["国", *names])
        if not before.isascii()
    )


def places_in(headline: str) -> set[int]:
    """The numbers of the provinces and countries that a headline names."""
    pattern, numbers = _by_name()
    return {numbers[name] for name in pattern.findall(headline.lower())}


@cache
def _by_name() -> tuple[re.Pattern[str], dict[str, int]]:
    numbers = {name: number for number, names in enumerate(_places()) for name in names}
    names = sorted(numbers, key=len, reverse=True)
    return re.compile("|".join(rf"\b{n}\b" if n.isascii() else n for n in names), re.A), numbers


def _places() -> list[list[str]]:
    provinces = (line.split() for line in _PROVINCES.strip().splitlines())
    places = [[name + end for name in names for end in ("", "省", "市")] for names in provinces]
    return places + [names.split("/") for names in _COUNTRIES.split()]


@cache
def _place_of_terms() -> sparse.csr_array:
    """Terms' numbers by places."""
    places = _places()
    terms = spelt_term_numbers(name.encode() for names in places for name in names)
    columns = np.repeat(np.arange(len(places), dtype=np.int32), [*map(len, places)])
    entries = np.ones(len(terms), np.float32), (terms.astype(np.int32), columns)
    return sparse.csr_array(entries, shape=(2**TERM_BITS, len(places)))
