"""The message for categories that end short of their quota."""

from collections import Counter
from collections.abc import Mapping

from amscluster_crawler.reasons import Reason, advice


def describe_drops(dropped: Counter[Reason], site_name: str) -> str:
    ranked = dropped.most_common()
    counts = ", ".join(f"{count} {reason}" for reason, count in ranked)
    return f"dropped {counts}; most often, {advice(ranked[0][0], site_name)}"


def describe_shortfall(kept: Mapping[str, int], quota: int, causes: Mapping[str, list[str]]) -> str:
    """Each short category's count, over its causes."""
    lines = []
    for category, reasons in causes.items():
        lines.append(f"  {category} has {kept[category]} of {quota} articles")
        lines += [f"    - {reason}" for reason in reasons]
    return "\n".join(lines)


def how_to_accept(kept: Mapping[str, int], short: Mapping[str, object]) -> str:
    if fewest := min(kept[category] for category in short):
        return f"To accept fewer, set crawl.min_per_category to {fewest}."
    return "crawl.min_per_category accepts fewer, but a category needs at least one article."
