"""What a problem calls its outcomes: from words to outcomes, and back."""

from functools import cached_property

from bayescli.model.labels import Labels, fold
from bayescli.model.problem import NO, YES, Model, Outcome

_ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0"], YES),
    **dict.fromkeys(["no", "n", "false", "0", "0.0"], NO),
}


class Vocabulary:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables = Labels(variable.name for variable in model.variables)

    @cached_property
    def _meanings(self) -> dict[str, list[Outcome]]:
        meanings: dict[str, list[Outcome]] = {}
        for position, variable in enumerate(self.model.variables):
            for value, word in enumerate([variable.name] if variable.is_event else variable.outcomes.names):
                meanings.setdefault(word, []).append(Outcome(position, value))
        for position in self._events:
            meanings.setdefault(f"not {self.variables.names[position]}", [Outcome(position, NO)])
        return meanings

    @cached_property
    def _events(self) -> list[int]:
        return [position for position, variable in enumerate(self.model.variables) if variable.is_event]

    @cached_property
    def words(self) -> Labels:
        """All that names an outcome by itself."""
        return Labels(self._meanings)

    def outcomes(self, text: str) -> list[Outcome]:
        """Every outcome that the text could mean, with no variable named."""
        found = [outcome for word in self.words.matches(text) for outcome in self._meanings[self.words.names[word]]]
        if found or not self._events:
            return found
        if (answer := _ANSWERS.get(fold(text))) is not None:
            return [Outcome(position, answer) for position in self._events]
        negation, _, name = text.strip().partition(" ")
        if fold(negation) in ("no", "not"):
            return [Outcome(position, NO) for position in self.variables.matches(name) if position in self._events]
        return []

    def value_of(self, position: int, text: str) -> int | None:
        """The outcome of this one variable that the text means."""
        variable = self.model.variables[position]
        if not variable.is_event:
            return variable.outcomes.find(text)
        return next(
            (found.value for found in self.outcomes(text) if found.variable == position), _ANSWERS.get(fold(text))
        )

    def spelling(self, outcome: Outcome) -> str:
        """The shortest text that reads back as this outcome."""
        variable = self.model.variables[outcome.variable]
        word = variable.outcomes.names[outcome.value]
        if variable.is_event:
            word = variable.name if outcome.value == YES else f"not {variable.name}"
        return word if self._meanings[word] == [outcome] else self.as_field(outcome)

    def as_field(self, outcome: Outcome) -> str:
        variable = self.model.variables[outcome.variable]
        return f"{variable.name}={variable.outcomes.names[outcome.value]}"
