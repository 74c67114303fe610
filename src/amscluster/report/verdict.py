"""What the study found, in the sentences that the page and the console share."""

from amscluster.report.scores import K_SOURCES, MEASURE_NAMES, Row, ScoreGrid, score
from amscluster.util.language import Words

LEVEL = 0.05


def findings(grid: ScoreGrid) -> list[Words]:
    name, beaten, cells = MEASURE_NAMES[grid.judge], grid.beaten(), len(grid.cells)
    wins = grid.tally("mean").wins
    standing = (
        f"By {_in_a_sentence(name[0])}, AMS beats the mean of its runs, the paper’s baseline, in "
        f"{wins} of {cells} combinations of selector and ensemble size T. "
        f"Some baseline beats AMS in {beaten}.",
        f"按{_spaced(name[1])}计，在特征选择方法与集成规模 T 的 {cells} 种组合中，AMS 有 {wins} 种"
        f"高于各次运行的均值（论文的基线），有 {beaten} 种不及某个基线。",
    )
    return [standing, _best(grid), *_twins(grid), _k(grid)]


def caveat(grid: ScoreGrid) -> Words:
    """What the repeats do and do not show."""
    if not grid.repeated:
        return (
            "With one repeat, these differences may be chance. Set repeats to 10 to test them.",
            "只运行了一次，上述差异都可能出于偶然。把 repeats 设为 10 即可检验。",
        )
    repeats = grid.any_row["repeats"]
    return (
        f"Significant: p < {LEVEL} in a paired t-test over {repeats} repeats, corrected for the "
        "number of tests (Benjamini–Yekutieli). Repeats vary only the k-means starts, not the "
        "documents, terms or embedding, so the tests say nothing about other corpora.",
        f"“显著”指对 {repeats} 次重复做配对 t 检验，经多重比较校正（Benjamini–Yekutieli）后 "
        f"p < {LEVEL}。各次重复只改变 k-means 的初始中心，文档、词项和嵌入均不变，"
        "因此结论不能推及其他语料。",
    )


def significant(grid: ScoreGrid, tests: list[Row], baseline: str) -> tuple[int, int]:
    """In how many cells AMS is significantly better than a baseline, and in how many worse."""
    leads = [
        test["difference"]
        for test in tests
        if (test["measure"], test["baseline"]) == (grid.judge, baseline) and test["p"] < LEVEL
    ]
    return sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)


def _best(grid: ScoreGrid) -> Words:
    selector, size, value = grid.best_cell(grid.selectors)
    english = f"AMS scores highest with {selector} at T = {size} ({value:.3f})"
    chinese = f"AMS 在 {selector}、T = {size} 时得分最高（{value:.3f}）"
    if grid.reads_labels[selector]:
        english += ", which chose its terms by the labels"
        chinese += "，但该方法用标签选词"
        if free := [each for each in grid.selectors_that(False) if each not in grid.twins]:
            selector, size, value = grid.best_cell(free)
            english += f"; without that help, with {selector} at T = {size} ({value:.3f})"
            chinese += f"；不用标签选词时，以 {selector}、T = {size} 最高（{value:.3f}）"
    if not grid.labelled:
        english += ", though each selector is measured in a space of its own"
        chinese += "，但各方法是在各自的空间中度量的"
    return f"{english}.", f"{chinese}。"


def _twins(grid: ScoreGrid) -> list[Words]:
    sentences = []
    for first in dict.fromkeys(grid.twins.values()):
        alike = [first, *(each for each, twin in grid.twins.items() if twin == first)]
        terms = (grid.row(first, grid.sizes[0], "ams") or {})["n_terms"]
        sentences.append(
            (
                f"{', '.join(alike[:-1])} and {alike[-1]} keep the same {terms:,} terms, so their "
                "results are identical and count once. A lower n_terms may part them.",
                f"{'、'.join(alike)} 选出的 {terms:,} 个词项完全相同，结果也就相同，只计一次。"
                "可调低 n_terms 以区分它们。",
            )
        )
    return sentences


def _k(grid: ScoreGrid) -> Words:
    k, source = grid.any_row["n_clusters"], K_SOURCES[grid.any_row["n_clusters_from"]]
    english = f"Every selector is given K = {k}, {source[0]}"
    chinese = f"各方法均使用 K = {k}（{source[1]}）"
    if grid.labelled:
        english += ", so none shows what to expect without labels"
        chinese += "，因此都不代表完全没有标签时的效果"
    if grid.labelled and (row := grid.delivered):
        k = row["n_clusters"]
        value, source = score(row, "nmi").value, K_SOURCES[row["n_clusters_from"]]
        english += f". The delivered clustering has NMI {value:.3f} at K = {k}, {source[0]}"
        chinese += f"。最终聚类的 K = {k}（{source[1]}），NMI 为 {value:.3f}"
    return f"{english}.", f"{chinese}。"


def _in_a_sentence(name: str) -> str:
    return name if name.isupper() else name.lower()


def _spaced(name: str) -> str:
    return f" {name} " if name.isascii() else name
