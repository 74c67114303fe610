"""One job, as its step sees it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Job:
    rule: str
    name: str
    folder: Path
    inputs: dict[str, list[Path]]
    outputs: dict[str, list[Path]]
    settings: dict[str, Any]  # a change to one of these reruns the job
    context: dict[str, Any]  # needed to run, but no part of the result
    unused: set[str] = field(default_factory=set)  # settings that turned out to play no part

    def input(self, name: str) -> Path:
        return self.inputs[name][0]

    def output(self, name: str) -> Path:
        return self.outputs[name][0]

    def path(self, name: str) -> Path | None:
        """A file of the user's that the config names."""
        return Path(self.context[name]) if self.context.get(name) else None
