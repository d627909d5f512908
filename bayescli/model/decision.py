"""What can be done, and what each choice is worth under the unknowns."""

from fractions import Fraction
from typing import NamedTuple

from bayescli.model.axes import Domain
from bayescli.model.errors import Place
from bayescli.model.formula import Field, Formula, label, number
from bayescli.model.queries import Given, Query

OPTION = "option"


class Decision(NamedTuple):
    options: Domain
    utility: tuple[Formula, ...] | Formula  # one for each option, or one of the field `option`
    place: Place
    name: str = OPTION  # a covariate that the option sets

    def at(self, position: int) -> tuple[Formula, Given]:
        """The option's utility, and the fields that it sets."""
        if not isinstance(self.utility, Formula):
            return self.utility[position], {}
        value = self.options.fractions[position] if self.options.is_numeric else None
        return self.utility, self.fields(self.options.name(position), value)

    def query(self, position: int, given: Given) -> Query:
        utility, fields = self.at(position)
        text = f"utility({self.options.name(position)})"
        return Query(text, "utility", self.place, (utility,), covariates={**given, **fields})

    def fields(self, text: str, value: Fraction | float | None) -> Given:
        leaves = {"label": label(text), "word": label(text)} | ({} if value is None else {"number": number(value)})
        return {Field(name, kind): leaf for name in (OPTION, self.name) for kind, leaf in leaves.items()}

    def best(self, given: Given) -> Query:
        labels = None if self.options.is_numeric else self.options.labels
        return Query("best_option", "best_option", self.place, covariates=given, labels=labels)
