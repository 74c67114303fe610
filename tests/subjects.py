"""Texts of made-up words, on subjects that share only some common ones."""


def texts(rng, vocabulary=300, **counts):
    """Each has twenty words of its subject and twenty of any."""
    return [
        " ".join([f"{kind}w{n}x" for n in rng.integers(vocabulary, size=20)])
        + "".join(f" any{n}x" for n in rng.integers(500, size=20))
        for kind, count in counts.items()
        for _ in range(count)
    ]
