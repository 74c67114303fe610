"""The model-written sample as an analyst's feed: dated, with reprints and a few awkward rows."""

import unicodedata

import pandas as pd
import samples

MARKUP = '</script><script>x=1</script><!--"><img src=x onerror="x=1">'
CODE = '");x=1;//\\ `${x=1}` \u2028 \x1f 𠮷'
TITLE = "见 https://news.example/?x=1&region=cn&copy=2"
LAST_DAY = "2024-03-15"


def _feed():
    table = pd.DataFrame(samples.articles())[["title", "body", "category"]]
    table["later"] = table.category == "war"
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index * 7 % 74, "D")
    table["date"] = days.strftime("%Y-%m-%d").where(~table.later, LAST_DAY)
    table["url"] = [f"https://me:hunter2@news.example/{n}" for n in table.index]
    table.loc[0, ["url", "date"]] = None, "1970-01-01"
    table.loc[1, ["title", "url"]] = MARKUP, "javascript:x=1"
    table.loc[1, "body"] += f"\n{MARKUP}{CODE}"
    table.loc[2, "title"] = TITLE
    table.loc[3, "title"] = "=1+1"
    table.loc[4, "body"] += "ＮＢＡ 与 C++ (beta)"
    table.loc[45, "body"] += "nba"
    table.loc[6, "body"] = f"<p>{table.body[6]}</p><p>段落&nbsp;之二</p>"
    table.loc[50, "date"] = "2024-02-10"
    again = table.loc[[50, 50, 50]].assign(date=["2024-02-12", "2024-02-11", "2024-02-09"])
    shuffled = "。".join(table.body[50].split("。")[-2::-2]) + "。有关方面今天再次回应了此事。"
    again.iloc[2, :2] = "后续：" + table.title[50][:8], shuffled
    blank = table.loc[[7]].assign(title="", body="")
    table = pd.concat([table, again, blank]).sort_values("later", kind="stable", ignore_index=True)
    return table.assign(id=[f"archive/2024/china-news/daily/{n:04}.txt" for n in table.index])


NEWS = _feed()  # in the order of the run's rows


def save(frame, path):
    frame.drop(columns="later").to_csv(path, index=False)
    return path


def assignments(folder):
    return pd.read_parquet(folder / "assignments.parquet")


def holding(*words):
    """Which rows of NEWS a plain scan finds."""
    texts = (NEWS.title + "\n" + NEWS.body).map(lambda t: unicodedata.normalize("NFKC", t).lower())
    return texts.map(lambda text: all(word in text for word in words))
