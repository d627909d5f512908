"""A syntax tree to a formula, with each name given its meaning."""

import math
import re
from fractions import Fraction
from itertools import pairwise
from typing import Literal

import numpy as np

from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import COMPARISONS, Field, Formula, field, label, number, position_of, table, value_of
from bayescli.model.functions import DATE_PARTS
from bayescli.model.labels import Labels
from bayescli.model.problem import Parameter
from bayescli.parse.calls import family_arguments, family_name, function_arguments
from bayescli.parse.comparisons import Labelled, label_numbers, lone_label
from bayescli.parse.folding import folded
from bayescli.parse.formula import FormulaSyntaxError, parse_formula
from bayescli.parse.literals import plain_digits, read_literal
from bayescli.parse.nodes import Scalar
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call, Chain, Conditional, Index, Name, Number, Prefix, Syntax, walk

# What a formula may mention besides constants and parameters: an undeclared name in a model is a covariate.
Use = Literal["constant", "prior", "model", "query"]
HOW_TO_WRITE = "write a number like 0.75, 3/4, 75% or 1e-3, odds like 1:3, or a formula"
_BUILT_IN = {"pi": math.pi, "inf": math.inf}
_WORDS = re.compile(r"\w+(?: +\w+)+")
_UNKNOWN = {
    "constant": ("is neither a number nor a constant declared before it", HOW_TO_WRITE),
    "prior": ("is not a constant or a parameter", "declare it under `constants` or `parameters`"),
    "model": (
        "is not declared, and no observation supplies it",
        "declare it, or give it as a field of each observation",
    ),
    "query": ("is neither a hypothesis, a parameter nor an outcome", "check its spelling"),
}


def read_syntax(node: Scalar, scope: Scope) -> Syntax:
    if literal := read_literal(node.text, node):
        return Number(node.text.strip(), literal.value)
    if scope.declares(node.text):
        return Name(node.text)
    try:
        text = plain_digits(node.text, node)
        return parse_formula(text, node, lambda phrase: bool(_WORDS.fullmatch(phrase)) and scope.is_label(phrase))
    except FormulaSyntaxError as error:
        error.remedy = error.remedy or HOW_TO_WRITE
        raise


def read_formula(node: Scalar, scope: Scope, use: Use) -> Formula:
    return Resolver(scope, node, use).whole(read_syntax(node, scope))


def read_definition(name: str, scope: Scope) -> Formula:
    """A definition sees only those above it."""
    if name not in scope.definitions:
        names, unread = list(scope.unread), scope.unread
        later = {other for other in names[names.index(name) :] if other not in scope.vocabulary.names or other == name}
        syntax = read_syntax(unread[name], scope)
        if ahead := next((part.text for part in walk(syntax) if isinstance(part, Name) and part.text in later), None):
            remedy = "a definition may use only those above it"
            raise InputError(f"{quoted(ahead)} is used before it is defined", unread[name], remedy)
        scope.definitions[name] = Resolver(scope, unread[name], "model").whole(syntax)
    return scope.definitions[name]


