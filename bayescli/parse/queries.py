"""Query text to a Query, with every label resolved."""

import re
from fractions import Fraction
from itertools import pairwise
from typing import get_args

from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.formula import COMPARISONS, Chain, Formula, Name, Number, Prefix
from bayescli.model.labels import Labels
from bayescli.model.queries import ALWAYS, Among, Condition, Junction, Query, QueryKind, negated
from bayescli.parse.formula import FormulaSyntaxError, parse_formula
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Scalar
from bayescli.parse.numbers import evaluate
from bayescli.parse.vocabulary import Vocabulary

_KINDS: tuple[QueryKind, ...] = get_args(QueryKind)
_KIND_NAMES = Labels(_KINDS)
_CALL = re.compile(r"(\w+)\s*(?:\((.*)\))?", re.DOTALL)
_QUERIES = "the queries are P(...), odds(...), bayes_factor(...), evidence and log_evidence"
_CONDITIONS = 'write a label, or labels joined by and, or, not, == and |, like P(sick | next test == "positive")'
_MIRRORED = str.maketrans("<>", "><")
_HYPOTHESIS = -1  # in place of a variable's position


def read_query(node: Scalar, vocabulary: Vocabulary) -> Query:
    call = _CALL.fullmatch(node.text.strip())
    position = _KIND_NAMES.find(call[1]) if call else None
    if call is None or position is None:
        remedy = _QUERIES
        if vocabulary.model.hypotheses.matches(node.text) or vocabulary.outcomes(node.text):
            remedy = f"did you mean P({node.text})?"
        raise InputError(f"{quoted(node.text)} is not a query", node, remedy)
    kind, inside = _KINDS[position], call[2] or ""
    if kind in ("evidence", "log_evidence"):
        if inside.strip():
            raise InputError(f"{kind} takes no condition", node, f"write {kind} alone, or P({inside})")
        return Query(node.text, kind, node)
    if not inside.strip():
        raise InputError(f"{kind} needs a condition", node, f"write {kind}({vocabulary.model.hypotheses.names[0]})")
    reader = _ConditionReader(vocabulary, node)
    formula = reader.parse(inside)
    if not (isinstance(formula, Chain) and formula.operators[0] == "|"):
        return Query(node.text, kind, node, reader.condition(formula), ALWAYS)
    if len(formula.operands) > 2:
        raise InputError('a query has at most one "|"', node, 'join conditions with "and" or "or"')
    condition = reader.condition(formula.operands[0])
    reader.unmarked.clear()
    given = reader.condition(formula.operands[1])
    return Query(node.text, kind, node, condition, given, frozenset(reader.unmarked))


