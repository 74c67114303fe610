"""Whether known events are among their day's five leads, against plainer rankings.

The events are model-labelled: a day, and a pattern in the title or in a post's start. Those under
"tuned on" chose the settings. The "held out" ones were listed before the word lists were written,
and the "blind" ones afterwards, from the shuffled titles of random days. Neither set was ranked
until the settings were fixed.
"""

import re
from contextlib import redirect_stdout
from datetime import date
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import data_folder

from amscluster.cli.main import main
from amscluster.run.folder import reading
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.leads import LEADS, find_events
from amscluster.run.results.news_words import news_value
from amscluster.run.results.period import Period
from amscluster.run.results.sentences import headline_of

FEEDS = {
    "stories/broadcast": (2024, []),
    "feeds/posts": (2020, ["--weight-column", "评论"]),
    "feeds/wire": (2020, []),
}
EVENTS = {
    ("stories/broadcast", "first trial"): """
        01-22:镇雄 01-25:新余 03-23:恐怖袭击 04-03:花莲 04-14:伊朗称对以色列 05-02:梅大
        05-03:嫦娥六号 05-20:莱希""",
    ("stories/broadcast", "tuned on"): """
        01-02:地震 01-18:天舟七号 01-24:瑙鲁 02-17:阿夫杰 03-18:普京 04-02:驻叙
        04-26:神舟十八 05-01:福建舰 05-16:普京|俄罗斯总统 06-02:嫦娥六号 06-29:暴雨
        06-17:黄埔 06-18:防汛 06-19:军委政治 06-20:青海 06-21:台独
        06-24:习近平.*波兰 06-26:常务会议 06-27:李尚福 06-27:三中全会 06-28:和平共处""",
    ("stories/broadcast", "held out"): """
        01-12:也门|胡塞 01-23:乌什 02-07:秦岭站 03-05:人大二次会议.*开幕|开幕
        03-20:鹊桥 04-12:资本市场 04-30:神舟十七 05-07:拉法 05-23:联合利剑
        06-25:嫦娥六号 06-30:深中通道""",
    ("feeds/posts", "tuned on"): """
        01-08:客机|波音 01-13:西宁 01-20:人传人|习近平.*疫情 01-27:科比 02-02:火神山
        02-13:应勇|王忠林 02-24:野生动物|推迟召开 02-29:塔利班 02-16:解剖 02-17:推迟召开
        02-19:钻石 02-20:孙小果 02-23:部署会|不获全胜 02-24:推迟召开 02-26:回到北京
        02-27:开学""",
    ("feeds/posts", "held out"): """
        01-11:武汉|肺炎 01-16:经贸协议 01-23:停运|离汉|封城 01-31:突发公共卫生事件|国际关注
        02-07:李文亮 02-21:监狱 02-28:孙杨""",
    ("feeds/wire", "tuned on"): """
        03-30:脱线|侧翻|T179 03-31:西昌|凉山 04-01:无症状 04-03:降准|准备金
        04-04:哀悼|默哀|半旗""",
    ("feeds/wire", "held out"): """
        03-30:奥运 03-31:高考 04-02:烈士 04-03:瑞幸""",
    ("stories/broadcast", "blind"): """
        01-13:也门 01-15:瑞士进行正式访问 01-16:金融高质量发展专题 01-16:伊朗 01-17:国民经济
        01-19:国家工程师奖 01-21:寒潮 01-26:春运今天 02-26:第八次会议在京 03-02:出舱 03-07:解放军
        03-10:二次会议闭幕$ 03-24:恐袭 03-29:政治局 03-31:采购经理 04-06:强降雨 04-11:哈马斯领导人
        04-17:伊朗总统""",
}
DRAWS = 50


def rankings(edited: EditedRun, day: date, headlines: list[str]) -> dict[str, list[np.ndarray]]:
    """For each method, the rows of its five items. Ties are broken at random, many times over."""
    period = Period.of(edited, day)
    rows, random = period.rows, np.random.default_rng(0)
    stories = edited.placed["story"].to_numpy()[rows]
    groups = np.unique(np.where(stories < 0, -1 - rows, stories), return_inverse=True)[1]
    merits = {
        "random": np.zeros(len(rows)),
        "story size": np.bincount(groups)[groups],
        "words alone": np.array([news_value(headlines[row]) for row in rows]),
    }

    def first(merit: np.ndarray) -> np.ndarray:
        order = np.lexsort((random.random(len(rows)), -merit))
        return rows[np.isin(groups, pd.unique(groups[order])[:LEADS])]

    found = {name: [first(merit) for _ in range(DRAWS)] for name, merit in merits.items()}
    return found | {"leads": [np.concatenate([e.rows for e in find_events(edited, period)])]}


def measure(feed: str, edited: EditedRun) -> list[dict[str, object]]:
    documents = edited.run.columns("documents", ["title", "text"]).to_pylist()
    starts = [each["title"] or each["text"][:50] for each in documents]
    headlines = [headline_of(each["title"], each["text"]) for each in documents]
    results = []
    for (name, kind), events in EVENTS.items():
        for day, pattern in (each.split(":") for each in events.split() if name == feed):
            wanted = [row for row, start in enumerate(starts) if re.search(pattern, start)]
            ranked = rankings(edited, date.fromisoformat(f"{FEEDS[feed][0]}-{day}"), headlines)
            hits = {
                method: np.mean([np.isin(wanted, rows).any() for rows in draws])
                for method, draws in ranked.items()
            }
            if not hits["leads"]:
                print(f"Missed in {feed} ({kind}): {day} {pattern}")
            results.append({"set": kind, "feed": feed, "events": 1, **hits})
    return results


if __name__ == "__main__":
    table = []
    for feed, (_, options) in FEEDS.items():
        with TemporaryDirectory() as scratch:
            with redirect_stdout(StringIO()):
                main(["cluster", f"{data_folder() / feed}.parquet", "--out", scratch, *options])
            with reading(Path(scratch)) as opened:
                table += measure(feed, opened.edited()[0])
    print(pd.DataFrame(table).groupby(["set", "feed"]).sum().round(1).to_string())