class Resolver:
    def __init__(self, scope: Scope, place: Scalar, use: Use, member_of: Parameter | None = None) -> None:
        """`member_of` is the parameter with `for` whose prior this is."""
        self._scope = scope
        self._place = place
        self._use = use
        self._member_of = member_of
        self._counters: dict[str, Formula] = {}
        self._is_next = False
        self.mentions_share = False
        self.mentions: set[tuple[str, bool]] = set()  # each observed variable, and whether `next` stood before it

    def whole(self, syntax: Syntax) -> Formula:
        formula = self.number(syntax)
        return Formula(formula.op, formula.args, formula.value, self._place)

    def family(self, syntax: Call) -> Formula:
        family, arguments = family_arguments(syntax, self._place)
        return Formula("family", [self.number(argument) for argument in arguments], family, self._place)

    def number(self, syntax: Syntax) -> Formula:
        match syntax:
            case Number(text, value):
                self.mentions_share |= text.endswith("%") or ":" in text
                return number(value)
            case Name() | Index() if subject := self.labelled(syntax):
                return subject.as_number(self._place)
            case Name():
                return self._name(syntax)
            case Index():
                return self._member(syntax, as_position=False)
            case Prefix("not", operand):
                return self._node("not", self.condition(operand))
            case Prefix("next", operand):
                was_next, self._is_next = self._is_next, True
                formula = self.condition(operand)
                self._is_next = was_next
                return formula
            case Prefix(sign, operand):
                return self._node("neg", self.number(operand)) if sign == "-" else self.number(operand)
            case Conditional(test, then, otherwise):
                return self._node("if", self.condition(test), self.number(then), self.number(otherwise))
            case Call():
                return self._call(syntax)
            case Chain(("and" | "or" as op, *_), operands):
                self._refuse_loose_value(operands)
                return self._node(op, *map(self.condition, operands))
            case Chain(operators, operands) if operators[0] in COMPARISONS:
                links = [self._comparison(op, *sides) for op, sides in zip(operators, pairwise(operands), strict=True)]
                return links[0] if len(links) == 1 else self._node("and", *links)
            case Chain(("^",), operands):
                return self._node("^", *map(self.number, operands))
        first, *rest = map(self.number, syntax.operands)
        inverses = {"-": "neg", "/": "1/"}
        rest = [
            self._node(inverses[op], term) if op in inverses else term
            for op, term in zip(syntax.operators, rest, strict=True)
        ]
        return self._node("+" if syntax.operators[0] in "+-" else "*", first, *rest)

    def condition(self, syntax: Syntax) -> Formula:
        """Here a number may be a label."""
        return (isinstance(syntax, Number) and self.event(syntax.text)) or self.number(syntax)

    def event(self, text: str) -> Formula | None:
        event = None if self._use == "constant" else lone_label(self._scope, text, self._place, self._is_next)
        return event and self._noted(event)

    def labelled(self, syntax: Syntax) -> Labelled | None:
        scope = self._scope
        if isinstance(syntax, Index):
            group = self._group(syntax.name)
            return (
                None if group.domain.is_numeric else Labelled.parameter(group, self._member(syntax, as_position=True))
            )
        if not isinstance(syntax, Name) or syntax.is_quoted or syntax.text in self._counters:
            return None
        if (parameter := scope.parameters.get(syntax.text)) is not None:
            scope.used.add(parameter.name)
            is_labelled = parameter.name == "hypothesis" or not (parameter.domain.is_numeric or parameter.is_group)
            return Labelled.parameter(parameter) if is_labelled else None
        variable = self._variable(syntax.text)
        if variable is None or scope.vocabulary.variables[variable].outcomes is None:
            return None
        subject = Labelled.variable(scope.vocabulary, variable)
        self._noted(subject.position)
        return subject

    def _variable(self, name: str) -> int | None:
        names = self._scope.vocabulary.names
        if name not in names and (self._scope.declares(name) or self._is_exact_label(name)):
            return None
        return names.find(name)

    def _is_exact_label(self, text: str) -> bool:
        sets = (one.domain.labels for one in self._scope.label_sets())
        return text in self._scope.vocabulary.words or any(text in labels for labels in sets)

    def _noted(self, formula: Formula) -> Formula:
        names = self._scope.vocabulary.names
        self.mentions.update((used.name, self._is_next) for used in formula.fields if used.name in names)
        return formula

    def _node(self, op: str, *args: Formula) -> Formula:
        formula = folded(op, args, self._place)
        if formula.size > limits.FORMULA_PARTS or formula.depth > 3 * limits.FORMULA_DEPTH:
            cause = (
                f"written out, this formula goes past the limit of {limits.FORMULA_PARTS:,} parts, or nests too deeply"
            )
            raise InputError(cause, self._place, "use fewer definitions of definitions")
        return formula

    def _name(self, name: Name) -> Formula:
        scope, text = self._scope, name.text
        if not name.is_quoted:
            if text in self._counters:
                return self._counters[text]
            if text in scope.constants:
                scope.used.add(text)
                self.mentions_share |= scope.constants[text].is_share
                return number(scope.constants[text].value)
            if text in scope.parameters:
                return self._parameter(scope.parameters[text])
            if text in scope.upcoming:
                raise InputError(f"{quoted(text)} is used before it is declared", self._place, "move that parameter up")
            if (variable := self._variable(text)) is not None:
                return self._noted(field(scope.vocabulary.names.names[variable]))
            if text in scope.definitions or text in scope.unread:
                return self._noted(read_definition(text, scope))
            if literal := read_literal(text, self._place):  # a label such as 1/2, where a number is needed
                return number(literal.value)
            if text in _BUILT_IN and not self._is_exact_label(text):
                return number(_BUILT_IN[text])
        if event := self.event(text):
            return event
        if name.is_quoted:
            raise scope.unknown(text, self._place, "is not a label of this problem", "a name goes in backticks")
        return self._covariate(text, "number")

    def _parameter(self, parameter: Parameter) -> Formula:
        if not parameter.is_group:
            return value_of(parameter.axes[0])
        own = self._member_of
        if own and own.field == parameter.field and (own.field or _names(own.members) == _names(parameter.members)):
            return Formula("member", [field(own.field, "label")], (parameter.name, False), self._place)
        index = parameter.field or _names(parameter.members)[0]
        cause = f"there is a {quoted(parameter.name)} for each label, and this does not say which"
        raise InputError(cause, self._place, f"write {parameter.name}[{index}]")

    def _covariate(self, name: str, kind: str) -> Formula:
        scope = self._scope
        if name in scope.vocabulary.names or (self._member_of and self._member_of.field == name):
            return field(name, kind)
        if self._use == "query" and (known := Labels(scope.covariates).find(name)) is not None:
            return field(list(scope.covariates)[known], kind)
        if kind == "word" and self._use != "constant":
            return field(name, kind)
        others = ["rest", *(scope.covariates if self._use == "query" else ())]
        error = scope.unknown(name, self._place, *_UNKNOWN[self._use], *others)
        if self._use != "model":
            raise error
        scope.covariates.setdefault(name, error)
        return field(name, kind)

    def _is_free(self, syntax: Syntax) -> bool:
        """Whether it is a name that nothing declares: a field, or a label of one."""
        if not isinstance(syntax, Name) or syntax.is_quoted:
            return False
        text = syntax.text
        is_known = self._scope.declares(text) or text in self._counters or text in _BUILT_IN
        return not is_known and self._variable(text) is None and not read_literal(text, self._place)

    def _comparison(self, op: str, left: Syntax, right: Syntax) -> Formula:
        if op == "!=":
            return self._node("not", self._comparison("==", left, right))
        if op == "==":
            first, second = self.labelled(left), self.labelled(right)
            if first and isinstance(right, Name | Number) and (at := first.find(right.text)) is not None:
                return first.is_at(at)
            if first and second:
                return first.equals(second)
            if subject := first or second:
                if equality := self._equality(subject, right if first else left):
                    return equality
            elif same := self._same_labels(left, right) or (_is_quoted(left) and self._same_labels(right, left)):
                return same
        return self._node(op, self.number(left), self.number(right))

    def _equality(self, subject: Labelled, other: Syntax) -> Formula | None:
        if not isinstance(other, Name | Number):
            return None
        if (at := subject.find(other.text)) is not None:
            return subject.is_at(at)
        is_word = self._is_free(other)
        if subject.numbers(self._place) is not None and not _is_quoted(other):
            return None
        if is_word and (self._use == "model" or other.text in self._scope.covariates):
            self._scope.covariates.setdefault(other.text, subject.lacks(other.text, self._place))
            return Formula("same", [field(other.text, "label"), subject.position], subject.labels, self._place)
        raise subject.lacks(other.text, self._place)

    def _same_labels(self, left: Syntax, right: Syntax) -> Formula | None:
        """A field beside a label, as in `group == treated`."""
        if not (isinstance(left, Name) and isinstance(right, Name) and (right.is_quoted or self._is_free(right))):
            return None
        is_numeric_variable = not left.is_quoted and left.text in self._scope.vocabulary.names
        if not (self._is_free(left) or (is_numeric_variable and right.is_quoted)):
            return None
        word = label(right.text) if right.is_quoted else field(right.text, "word")
        return Formula("same", [self._covariate(left.text, "label"), word], None, self._place)

    def _refuse_loose_value(self, operands: tuple[Syntax, ...]) -> None:
        """`roll == 5 or 6` would be read as `(roll == 5) or 6`."""
        for before, loose in pairwise(operands):
            is_equality = isinstance(before, Chain) and before.operators == ("==",)
            if (
                is_equality
                and isinstance(loose, Number)
                and isinstance(before, Chain)
                and isinstance(before.operands[0], Name)
            ):
                remedy = f"write {before.operands[0].text} == {loose.text}"
                raise InputError(f"{loose.text} stands alone as a condition", self._place, remedy)

    def _group(self, name: str) -> Parameter:
        parameter = self._scope.parameters.get(name)
        if parameter is None:
            raise self._scope.unknown(
                name, self._place, "is not a parameter declared before this", "check its spelling"
            )
        if not parameter.is_group:
            raise InputError(f"{quoted(name)} is a single parameter", self._place, "give it `for`, or drop the [...]")
        self._scope.used.add(name)
        return parameter

    def _member(self, syntax: Index, as_position: bool) -> Formula:
        group, index = self._group(syntax.name), syntax.formula
        members, leaf = group.members, position_of if as_position else value_of
        text = index.text if isinstance(index, Name) else syntax.text

        def by_label(which: Formula) -> Formula:
            return Formula("member", [which], (group.name, as_position), self._place)

        if members and text not in self._counters and (at := members.find(text)) is not None:
            return leaf(group.axes[at])
        if index is not None and (
            self._is_free(index) or (isinstance(index, Name) and text in self._scope.vocabulary.names)
        ):
            is_field = text == group.field or text in self._scope.covariates or (members and self._use != "query")
            if members and not is_field and text not in self._scope.vocabulary.names:
                raise _not_a_member(group, text, self._place)
            return by_label(
                self._covariate(text, "label" if is_field or text in self._scope.vocabulary.names else "word")
            )
        if not members:
            return by_label(label(text))
        if index is None or _is_quoted(index):
            raise _not_a_member(group, text, self._place)
        if subject := self.labelled(index):
            if stray := next((name for name in subject.labels.names if members.find(name) is None), None):
                raise _not_a_member(group, stray, self._place)
            which = table(np.array([members.find(name) for name in subject.labels.names]), subject.position)
            return self._node("pick", which, *map(leaf, group.axes))
        wanted, numbers = self.number(index), label_numbers(members, self._place)
        if numbers is None or (wanted.op == "number" and wanted.value not in list(numbers)):
            raise _not_a_member(group, str(wanted.value) if wanted.op == "number" else text, self._place)
        if wanted.op == "number":
            return leaf(group.axes[list(numbers).index(wanted.value)])
        steps = (
            self._node("*", number(at + 1), self._node("==", wanted, number(one))) for at, one in enumerate(numbers)
        )
        return self._node("pick", self._node("+", number(-1), *steps), *map(leaf, group.axes))

    def _call(self, syntax: Call) -> Formula:
        name, arguments = function_arguments(syntax, self._place)
        first = arguments[0]
        if name in ("pdf", "pmf", "cdf", "sf"):
            if not (isinstance(first, Call) and family_name(first)):
                if isinstance(first, Call):
                    function_arguments(first, self._place)
                raise InputError(f"{name}() starts with a family", self._place, f"write {name}(Normal(0, 1), x)")
            return self._node(name.replace("pmf", "pdf"), self.family(first), self.number(arguments[1]))
        if name in DATE_PARTS:
            if not (isinstance(first, Name) and self._is_free(first)):
                raise InputError(
                    f"{name}() takes the name of a field that holds a date", self._place, f"write {name}(date)"
                )
            return self._covariate(first.text, name)
        if name in ("sum", "prod"):
            return self._series(name, *arguments)
        return self._node(name, *map(self.number, arguments))

    def _series(self, name: str, term: Syntax, counter: Syntax, *ends: Syntax) -> Formula:
        if not isinstance(counter, Name):
            raise InputError(
                f"the second argument of {name}() is its counter", self._place, f"write {name}(x^i, i, 0, 3)"
            )
        first, last = map(self.number, ends)
        outer = self._counters

        def term_at(value: Formula) -> Formula:
            self._counters = {**outer, counter.text: value}
            formula = self.number(term)
            self._counters = outer
            return formula

        # Written out, a sum over w[j] is plain arithmetic on separate parameters.
        is_fixed = all(isinstance(end.value, Fraction) and end.value.denominator == 1 for end in (first, last))
        if is_fixed and last.value >= first.value and any(isinstance(part, Index) for part in walk(term)):
            terms, size = [], 0
            for value in range(int(first.value), int(last.value) + 1):
                terms.append(term_at(number(value)))
                if (size := size + terms[-1].size) > limits.FORMULA_PARTS:
                    break
            return self._node("+" if name == "sum" else "*", *terms)
        key = Field(f"{counter.text} {len(outer)}", "counter")
        return Formula(name, [term_at(Formula("field", value=key)), first, last], key, self._place)


def _is_quoted(syntax: Syntax) -> bool:
    return isinstance(syntax, Name) and syntax.is_quoted


def _names(labels: Labels | None) -> tuple[str, ...]:
    return labels.names if labels else ()


def _not_a_member(group: Parameter, text: str, place: Scalar) -> InputError:
    assert group.members is not None
    return InputError(f"there is no {group.name}[{text}]", place, group.members.advice(text, "labels"))
