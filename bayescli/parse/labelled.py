"""Parameters and variables whose values are labels. A condition on one is a look-up by the label's position."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayescli.model.axes import Array
from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.formula import Formula, call, field, position_of, table
from bayescli.model.labels import Labels
from bayescli.model.problem import NO, YES, Parameter
from bayescli.parse.literals import read_literal
from bayescli.parse.scope import Scope
from bayescli.parse.vocabulary import Vocabulary


class Labelled(NamedTuple):
    """A parameter or a variable whose values are labels."""

    name: str
    position: Formula
    labels: Labels
    find: Callable[[str], int | None]
    noun: str  # what one of its labels is, in a message
    plural: str
    is_event: bool = False

    @classmethod
    def parameter(cls, parameter: Parameter, position: Formula | None = None) -> "Labelled":
        name, labels = parameter.name, parameter.domain.labels
        nouns = ("a hypothesis", "hypotheses") if name == "hypothesis" else (f"a value of {quoted(name)}", "values")
        return cls(name, position or position_of(parameter.axes[0]), labels, labels.find, *nouns)

    @classmethod
    def variable(cls, vocabulary: Vocabulary, at: int) -> "Labelled":
        name, outcomes, *_ = variable = vocabulary.variables[at]
        assert outcomes is not None
        noun = f"an outcome of {quoted(name)}"
        return cls(
            name, field(name), outcomes, lambda text: vocabulary.value_of(at, text), noun, "outcomes", variable.is_event
        )

    def is_at(self, position: int) -> Formula:
        return table(np.arange(len(self.labels)) == position, self.position)

    def numbers(self, place: Place) -> Array | None:
        """The labels as numbers, if they all are. An event is 1 or 0."""
        if self.is_event:
            return np.array([{YES: Fraction(1), NO: Fraction(0)}[at] for at in range(2)], dtype=object)
        return label_numbers(self.labels, place)

    def as_number(self, place: Place) -> Formula:
        numbers = self.numbers(place)
        if numbers is None:
            remedy = f"name one of its {self.plural}, as in {self.name} == {self.labels.names[0]}"
            raise InputError(
                f"{quoted(self.name)} is a variable with labels, and cannot stand as a number", place, remedy
            )
        return table(numbers, self.position)

    def equals(self, other: "Labelled") -> Formula:
        partners = np.array([-1 if (at := other.find(name)) is None else at for name in self.labels.names])
        return call("==", table(partners, self.position), table(np.arange(len(other.labels)), other.position))

    def lacks(self, text: str, place: Place) -> InputError:
        return InputError(f"{quoted(text)} is not {self.noun}", place, self.labels.advice(text, self.plural))


def label_numbers(labels: Labels, place: Place) -> Array | None:
    numbers = []
    for name in labels.names:
        number = None if ":" in name or "," in name else read_literal(name, place)
        if number is None:
            return None
        numbers.append(number.value)
    return np.array(numbers, dtype=object)


def lone_label(scope: Scope, text: str, place: Place, is_next: bool) -> Formula | None:
    """A lone label is a hypothesis, or else an outcome; but an exact spelling comes before either."""
    vocabulary = scope.vocabulary
    owners = [] if is_next else [one for one in scope.label_sets() if one.domain.labels.find(text) is not None]
    exact = [one for one in owners if text in one.domain.labels]
    if owners and (exact or text not in vocabulary.words):
        owners = exact or owners
        if len(owners) > 1 and owners[0].name != "hypothesis":
            spellings = listed([f"{one.name} == {text}" for one in owners])
            raise InputError(f"{quoted(text)} is a value of several parameters", place, f"write one of {spellings}")
        return Labelled.parameter(owners[0]).is_at(owners[0].domain.labels.matches(text)[0])
    outcomes = vocabulary.outcomes(text) if vocabulary.words.matches(text) or text.lower() in ("yes", "no") else []
    if len(outcomes) > 1:
        spellings = listed([vocabulary.as_field(outcome).replace("=", " == ", 1) for outcome in outcomes])
        raise InputError(f"{quoted(text)} could be more than one outcome", place, f"write one of {spellings}")
    return Labelled.variable(vocabulary, outcomes[0].variable).is_at(outcomes[0].value) if outcomes else None
