"""An update as natural frequencies: how many of some number of cases would go each way."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bayescli.parse.calculation import Calculation

_FEWEST = 100
_MOST_TO_BE_WHOLE = 10**6
_FEWEST_ROUNDED = 10_000
_SMALLEST_ROUNDED_COUNT = 10  # so that rounding moves a count by a twentieth at most
_MOST = 10**12


class Natural(NamedTuple):
    population: int
    counts: Sequence[Sequence[Fraction]]  # [stage][hypothesis]: at first, and what each observation leaves
    divisors: Sequence[int]  # [observation]: the power of ten that brought its likelihoods down to 1 or less


def natural_frequencies(calculation: Calculation) -> Natural:
    stages, divisors = [list(calculation.priors)], []
    for seen in calculation.seen:
        divisors.append(_power_of_ten(max(seen.likelihoods)))
        stages.append([share * one / divisors[-1] for share, one in zip(stages[-1], seen.likelihoods, strict=True)])
    population = _population([share for stage in stages for share in stage if share])
    return Natural(population, [[share * population for share in stage] for stage in stages], divisors)


def _population(shares: Sequence[Fraction]) -> int:
    """One that makes every count whole, a power of ten if it can be; or else enough to show the rarest."""
    rounded = max(_FEWEST_ROUNDED, _power_of_ten(min(_SMALLEST_ROUNDED_COUNT / min(shares), Fraction(_MOST))))
    least, most = math.lcm(*(share.denominator for share in shares)), max(_MOST_TO_BE_WHOLE, rounded)
    powers = [10**power for power in range(len(str(most)))]
    # A multiple of ten, such as 600 for sixths, comes next.
    odd = least // math.gcd(least, most)
    candidates = [*powers, *(odd * power for power in powers), *(least * power for power in powers)]
    return next((one for one in candidates if _FEWEST <= one <= most and one % least == 0), rounded)


def _power_of_ten(least: Fraction) -> int:
    """The first from 1 up that reaches it."""
    return 1 if least <= 1 else int(10 ** len(str(math.ceil(least) - 1)))