class _ConditionReader:
    def __init__(self, vocabulary: Vocabulary, place: Place) -> None:
        self._vocabulary = vocabulary
        self._model = vocabulary.model
        self._place = place
        self.unmarked: set[int] = set()  # the variables mentioned so far without `next`

    def parse(self, text: str) -> Formula:
        if self._is_label(text):
            return Name(text)
        try:
            return parse_formula(text, self._place, self._is_label)
        except FormulaSyntaxError as error:
            if not re.search(r"""[|=<>()"']|\b(?:and|or|not|next)\b""", text):
                raise self._unknown(text.strip()) from None
            error.remedy = _CONDITIONS
            raise

    def _is_label(self, text: str) -> bool:
        vocabulary = self._vocabulary
        return any(labels.matches(text) for labels in (self._model.hypotheses, vocabulary.words, vocabulary.variables))

    def condition(self, formula: Formula, is_next: bool = False) -> Condition:
        match formula:
            case Name(text) | Number(text):
                return self._label(text, is_next)
            case Prefix("not", operand):
                return negated(self.condition(operand, is_next))
            case Prefix("next", operand):
                return self.condition(operand, is_next=True)
            case Chain(operators, operands) if operators[0] in ("and", "or"):
                return Junction(operators[0] == "and", tuple(self.condition(part, is_next) for part in operands))
            case Chain(operators, operands) if operators[0] in COMPARISONS:
                links = zip(operators, pairwise(operands), strict=True)
                return Junction(True, tuple(self._comparison(symbol, *sides, is_next) for symbol, sides in links))
        raise InputError("expected a condition, found arithmetic", self._place, _CONDITIONS)

    def _label(self, text: str, is_next: bool) -> Condition:
        """A lone label is a hypothesis, or else an outcome; but an exact spelling comes before either."""
        hypotheses = self._model.hypotheses
        hypothesis = None if is_next else hypotheses.find(text)
        if hypothesis is not None and (text in hypotheses or text not in self._vocabulary.words):
            return Among(None, frozenset([hypothesis]))
        outcomes = self._vocabulary.outcomes(text)
        if not outcomes:
            raise self._unknown(text.strip())
        if len(outcomes) > 1:
            spellings = listed([self._vocabulary.as_field(outcome).replace("=", " == ", 1) for outcome in outcomes])
            raise InputError(f"{quoted(text)} could be more than one outcome", self._place, f"write one of {spellings}")
        return self._among(outcomes[0].variable, {outcomes[0].value}, is_next)

    def _comparison(self, symbol: str, left: Formula, right: Formula, is_next: bool) -> Condition:
        if symbol == "!=":
            return negated(self._comparison("==", left, right, is_next))
        subject, other = self._subject(left), self._subject(right)
        if subject is None:
            if other is None:
                name = left.text if isinstance(left, Name | Number) else "this"
                subjects = Labels(dict.fromkeys(["hypothesis", *self._vocabulary.variables.names]))
                cause = f"{quoted(name)} is not an observed variable"
                raise InputError(cause, self._place, subjects.advice(name, "things to compare"))
            return self._comparison(symbol.translate(_MIRRORED), right, left, is_next)
        if symbol == "==" and isinstance(right, Name | Number):
            if (value := self._value_of(subject, right.text)) is not None:
                return self._among(subject, {value}, is_next)
            if other is None and isinstance(right, Name) and right.text not in self._model.constants:
                raise self._not_a_value(subject, right.text)
        if other is None:
            bound = evaluate(right, self._model.constants, self._place).value
            members = {at for at, number in enumerate(self._numbers(subject)) if COMPARISONS[symbol](number, bound)}
            return self._among(subject, members, is_next)
        cases = (
            Junction(True, (self._among(subject, {value}, is_next), self._among(other, partners, is_next)))
            for value, partners in enumerate(self._partners(symbol, subject, other))
        )
        return Junction(False, tuple(cases))

    def _partners(self, symbol: str, subject: int, other: int) -> list[set[int]]:
        """For each value of the subject, the values of the other that make the comparison true."""
        if symbol == "==":
            found = (self._value_of(other, name) for name in self._labels(subject).names)
            return [set() if value is None else {value} for value in found]
        others = list(enumerate(self._numbers(other)))
        return [{at for at, right in others if COMPARISONS[symbol](left, right)} for left in self._numbers(subject)]

    def _subject(self, formula: Formula) -> int | None:
        if not isinstance(formula, Name) or formula.is_quoted:
            return None
        variable = self._vocabulary.variables.find(formula.text)
        return _HYPOTHESIS if variable is None and formula.text.lower() == "hypothesis" else variable

    def _labels(self, subject: int) -> Labels:
        return self._model.hypotheses if subject == _HYPOTHESIS else self._model.variables[subject].outcomes

    def _value_of(self, subject: int, text: str) -> int | None:
        return self._model.hypotheses.find(text) if subject == _HYPOTHESIS else self._vocabulary.value_of(subject, text)

    def _numbers(self, subject: int) -> list[Fraction]:
        numbers = []
        for name in self._labels(subject).names:
            number = read_literal(name, self._place)
            if number is None:
                remedy = f"compare with == and one of {listed(self._labels(subject).names)}"
                raise InputError(f"{quoted(name)} is a label, and cannot be compared as a number", self._place, remedy)
            numbers.append(number.value)
        return numbers

    def _among(self, subject: int, members: set[int], is_next: bool) -> Among:
        if subject == _HYPOTHESIS:
            return Among(None, frozenset(members))
        if not is_next:
            self.unmarked.add(subject)
        return Among(subject, frozenset(members))

    def _not_a_value(self, subject: int, text: str) -> InputError:
        if subject == _HYPOTHESIS:
            cause, plural = f"{quoted(text)} is not a hypothesis", "hypotheses"
        else:
            name = self._model.variables[subject].name
            cause, plural = f"{quoted(text)} is not an outcome of {quoted(name)}", "outcomes"
        return InputError(cause, self._place, self._labels(subject).advice(text, plural))

    def _unknown(self, text: str) -> InputError:
        if (variable := self._vocabulary.variables.find(text)) is not None:
            remedy = f"name one of its outcomes, like {text} == {self._labels(variable).names[0]}"
            return InputError(f"{quoted(text)} is a variable, not a condition", self._place, remedy)
        labels = Labels(dict.fromkeys([*self._model.hypotheses.names, *self._vocabulary.words.names]))
        cause = f"{quoted(text)} is neither a hypothesis nor an outcome"
        return InputError(cause, self._place, labels.advice(text, "labels"))
