"""What the report says of the table study, in English and Chinese."""

from amscluster.util.language import Words

NOTE = (
    "Every column is scaled to run from 0 to 1. The paper’s formulas are reconstructed from its "
    "prose. Cost is the sum of squared distances to the centres; labels serve only for scoring.",
    "各列均缩放到 0 至 1。论文的公式依据其文字叙述重建。代价为到中心的距离平方和；标签仅用于评分。",
)
HEADINGS = {
    "table": ("Table", "数据集"),
    "rule": ("Rule", "规则"),
    "k": ("K", "K"),
    "picks": ("Single seeds: K × count", "单个种子：K × 次数"),
    "k_max": ("Searched to", "搜索上限"),
    "paper_k": ("The paper’s K", "论文的 K"),
    "true_k": ("Classes", "真实类数"),
    "k_from": ("K from", "K 的来源"),
    "optimiser": ("Optimiser", "优化算法"),
    "cost_mean": ("Mean cost", "平均代价"),
    "cost_best": ("Best", "最优"),
    "cost_std": ("Spread", "标准差"),
    "nmi": ("NMI", "NMI"),
    "ari": ("ARI", "ARI"),
    "iterations": ("Iterations", "迭代次数"),
    "milliseconds": ("Time (ms)", "耗时（毫秒）"),
}
VALUES = {
    "rule": {
        "change_rate": ("change rate (the paper’s)", "变化率（论文的规则）"),
        "silhouette": ("silhouette", "轮廓系数"),
        "calinski_harabasz": ("Calinski–Harabasz", "CH 指数"),
        "elbow": ("elbow (our default)", "肘部（本项目默认）"),
    },
    "k_from": {
        "paper": ("paper", "论文"),
        "true": ("classes", "真实类数"),
        "paper and true": ("paper, classes", "论文、真实类数"),
        "chosen": ("elbow", "肘部规则"),
    },
}
FIGURES = {
    "silhouette": (
        "Mean silhouette of 30 k-means runs at each K (the paper’s figure 1).",
        "各 K 值下 30 次 k-means 的平均轮廓系数（论文图 1）。",
    ),
    "change_rate": (
        "The silhouette’s change rate, whose peak is the paper’s choice of K (its figure 2).",
        "轮廓系数的变化率，峰值即论文所选的 K（论文图 2）。",
    ),
    "convergence": (
        "Mean cost above the lowest found. Steps differ in work: each is an iteration of k-means "
        "or a swarm’s generation, and pso-aco and oiccabicc have run k-means before step 0.",
        "平均代价高出已知最低值的比例。各算法每步的计算量不同：一步是 k-means 的一次迭代或群体的"
        "一代；pso-aco 和 oiccabicc 在第 0 步之前已运行过 k-means。",
    ),
}
SELECTION = ("The K that each rule picks", "各规则选出的 K")
SELECTION_NOTE = (
    "For the change rate and the silhouette, K is the peak of the curve averaged over the seeds, "
    "as in the figures. For the other rules it is the commonest pick.",
    "变化率和轮廓系数的 K 取各随机种子平均曲线的峰值，与图一致；其余规则取出现最多的 K。",
)
TRIALS = ("Each optimiser, averaged over the seeds", "各优化算法（对随机种子取平均）")
OPTIMISERS = {
    "random": ("One k-means run from random rows.", "从随机选取的行出发，运行一次 k-means。"),
    "k-means++": (
        "One k-means run from rows drawn to lie far apart.",
        "从彼此相距较远的行出发，运行一次 k-means。",
    ),
    "oiccabicc": (
        "The paper’s rival: k-means from the rows that sit well in the best of 10 runs.",
        "论文的对比算法：在 10 次运行的最优者中选出轮廓系数高的行，以其均值为起点运行 k-means。",
    ),
    "pso-aco-paper": (
        "The paper’s method: a particle swarm and ants search for centres, then k-means finishes.",
        "论文的方法：先用粒子群和蚁群搜索中心，再由 k-means 收尾。",
    ),
    "pso-aco": (
        "Ours: a smaller swarm that runs k-means and relocates centres in each generation.",
        "本项目的改进：群体更小，但每一代都运行 k-means 并重新安置部分中心。",
    ),
}


def standings(wins: dict[str, int], cases: int) -> Words:
    """A sentence that ranks the optimisers, by how often each has the lowest mean cost."""
    ranked = sorted(wins.items(), key=lambda each: -each[1])
    counts = [f"{name} {count}" for name, count in ranked if count]
    return (
        f"The winner of each case is bold and starred: it has the lowest mean cost, which is what "
        f"all of them minimise. Cases won or tied, of {cases}: {', '.join(counts)}. A lower cost "
        "need not match the classes better.",
        f"每组的胜者加粗并标星：其平均代价最低，而代价正是各算法的优化目标。在 {cases} 组中获胜或"
        f"并列的次数：{'，'.join(counts)}。代价更低未必更符合真实类别。",
    )
