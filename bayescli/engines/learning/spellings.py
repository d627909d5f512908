"""Which spellings in a column of labels are one label."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from bayescli.engines.learning.tables import LUCK, best_pooling
from bayescli.model.frequencies import UNSEEN, label_number
from bayescli.model.labels import fold
from bayescli.model.weights import Counts


class Merged(NamedTuple):
    names: list[str]
    counts: Counts  # [label, class]
    of_spelling: Counts  # its label, or UNSEEN if it has no rows


def merged(spellings: list[str], counts: Counts, may_be_numbers: bool) -> Merged:
    """Those that differ only in letter case, or spell one number, are one label under the commonest spelling, unless
    that loses something: Aa and AA are different genotypes, and 250.1 and 250.10 different diagnoses."""
    totals = counts.sum(1).tolist()
    seen = sorted((at for at, total in enumerate(totals) if total), key=spellings.__getitem__)
    numbers = {at: label_number(spellings[at]) for at in seen} if may_be_numbers else {}
    if numbers:
        seen.sort(key=lambda at: (numbers[at] is None, numbers[at] or 0))
    keys = [fold(spellings[at]) if numbers.get(at) is None else numbers[at] for at in seen]

    apart = Merged([spellings[at] for at in seen], counts[seen], np.full(len(spellings), UNSEEN))
    apart.of_spelling[seen] = np.arange(len(seen))
    if len(set(keys)) == len(keys):
        return apart
    commonest: dict[Hashable, int] = {}
    for key, at in zip(keys, seen, strict=True):
        commonest[key] = max(commonest.get(key, at), at, key=totals.__getitem__)
    kept = sorted(commonest.values(), key=apart.of_spelling.__getitem__)
    positions = {at: position for position, at in enumerate(kept)}
    together = Merged([spellings[at] for at in kept], np.zeros_like(counts[kept]), apart.of_spelling.copy())
    together.of_spelling[seen] = [positions[commonest[key]] for key in keys]
    np.add.at(together.counts, together.of_spelling[seen], apart.counts)
    return apart if best_pooling(apart.counts).gain > best_pooling(together.counts).gain + 2 * LUCK else together
