"""A title or opening as it is shown to others."""

from amscluster.text.markup import without_entities
from amscluster.util.urls import without_secrets


def one_line(text: str, length: int) -> str:
    line = " ".join(without_secrets(without_entities(text)).replace("\0", "").split())
    return line if len(line) <= length else line[: length - 1] + "…"
