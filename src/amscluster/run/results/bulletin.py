"""What is new and what is rising, as lines for the console."""

from collections.abc import Iterator

from amscluster.run.results.overview import Node, Overview, Riser

_LISTED = 5
_NAME_LENGTH = 70


def news_lines(overview: Overview) -> Iterator[str]:
    if update := overview["update"]:
        added, total = update["documents"], overview["documents"]
        yield f"Update {update['number']} added {added:,} documents, making {total:,}."
        for node in update["topics"] + update["subtopics"]:
            under = "" if node["parent"] is None else f", in topic {node['parent']}"
            yield f"New {_named(node)} ({node['size']:,} documents{under})"
        if not update["topics"]:
            yield "No new topic."
        if update["stories"]:
            yield f"New stories: {update['n_stories']:,}"
            yield from (f"  {_named(s)} ({s['size']:,})" for s in update["stories"][:_LISTED])


def rising_lines(overview: Overview) -> Iterator[str]:
    if rising := overview["rising"]:
        first, last = rising["first"], rising["last"]
        period = f"on {last}" if first == last else f"from {first} to {last}"
        yield f"Rising {period}:" if rising["risers"] else f"Nothing rose {period}."
        for riser in rising["risers"][:_LISTED]:
            yield f"  {_named(riser)} ({riser['recent']:,}; {riser['expected']:,} expected)"


def _named(node: Node | Riser) -> str:
    number = f"{'s' * (node['level'] == 'subtopic')}{node['id']}"
    return f"{node['level']} {number}: {node['name'][:_NAME_LENGTH]}"
