"""What a problem has declared so far, which is what names in its formulas can mean."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from bayescli.model.errors import InputError, Place, quoted
from bayescli.model.formula import Formula
from bayescli.model.functions import ARITIES
from bayescli.model.labels import Labels
from bayescli.model.problem import Constants, Model, Parameter
from bayescli.parse.nodes import Scalar
from bayescli.parse.vocabulary import Vocabulary

if TYPE_CHECKING:
    from bayescli.model.decision import Decision
    from bayescli.model.samples import Sample
    from bayescli.parse.tables_file import TablesFile

_NO_OUTCOMES = Vocabulary(())


class Scope:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.parameters: dict[str, Parameter] = {}
        self.definitions: dict[str, Formula] = {}
        self.unread: dict[str, Scalar] = {}  # definitions, which are read when first used: a prior may need one
        self.upcoming: set[str] = set()  # parameters that stand later in the file
        self.vocabulary = _NO_OUTCOMES
        self.target = ""  # in a query, another name for the hypothesis
        self.decision: Decision | None = None
        self.covariates: dict[str, InputError] = {}
        self.used: set[str] = set()  # constants and parameters that formulas have mentioned
        self.tables_files: dict[str, TablesFile] = {}
        self.samples: Mapping[str, Sample] = {}
        self.laws: dict[str, Callable[[], Formula]] = {}  # while variables are read, as Max may name a later one

    @classmethod
    def of(cls, model: Model) -> "Scope":
        scope = cls(model.constants)
        scope.parameters = {parameter.name: parameter for parameter in model.parameters}
        scope.definitions = dict(model.definitions)
        scope.vocabulary = Vocabulary(model.variables)
        scope.covariates = dict(model.covariates)
        scope.target, scope.decision = model.target, model.decision
        scope.samples = model.samples
        return scope

    def declares(self, name: str) -> bool:
        known: Iterable[Mapping[str, object]] = (self.constants, self.parameters, self.definitions, self.unread)
        return any(name in names for names in known) or name in self.upcoming or name in self.vocabulary.names

    def refuse_taken(self, name: Scalar) -> None:
        if self.declares(name.text):
            remedy = "constants, parameters, definitions and observed variables each need a name of their own"
            raise InputError(f"the name {quoted(name.text)} is already taken", name, remedy)

    def label_sets(self) -> list[Parameter]:
        """The parameters whose labels can stand alone as conditions."""
        parameters = self.parameters.values()
        return [
            one for one in parameters if not one.is_group and (one.name == "hypothesis" or not one.domain.is_numeric)
        ]

    def is_label(self, text: str) -> bool:
        sets = [self.vocabulary.words, self.vocabulary.names, *(one.domain.labels for one in self.label_sets())]
        return any(labels.matches(text) for labels in sets)

    def nearest(self, name: str, *others: str) -> str | None:
        labels = (label for one in self.label_sets() for label in one.domain.labels.names)
        declared = [*self.constants, *self.parameters, *self.upcoming, *self.definitions, *self.unread]
        known = [*declared, *self.vocabulary.names.names, *self.vocabulary.words.names, *labels, *others]
        return Labels(dict.fromkeys(other for other in known if other != name)).nearest(name)

    def unknown(self, name: str, place: Place, cause: str, remedy: str, *others: str) -> InputError:
        if hyphenated := next(
            (known for known in [*self.constants, *self.parameters] if name in known.split("-")[:1]), None
        ):
            remedy = f"a name with a hyphen goes in backticks: `{hyphenated}`"
        elif (found := re.fullmatch(r"(\d+)(.+)", name)) and self.declares(found[2]):
            remedy = f"multiplication needs its star: {found[1]} * {found[2]}"
        elif name in self.samples:
            remedy = f"it is a sample, whose distribution is KDE({name})"
        elif name == "e":
            remedy = "write exp(x) for a power of e"
        elif nearest := self.nearest(name, *others):
            remedy = f"did you mean {quoted(nearest)}?"
        elif name in ARITIES:
            remedy = f"{remedy}; the function is written {name}(...)"
        return InputError(f"{quoted(name)} {cause}", place, remedy)
