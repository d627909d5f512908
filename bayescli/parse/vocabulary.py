"""What a problem calls its outcomes: from words to outcomes, and back."""

from collections.abc import Sequence
from functools import cached_property

from bayescli.model.labels import Labels, fold
from bayescli.model.problem import NO, YES, Outcome, Variable

ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0"], YES),
    **dict.fromkeys(["no", "n", "false", "0", "0.0"], NO),
}
NOT_OBSERVED = {"", "na", "n/a", "nan", "null", "?"}


class Vocabulary:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.names = Labels(variable.name for variable in variables)
        self._events = [position for position, variable in enumerate(variables) if variable.is_event]

    @cached_property
    def _meanings(self) -> dict[str, list[Outcome]]:
        meanings: dict[str, list[Outcome]] = {}
        for position, variable in enumerate(self.variables):
            words = [variable.name] if variable.is_event else variable.outcomes.names if variable.outcomes else []
            for value, word in enumerate(words):
                meanings.setdefault(word, []).append(Outcome(position, value))
        for position in self._events:
            meanings.setdefault(f"not {self.names.names[position]}", [Outcome(position, NO)])
        return meanings

    @cached_property
    def words(self) -> Labels:
        """All that names an outcome by itself."""
        return Labels(self._meanings)

    def outcomes(self, text: str) -> list[Outcome]:
        """Every outcome that the text could mean, with no variable named."""
        found = [outcome for word in self.words.matches(text) for outcome in self._meanings[self.words.names[word]]]
        if found or not self._events:
            return found
        if (answer := ANSWERS.get(fold(text))) is not None:
            return [Outcome(position, answer) for position in self._events]
        negation, _, name = text.strip().partition(" ")
        if fold(negation) in ("no", "not"):
            return [Outcome(position, NO) for position in self.names.matches(name) if position in self._events]
        return []

    def value_of(self, position: int, text: str) -> int | None:
        """The outcome of this one variable that the text means."""
        variable = self.variables[position]
        if not variable.is_event:
            return variable.outcomes.find(text) if variable.outcomes else None
        own = (found.value for found in self.outcomes(text) if found.variable == position)
        return next(own, ANSWERS.get(fold(text)))

    def label(self, outcome: Outcome) -> str:
        outcomes = self.variables[outcome.variable].outcomes
        assert outcomes is not None
        return outcomes.names[outcome.value]

    def spelling(self, outcome: Outcome) -> str:
        """The shortest text that reads back as this outcome."""
        variable = self.variables[outcome.variable]
        word = self.label(outcome)
        if variable.is_event and not variable.is_bernoulli and variable.name != "outcome":
            word = variable.name if outcome.value == YES else f"not {variable.name}"
        is_clear = self.outcomes(word) == [outcome] and (not variable.is_bernoulli or len(self.variables) == 1)
        return word if is_clear else self.as_field(outcome)

    def spellings(self) -> list[str]:
        """Of every named outcome."""
        counts = [len(variable.outcomes or ()) for variable in self.variables]
        return [self.spelling(Outcome(at, value)) for at, count in enumerate(counts) for value in range(count)]

    def as_field(self, outcome: Outcome) -> str:
        return f"{self.variables[outcome.variable].name}={self.label(outcome)}"
