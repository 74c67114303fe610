"""Finding the pairs of documents that are worth comparing, and comparing groups of documents."""

import numpy as np
from scipy import sparse

from amscluster.cluster.intrinsics import prefetch
from amscluster.stories.signature import WEIGHT_STEP, term_part, weight_steps
from amscluster.stories.vectors import ANCHOR_SCALE
from amscluster.util.jit import kernel

_PARTNERS = 6
_REACH = 12
_LEAST_LIKENESS = 0.05  # the cosine of two rows' anchors

# A large corpus outgrows the processor's cache, so both loops ask early for what they will read.
_AHEAD = 3  # pairs
_LINE = 16  # entries in a cache line


def likely_pairs(anchors: np.ndarray, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that share anchors. With rows in order of time, they are near in time."""
    terms, weights = term_part(anchors).view(np.uint32), weight_steps(anchors)
    least = round(_LEAST_LIKENESS * (ANCHOR_SCALE / WEIGHT_STEP) ** 2)
    rings = np.zeros((columns, 2 * _REACH), np.uint32), np.zeros(columns, np.uint8)
    scratch = np.zeros(len(anchors), np.int64), np.zeros(anchors.shape[1] * _REACH + 1, np.uint32)
    best = np.zeros((len(anchors), _PARTNERS), np.int64)
    likely_partners(terms, weights, least, *rings, *scratch, best)
    return np.nonzero(best)[0], best[best > 0] & (2**32 - 1)


def group_products(
    rows: sparse.csr_array,
    members: sparse.csr_array,
    first: np.ndarray,
    second: np.ndarray,
    discounts: np.ndarray | None = None,
) -> np.ndarray:
    """For pairs of groups, the sum of the products of one's rows with the other's."""
    total, products = np.zeros(rows.shape[1], np.float32), np.zeros(len(first))
    discounts = np.zeros(len(first)) if discounts is None else discounts
    pairs = first.astype(np.int64, copy=False), second.astype(np.int64, copy=False)
    add_group_products(*_parts(rows), *_parts(members)[:2], *pairs, discounts, total, products)
    return products


def _parts(matrix: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """A sparse matrix's three arrays in fixed types, so that each kernel is compiled once."""
    starts, indices = (a.astype(np.int32, copy=False) for a in (matrix.indptr, matrix.indices))
    return starts, indices, matrix.data


@kernel()
def likely_partners(
    terms: np.ndarray,
    weights: np.ndarray,
    least: int,
    latest: np.ndarray,
    oldest: np.ndarray,
    totals: np.ndarray,
    found: np.ndarray,
    best: np.ndarray,
) -> None:
    """For each row, the others that share most weight with it, and at least `least`.

    `best` gets the weight above the other's number, in 32 bits each. Of a term's rows only the few
    before and after count, so every row costs the same: `latest` has a ring of rows and weights
    for each term, and `oldest` the place to write next. They and `totals` start as zeros.
    """
    reach, last = latest.shape[1] // 2, best.shape[1] - 1
    for row in range(len(terms)):
        # A total below the base is left from an earlier row, so none needs clearing.
        base, count = row << 32, 0
        for entry in range(terms.shape[1]):
            term, weight = terms[row, entry], np.int64(weights[row, entry])
            if weight == 0:
                break
            if row + 1 < len(terms):
                prefetch(latest, np.int64(terms[row + 1, entry]), 0)
                prefetch(latest, np.int64(terms[row + 1, entry]), 2 * reach - 1)
            for place in range(reach):
                other = latest[term, place]
                old = totals[other] if totals[other] > base else base
                totals[other] = new = old + weight * latest[term, reach + place]
                found[count] = other
                count += (old < base + least) & (new >= base + least)
            place = oldest[term]
            latest[term, place], latest[term, reach + place] = row, weight
            oldest[term] = place + 1 if place + 1 < reach else 0
        for other in found[:count]:
            for own, partner in ((row, np.int64(other)), (np.int64(other), row)):
                entry, place = (totals[other] - base) << 32 | partner, last
                if entry > best[own, last] and own != partner:
                    while place and best[own, place - 1] < entry:
                        best[own, place] = best[own, place - 1]
                        place -= 1
                    best[own, place] = entry


@kernel()
def add_group_products(
    starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    member_starts: np.ndarray,
    members: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    discounts: np.ndarray,
    total: np.ndarray,
    out: np.ndarray,
) -> None:
    """out += the products of pairs of groups' summed rows. `total` is zeros, one for each term.

    Each row of the second group loses the pair's discount of what its best term adds.
    Pairs with the same first group should be adjacent: it is then summed once.
    """
    flat_terms, flat_weights = terms[None], weights[None]
    for pair in range(len(out)):
        coming = pair + _AHEAD
        for groups in (first, second):
            if coming < len(out) and groups[coming] != groups[coming - 1]:
                for place in range(
                    member_starts[groups[coming]], member_starts[groups[coming] + 1]
                ):
                    for entry in range(starts[members[place]], starts[members[place] + 1], _LINE):
                        prefetch(flat_terms, 0, entry)
                        prefetch(flat_weights, 0, entry)
        group = first[pair]
        own = members[member_starts[group] : member_starts[group + 1]]
        if pair == 0 or first[pair - 1] != group:
            for row in own:
                for entry in range(starts[row], starts[row + 1]):
                    total[terms[entry]] += weights[entry]
        product = 0.0
        for row in members[member_starts[second[pair]] : member_starts[second[pair] + 1]]:
            largest = 0.0
            # Unsigned indices spare the check for negative ones.
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                part = weights[entry] * total[np.uint32(terms[entry])]
                product += part
                largest = part if part > largest else largest
            product -= discounts[pair] * largest
        out[pair] += product
        if pair == len(out) - 1 or first[pair + 1] != group:
            for row in own:
                for entry in range(starts[row], starts[row + 1]):
                    total[terms[entry]] = 0
