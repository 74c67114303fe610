"""A fitted clustering of numbers: scale, centres and names, saved as JSON."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from amscluster.cluster.kmeans import distances
from amscluster.corpus.log import log
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError

MODEL_FILE = "table.json"
_FORMAT = 2  # 1 had no units
_BRACKETED = re.compile(r"[(（]([^()（）]*)[)）]\s*$")
_SAME_UNITS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "¥": "元", "cny": "元", "rmb": "元"}
_BLOCK_CELLS = 4_000_000
# Past this ratio of spreads, a column has under a hundredth of the widest one's say.
UNEVEN_SPREADS = 10


@dataclass(frozen=True)
class ColumnScale:
    """Points are (values - offset) / divisor, with the median for a missing value."""

    method: str  # standard, minmax or none
    offset: np.ndarray
    divisor: np.ndarray
    median: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, method: str) -> Self:
        spreads = np.nanstd(values, axis=0)
        if method == "auto":
            varied = spreads[spreads > 0]
            is_uneven = len(varied) and varied.max() > UNEVEN_SPREADS * varied.min()
            method = "standard" if is_uneven else "none"
        offset, divisor = np.zeros_like(spreads), np.ones_like(spreads)
        if method == "standard":
            offset, divisor = np.nanmean(values, axis=0), spreads
        elif method == "minmax":
            offset = np.nanmin(values, axis=0)
            divisor = np.nanmax(values, axis=0) - offset
        return cls(method, offset, np.where(divisor > 0, divisor, 1), np.nanmedian(values, axis=0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (np.where(np.isnan(values), self.median, values) - self.offset) / self.divisor

    def restore(self, points: np.ndarray) -> np.ndarray:
        return points * self.divisor + self.offset


@dataclass(frozen=True)
class TableModel:
    features: list[str]
    scaling: ColumnScale
    centres: np.ndarray  # among the scaled points
    names: list[str]
    units: list[str] | None = None  # each feature's, or "" where its cells showed none

    def check_units(self, features: list[str], units: list[str], path: Path) -> None:
        """Refuse a table whose columns, in the model's order, are in other units."""
        fitted = map(_unit, self.features, self.units or [""] * len(features))
        for name, ours, theirs in zip(features, fitted, map(_unit, features, units), strict=False):
            message = (
                f"{path}: the column {name!r} is in {theirs or 'no stated unit'}, and the model's "
                f"was in {ours or 'no stated unit'}. Write its values in the model's unit."
            )
            if ours and theirs and ours != theirs:
                raise InputError(message)
            if self.units and ours != theirs:
                log.warning("%s", message)

    def assign(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's cluster, and a confidence from 1 at the centre to 0 on a border."""
        clusters, confidence = [], []
        step = max(1, _BLOCK_CELLS // len(self.centres))
        for block in np.split(points, range(step, len(points), step)):
            squares = distances(block, self.centres, "euclidean")
            nearest, second = np.partition(squares, 1, axis=1)[:, :2].T
            clusters.append(squares.argmin(axis=1))
            confidence.append(1 - np.sqrt(nearest / np.maximum(second, np.finfo(float).tiny)))
        return np.concatenate(clusters), np.concatenate(confidence)

    def save(self, folder: Path) -> None:
        scaling = {key: np.asarray(value).tolist() for key, value in vars(self.scaling).items()}
        fields = vars(self) | {"scaling": scaling, "centres": self.centres.tolist()}
        write_json(folder / MODEL_FILE, {"format": _FORMAT} | fields)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MODEL_FILE
        try:
            stored = read_json(path)
            if stored["format"] not in (1, _FORMAT):
                raise ValueError(f"its format is {stored['format']!r}, and we read up to {_FORMAT}")
            features, names = list(map(str, stored["features"])), list(map(str, stored["names"]))
            units = list(map(str, stored.get("units") or ())) or None
            columns = [stored["scaling"][key] for key in ("offset", "divisor", "median")]
            numbers = np.array(columns + stored["centres"], dtype=float)
            if numbers.shape != (3 + len(names), len(features)) or len(names) < 2:
                raise ValueError("its centres do not match its columns and names")
            if not (np.isfinite(numbers).all() and numbers[1].all()):
                raise ValueError("it holds a number that is not finite, or a divisor of zero")
            scaling = ColumnScale(str(stored["scaling"]["method"]), *numbers[:3])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is not a model that can be used ({error}). "
                "Fit it again with `amscluster table`."
            ) from error
        return cls(features, scaling, numbers[3:], names, units)


def _unit(name: str, in_cells: str) -> str:
    """A column's unit, which may stand in brackets after its name."""
    found = _BRACKETED.search(name)
    unit = in_cells or (found[1].strip() if found else "")
    return _SAME_UNITS.get(unit.lower(), unit.lower())
