"""Problems in the manner of Think Bayes. Each oracle gives the answers to its file's queries, in their order."""

from fractions import Fraction
from itertools import product
from math import perm, prod
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

FOLDER = Path(__file__).parent / "think_bayes"


def nodes(low, high, count=200):
    """Gauss-Legendre points and weights."""
    points, weights = special.roots_legendre(count)
    return low + (high - low) * (points + 1) / 2, weights * (high - low) / 2


def averager(weights):
    return lambda values: np.sum(weights * values) / np.sum(weights)


def socks():
    top, bottom = Fraction(perm(4, 2), perm(8, 2)), Fraction(perm(2, 2), perm(6, 2))
    chance = top / (top + bottom)
    return [chance, chance * Fraction(2, 6), 0, (top + bottom) / 2]


def randomised_response():
    # The chance of a yes is a beta cut off below 1/2, and the share who cheat is twice that less 1.
    yes = stats.beta(40, 22)
    kept = yes.sf(0.5)
    mean = yes.expect(lb=0.5, conditional=True)
    interval = 2 * yes.isf(kept * np.array([0.95, 0.05])) - 1
    return [2 * mean - 1, 2 * 39 / 60 - 1, list(interval), yes.sf(0.75) / kept, mean]


def overtime():
    home, away, games = 9 + 14, 9 + 5, 3 + 4
    goals = np.arange(80)
    scored, conceded = (stats.nbinom(shape, games / (games + 1)) for shape in (home, away))
    outright = scored.sf(goals) @ conceded.pmf(goals)
    # A tie adds its goals to both shapes, and the home side's share of the two rates is then a beta.
    sudden_death = (scored.pmf(goals) * conceded.pmf(goals)) @ ((home + goals) / (home + away + 2 * goals))
    return [stats.beta.sf(0.5, home, away), home / (home + away), outright + sudden_death]


def goblins():
    rolls = [roll for count in range(1, 5) for roll in product(range(1, 7), repeat=count) if sum(roll) == 11]
    weights = np.array([Fraction(1, 4 * 6 ** len(roll)) for roll in rolls])
    mean = averager(weights)
    counts, firsts = np.array([(len(roll), roll[0]) for roll in rolls]).T
    return [mean(counts == 3), mean(counts), mean(firsts == 6), sum(weights)]


def light_bulbs():
    (shapes, down), (scales, along) = nodes(1, 10), nodes(500, 3000)
    shapes = shapes[:, None]
    life = stats.weibull_min(shapes, scale=scales)
    seen = prod(life.pdf(hours) for hours in (840, 1010, 1150, 1230, 1320, 1410, 1480))
    mean = averager(np.outer(down, along) * seen * (life.cdf(800) - life.cdf(600)) * life.sf(1500) ** 4)
    dead = life.cdf(1000)
    lasts = scales * special.gamma(1 + 1 / shapes)
    return [mean(shapes), mean(lasts), mean(dead), mean(100 * dead), mean(stats.binom.sf(30, 100, dead))]


def prison_sentences():
    years = np.array([1, 2, 3])
    inside = np.array([[6, 3, 1], [1, 1, 1], [1, 3, 6]]) * years
    met = inside / inside.sum(axis=1, keepdims=True)
    lenient, even, harsh = likelihoods = met[:, 0] * met[:, 1] * met[:, 2] ** 2
    return [harsh / likelihoods.sum(), even / ((lenient + harsh) / 2), averager(likelihoods)(met @ years)]


def adaptive_test():
    ability, weights = nodes(-500, 1500)

    def right(difficulty):
        return 0.25 + 0.75 * special.expit((ability - difficulty) / 100)

    def bits(chance):
        return stats.entropy([chance, 1 - chance], base=2)

    answers = right(500) * right(560) * (1 - right(620)) * right(580)
    mean = averager(weights * stats.norm.pdf(ability, 500, 100) * answers)
    information = [bits(mean(right(level))) - mean(bits(right(level))) for level in (500, 700)]
    return [mean(ability), mean((ability - mean(ability)) ** 2) ** 0.5, mean(right(600)), *information]


def bandits():
    p, weights = nodes(0, 1)
    machines = [stats.beta(1 + wins, 1 + plays - wins) for plays, wins in [(10, 1), (12, 4), (5, 2), (2, 0)]]
    best = [weights @ (one.pdf(p) * prod(other.cdf(p) for other in machines if other is not one)) for one in machines]
    return [best[2], best[3], Fraction(4 * 5 * 6, 7 * 8 * 9)]


def unseen_species():
    # Polya's urn, which starts with one ball for each species: lion, lion, lion, tiger, tiger, bear.
    def sightings(species):
        balls = [species, 2, 3, species - 1, 2, species - 2]
        return prod(Fraction(count, species + seen) for seen, count in enumerate(balls))

    species = np.arange(3, 11)
    mean = averager(np.array([sightings(int(count)) for count in species]))
    return [mean(species == 3), mean(species), mean((species - 3) / (species + 6))]


def paintball():
    across, along = nodes(0, 30)
    away, down = np.hstack([nodes(1, 10), nodes(10, 50)])
    away = away[:, None]
    hit = stats.cauchy(across, away)
    mean = averager(np.outer(down, along) * prod(hit.pdf(at) for at in (7, 11, 12, 14, 22)))
    return [mean(across), mean(away), mean(away < 10), mean(hit.cdf(20) - hit.cdf(10))]


def showcase_bid():
    variance = 1 / (1 / 5000**2 + 1 / 4000**2)
    price = stats.norm(variance * (30000 / 5000**2 + 24000 / 4000**2), variance**0.5)
    miss = stats.norm(4000, 5000)

    def gain(bid):
        prices, weights = nodes(bid, 70000)
        return weights @ (prices * price.pdf(prices) * (miss.cdf(0) + miss.sf(prices - bid)))

    return [price.mean(), max(range(15000, 35001, 500), key=gain), gain(20000), gain(26000)]


ORACLES = {
    oracle.__name__.replace("_", "-"): oracle
    for oracle in (
        socks,
        randomised_response,
        overtime,
        goblins,
        light_bulbs,
        prison_sentences,
        adaptive_test,
        bandits,
        unseen_species,
        paintball,
        showcase_bid,
    )
}


@pytest.mark.parametrize("name", sorted(ORACLES.keys() | {path.stem for path in FOLDER.glob("*.yaml")}))
def test_the_answers_are_the_oracles(bayes, name):
    result = bayes("run", FOLDER / f"{name}.yaml", "--format", "json").json
    for (query, answer), expected in zip(result["queries"].items(), ORACLES[name](), strict=True):
        assert answer == pytest.approx(np.array(expected, float), rel=1e-6), query
    assert result["warnings"] == []
