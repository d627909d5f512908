"""Random table problems, and Bayes's rule on them one draw at a time in fractions. It shares no code with bayescli."""

import json
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st


class Table(NamedTuple):
    priors: dict  # hypothesis: count
    counts: dict  # variable: hypothesis: outcome: count
    urns: list

    @property
    def text(self):
        return json.dumps({"hypotheses": self.priors, "likelihood": self.counts, "without_replacement": self.urns})

    def outcomes(self, variable):
        return list(next(iter(self.counts[variable].values())))

    def joint(self, draws):
        """Each hypothesis's prior times its chance of these (variable, outcome) draws, in order."""
        joint = {}
        for hypothesis, prior in self.priors.items():
            weight = Fraction(prior, sum(self.priors.values()))
            left = {variable: dict(rows[hypothesis]) for variable, rows in self.counts.items()}
            for variable, outcome in draws:
                if not left[variable][outcome]:
                    weight = Fraction(0)
                    break
                weight *= Fraction(left[variable][outcome], sum(left[variable].values()))
                left[variable][outcome] -= variable in self.urns
            joint[hypothesis] = weight
        return joint

    def evidence(self, draws):
        return sum(self.joint(draws).values())

    def posterior(self, draws):
        evidence = self.evidence(draws)
        return {hypothesis: weight / evidence for hypothesis, weight in self.joint(draws).items()}


def _counts(names):
    counts = st.lists(st.integers(0, 12), min_size=len(names), max_size=len(names)).filter(any)
    return counts.map(lambda values: dict(zip(names, values, strict=True)))


@st.composite
def tables(draw):
    hypotheses = [f"h{number}" for number in range(draw(st.integers(2, 5)))]
    counts = {}
    for variable in "xyz"[: draw(st.integers(1, 3))]:
        outcomes = [f"{variable}{number}" for number in range(draw(st.integers(2, 4)))]
        counts[variable] = {hypothesis: draw(_counts(outcomes)) for hypothesis in hypotheses}
    return Table(draw(_counts(hypotheses)), counts, [variable for variable in counts if draw(st.booleans())])


@st.composite
def tables_with_steps(draw):
    """Each step is its text and its draws."""
    table = draw(tables())
    steps = []
    for _ in range(draw(st.integers(1, 8))):
        variables = draw(st.lists(st.sampled_from(list(table.counts)), min_size=1, unique=True))
        draws = [(variable, draw(st.sampled_from(table.outcomes(variable)))) for variable in variables]
        times = draw(st.sampled_from([1, 1, 1, 2, 3]))
        text = draws[0][1] if len(draws) == 1 else ",".join(map("=".join, draws))
        steps.append((text if times == 1 else f"{text}*{times}", draws * times))
    return table, steps
