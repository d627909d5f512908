"""A syntax tree to a formula, with each name given its meaning."""

import math
import re
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from bayescli.model import limits
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import COMPARISONS, Field, Formula, field, number, value_of
from bayescli.model.functions import DATE_PARTS
from bayescli.model.labels import Labels
from bayescli.model.problem import Parameter
from bayescli.parse.calls import extreme_name, family_arguments, family_name, function_arguments
from bayescli.parse.equalities import comparison, refuse_loose_value
from bayescli.parse.extremes import read_extreme, refuse_as_a_number
from bayescli.parse.folding import folded
from bayescli.parse.formula import FormulaSyntaxError, parse_formula
from bayescli.parse.labelled import Labelled, lone_label
from bayescli.parse.literals import plain_digits, read_literal
from bayescli.parse.members import group_named, member
from bayescli.parse.nodes import Scalar
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call, Chain, Conditional, Index, Name, Number, Prefix, Syntax, walk

# What a formula may mention besides constants and parameters: an undeclared name in a model is a covariate.
Use = Literal["constant", "prior", "model", "query"]
HOW_TO_WRITE = "write a number like 0.75, 3/4, 75% or 1e-3, odds like 1:3, or a formula"
HOW_TO_COMBINE = (
    "ask each by itself; a sum of probabilities is one mean of conditions, as in mean((a > b) + (a == b) / 2)"
)
_SUMMARIES = ("mean", "median", "sd", "std", "var", "scale", "standardize")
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
        self.scope = scope
        self.place = place
        self.use = use
        self._member_of = member_of
        self.counters: dict[str, Formula] = {}
        self._is_next = False
        self.mentions_share = False
        self.mentions: set[tuple[str, bool]] = set()  # each observed variable, and whether `next` stood before it

    def whole(self, syntax: Syntax) -> Formula:
        formula = self.number(syntax)
        return Formula(formula.op, formula.args, formula.value, self.place)

    def family(self, syntax: Call) -> Formula:
        if extreme_name(syntax):
            return read_extreme(self, syntax)
        if family_name(syntax) == "KDE":
            from bayescli.parse.samples import read_kde

            return read_kde(self, syntax)
        family, arguments = family_arguments(syntax, self.place)
        return Formula("family", [self.number(argument) for argument in arguments], family, self.place)

    def number(self, syntax: Syntax) -> Formula:
        match syntax:
            case Number(text, value):
                self.mentions_share |= text.endswith("%") or ":" in text
                return number(value)
            case Name() | Index() if subject := self.labelled(syntax):
                return subject.as_number(self.place)
            case Name():
                return self._name(syntax)
            case Index():
                return member(self, syntax, as_position=False)
            case Prefix("not", operand):
                return self.node("not", self.condition(operand))
            case Prefix("next", operand):
                was_next, self._is_next = self._is_next, True
                formula = self.condition(operand)
                self._is_next = was_next
                return formula
            case Prefix(sign, operand):
                return self.node("neg", self.number(operand)) if sign == "-" else self.number(operand)
            case Conditional(test, then, otherwise):
                return self.node("if", self.condition(test), self.number(then), self.number(otherwise))
            case Call():
                return self._call(syntax)
            case Chain(("and" | "or" as op, *_), operands):
                refuse_loose_value(self, operands)
                return self.node(op, *map(self.condition, operands))
            case Chain(operators, operands) if operators[0] in COMPARISONS:
                links = [comparison(self, op, *sides) for op, sides in zip(operators, pairwise(operands), strict=True)]
                return links[0] if len(links) == 1 else self.node("and", *links)
            case Chain(("^",), operands):
                return self.node("^", *map(self.number, operands))
        first, *rest = map(self.number, syntax.operands)
        inverses = {"-": "neg", "/": "1/"}
        rest = [
            self.node(inverses[op], term) if op in inverses else term
            for op, term in zip(syntax.operators, rest, strict=True)
        ]
        return self.node("+" if syntax.operators[0] in "+-" else "*", first, *rest)

    def condition(self, syntax: Syntax) -> Formula:
        """Here a number may be a label."""
        return (isinstance(syntax, Number) and self.event(syntax.text)) or self.number(syntax)

    def event(self, text: str) -> Formula | None:
        event = None if self.use == "constant" else lone_label(self.scope, text, self.place, self._is_next)
        return event and self._noted(event)

    def labelled(self, syntax: Syntax) -> Labelled | None:
        scope = self.scope
        if isinstance(syntax, Index):
            group = group_named(self, syntax.name)
            return (
                None if group.domain.is_numeric else Labelled.parameter(group, member(self, syntax, as_position=True))
            )
        if not isinstance(syntax, Name) or syntax.is_quoted or syntax.text in self.counters:
            return None
        name = "hypothesis" if self._is_target(syntax.text) else syntax.text
        if (parameter := scope.parameters.get(name)) is not None:
            scope.used.add(parameter.name)
            is_labelled = parameter.name == "hypothesis" or not (parameter.domain.is_numeric or parameter.is_group)
            return Labelled.parameter(parameter) if is_labelled else None
        variable = self._variable(syntax.text)
        if variable is None or scope.vocabulary.variables[variable].outcomes is None:
            return None
        subject = Labelled.variable(scope.vocabulary, variable)
        self._noted(subject.position)
        return subject

    def _is_target(self, name: str) -> bool:
        """Whatever else has that name keeps it."""
        is_named = self.use == "query" and name == self.scope.target
        return is_named and not (self.scope.declares(name) or self._is_exact_label(name))

    def _variable(self, name: str) -> int | None:
        names = self.scope.vocabulary.names
        if name not in names and (self.scope.declares(name) or self._is_exact_label(name)):
            return None
        return names.find(name)

    def _is_exact_label(self, text: str) -> bool:
        sets = (one.domain.labels for one in self.scope.label_sets())
        return text in self.scope.vocabulary.words or any(text in labels for labels in sets)

    def _noted(self, formula: Formula) -> Formula:
        names = self.scope.vocabulary.names
        self.mentions.update((used.name, self._is_next) for used in formula.fields if used.name in names)
        return formula

    def node(self, op: str, *args: Formula) -> Formula:
        formula = folded(op, args, self.place)
        if formula.size > limits.FORMULA_PARTS or formula.depth > 3 * limits.FORMULA_DEPTH:
            cause = (
                f"written out, this formula goes past the limit of {limits.FORMULA_PARTS:,} parts, or nests too deeply"
            )
            raise InputError(cause, self.place, "use fewer definitions of definitions")
        return formula

    def _name(self, name: Name) -> Formula:
        scope, text = self.scope, name.text
        if not name.is_quoted:
            if text in self.counters:
                return self.counters[text]
            if text in scope.constants:
                scope.used.add(text)
                self.mentions_share |= scope.constants[text].is_share
                return number(scope.constants[text].value)
            if text in scope.parameters:
                return self._parameter(scope.parameters[text])
            if text in scope.upcoming:
                raise InputError(f"{quoted(text)} is used before it is declared", self.place, "move that parameter up")
            if (variable := self._variable(text)) is not None:
                return self._noted(field(scope.vocabulary.names.names[variable]))
            if text in scope.definitions or text in scope.unread:
                return self._noted(read_definition(text, scope))
            if literal := read_literal(text, self.place):  # a label such as 1/2, where a number is needed
                return number(literal.value)
            if text in _BUILT_IN and not self._is_exact_label(text):
                return number(_BUILT_IN[text])
        if event := self.event(text):
            return event
        if name.is_quoted:
            raise scope.unknown(text, self.place, "is not a label of this problem", "a name goes in backticks")
        return self.covariate(text, "number")

    def _parameter(self, parameter: Parameter) -> Formula:
        if not parameter.is_group:
            return value_of(parameter.axes[0])
        own = self._member_of
        if own and own.field == parameter.field and (own.field or _names(own.members) == _names(parameter.members)):
            return Formula("member", [field(own.field, "label")], (parameter.name, False), self.place)
        index = parameter.field or _names(parameter.members)[0]
        cause = f"there is a {quoted(parameter.name)} for each label, and this does not say which"
        raise InputError(cause, self.place, f"write {parameter.name}[{index}]")

    def covariate(self, name: str, kind: str) -> Formula:
        scope = self.scope
        if name in scope.vocabulary.names or (self._member_of and self._member_of.field == name):
            return field(name, kind)
        if self.use == "query" and (known := Labels(scope.covariates).find(name)) is not None:
            return field(list(scope.covariates)[known], kind)
        if kind == "word" and self.use != "constant":
            return field(name, kind)
        others = ["rest", *(scope.covariates if self.use == "query" else ())]
        error = scope.unknown(name, self.place, *_UNKNOWN[self.use], *others)
        if self.use == "prior" and self._member_of and any(one.field == name for one in scope.parameters.values()):
            error.cause = f"a prior for each {self._member_of.field} cannot tell which {name} that is in"
            error.remedy = (
                f"centre it on 0, and add the two in the likelihood, as in u[{name}] + v[{self._member_of.field}]"
            )
        elif self.use == "prior" and self._member_of and (each := self._member_of.field):
            advice = (
                f"if {name} is a field, a prior cannot use it: centre this prior on 0, and add the rest in the"
                f" likelihood, as in a + b * {name} + {self._member_of.name}[{each}]"
            )
            error.remedy = f"{advice}\notherwise, {error.remedy}"
        if self.use != "model":
            raise error
        scope.covariates.setdefault(name, error)
        return field(name, kind)

    def is_free(self, syntax: Syntax) -> bool:
        """Whether it is a name that nothing declares: a field, or a label of one."""
        if not isinstance(syntax, Name) or syntax.is_quoted:
            return False
        text = syntax.text
        is_known = self.scope.declares(text) or text in self.counters or text in _BUILT_IN or self._is_target(text)
        return not is_known and self._variable(text) is None and not read_literal(text, self.place)

    def _call(self, syntax: Call) -> Formula:
        refuse_as_a_number(self, syntax)
        if syntax.name in _SUMMARIES:
            self._refuse_summary(syntax)
        name, arguments = function_arguments(syntax, self.place)
        first = arguments[0]
        if name in ("pdf", "pmf", "cdf", "sf"):
            if not (isinstance(first, Call) and (family_name(first) or extreme_name(first))):
                if isinstance(first, Call):
                    function_arguments(first, self.place)
                raise InputError(f"{name}() starts with a family", self.place, f"write {name}(Normal(0, 1), x)")
            law, x = self.family(first), self.number(arguments[1])
            each = [self.node(name.replace("pmf", "pdf"), case, x) for case in law.cases()]
            return self.node("pick", law.args[0], *each) if law.op == "cases" else each[0]
        if name in DATE_PARTS:
            if not (isinstance(first, Name) and self.is_free(first)):
                raise InputError(
                    f"{name}() takes the name of a field that holds a date", self.place, f"write {name}(date)"
                )
            return self.covariate(first.text, name)
        if name in ("sum", "prod"):
            return self._series(name, *arguments)
        return self.node(name, *map(self.number, arguments))

    def _refuse_summary(self, syntax: Call) -> None:
        if self.use == "query":
            raise InputError("one query cannot stand inside another", self.place, HOW_TO_COMBINE)
        cause = f"{syntax.name}() is not a function: a formula sees one observation at a time"
        remedy = "work it out and declare it under `constants`, as in {centre: 45}, then write x - centre"
        raise InputError(cause, self.place, remedy)

    def _series(self, name: str, term: Syntax, counter: Syntax, *ends: Syntax) -> Formula:
        if not isinstance(counter, Name):
            raise InputError(
                f"the second argument of {name}() is its counter", self.place, f"write {name}(x^i, i, 0, 3)"
            )
        first, last = map(self.number, ends)
        outer = self.counters

        def term_at(value: Formula) -> Formula:
            self.counters = {**outer, counter.text: value}
            formula = self.number(term)
            self.counters = outer
            return formula

        # Written out, a sum over w[j] is plain arithmetic on separate parameters.
        is_fixed = all(isinstance(end.value, Fraction) and end.value.denominator == 1 for end in (first, last))
        if is_fixed and last.value >= first.value and any(isinstance(part, Index) for part in walk(term)):
            terms, size = [], 0
            for value in range(int(first.value), int(last.value) + 1):
                terms.append(term_at(number(value)))
                if (size := size + terms[-1].size) > limits.FORMULA_PARTS:
                    break
            return self.node("+" if name == "sum" else "*", *terms)
        key = Field(f"{counter.text} {len(outer)}", "counter")
        return Formula(name, [term_at(Formula("field", value=key)), first, last], key, self.place)


def _names(labels: Labels | None) -> tuple[str, ...]:
    return labels.names if labels else ()
