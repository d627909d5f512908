"""One observed variable's model. Its outcomes are found first, since other variables' formulas may mention them."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from bayescli.model.axes import Domain
from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import ONE, Field, Formula, number, position_of, value_of
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import NO, YES, Row, Variable
from bayescli.parse.calls import family_name
from bayescli.parse.domains import is_range, read_domain
from bayescli.parse.extremes import is_extreme_model
from bayescli.parse.labelled import label_numbers
from bayescli.parse.literals import is_plain_decimal, read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_pairs, as_scalar, is_empty, keyed
from bayescli.parse.resolver import Resolver, read_formula, read_syntax
from bayescli.parse.rows import by_hypothesis, is_rest, read_probability
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Call, Index, Name, Syntax, walk
from bayescli.parse.tables import constant_row, constant_table, event_table, outcomes_of

ROW = "{vanilla: 30, chocolate: 10}"
SUPPORT_KEYS = Labels(["formula", "range", "values"])
Kind = Literal["row", "probability", "Bernoulli", "Categorical", "family", "density"]


class _Case(NamedTuple):
    """The model under one hypothesis, or under all."""

    key: Scalar
    node: Node
    kind: Kind
    values: Domain | None = None  # of a density or a Categorical

    @property
    def row(self) -> list[Pair]:
        return self.node.pairs if isinstance(self.node, Pairs) else []


class LawReader:
    def __init__(self, name: Scalar, node: Node, is_urn: bool, scope: Scope, warnings: list[str]) -> None:
        self._name = name
        self._scope = scope
        self._is_urn = is_urn
        self._warnings = warnings
        self._read: Formula | None = None
        self._is_reading = False
        hypothesis = scope.parameters.get("hypothesis")
        entries: list[Pair] = [(name, node)]
        self._hypothesis = None
        if hypothesis and isinstance(node, Pairs) and has_counts(node, scope) and not is_urn:
            from bayescli.parse.frequencies import read_frequencies

            counts = read_frequencies(name, node, scope)
            law = Formula("frequencies", [position_of(hypothesis.axes[0])], counts, name)
            self.variable = Variable(name.text, counts.outcomes, law, name, frequencies=counts)
            return
        if hypothesis and isinstance(node, Pairs) and self._is_by_hypothesis(node, hypothesis.domain.labels):
            what = "probability" if all(isinstance(value, Scalar) for _, value in node.pairs) else "row"
            entries = by_hypothesis(node.pairs, hypothesis.domain.labels, what, name)
            self._hypothesis = position_of(hypothesis.axes[0])
        self._cases = [self._case(key, value) for key, value in entries]
        self.variable = self._without_law()

    def _is_by_hypothesis(self, node: Pairs, hypotheses: Labels) -> bool:
        if any(hypotheses.find(key.text) is not None for key, _ in node.pairs):
            return True
        # One row of constants for every hypothesis tells nothing, so its keys are likelier to be misspelt hypotheses.
        values = [value for _, value in node.pairs]
        return not _has_support(node) and (
            not all(isinstance(value, Scalar) for value in values)
            or (len(self._scope.parameters) == 1 and all(map(self._is_number, values)))
        )

    def _is_number(self, node: Node) -> bool:
        """Whether it is a constant. Anything that is no formula at all counts, to be refused as a number."""
        constants = self._scope.constants
        if not isinstance(node, Scalar) or is_plain_decimal(node.text) or read_literal(node.text, node):
            return True
        if node.text in constants or is_empty(node) or is_rest(node, constants):
            return True
        parts = list(walk(read_syntax(node, self._scope)))
        if family_name(parts[0]) or any(isinstance(part, Index) for part in parts):
            return False
        return all(part.text in constants for part in parts if isinstance(part, Name))

    def _case(self, key: Scalar, node: Node) -> _Case:
        if isinstance(node, Pairs) and _has_support(node):
            values = keyed(node, SUPPORT_KEYS, "a formula with its support").get("values")
            return _Case(
                key, node, "density", read_domain(values, self._scope.constants, self._warnings) if values else None
            )
        if not isinstance(node, Scalar):
            as_pairs(node, f"a row of outcomes for {quoted(key.text)}", ROW)
            return _Case(key, node, "row")
        if self._is_number(node):
            return _Case(key, node, "probability")
        syntax = read_syntax(node, self._scope)
        family = family_name(syntax)
        if family == "Categorical":
            return _Case(key, node, "Categorical", Domain(self._shares(node)[0]))
        if family or is_extreme_model(syntax, self._scope):
            return _Case(key, node, "Bernoulli" if family == "Bernoulli" else "family")
        return _Case(key, node, "density" if self._mentions_itself(syntax, set()) else "probability")

    def _mentions_itself(self, syntax: Syntax, seen: set[str]) -> bool:
        for name in {part.text for part in walk(syntax) if isinstance(part, Name) and not part.is_quoted} - seen:
            seen.add(name)
            definition = self._scope.unread.get(name)
            if name == self._name.text or (
                definition and self._mentions_itself(read_syntax(definition, self._scope), seen)
            ):
                return True
        return False

    def _without_law(self) -> Variable:
        cases, name = self._cases, self._name
        kinds = {case.kind for case in cases}
        variable = Variable(name.text, None, ONE, name, is_urn=self._is_urn)
        if self._is_urn and kinds != {"row"}:
            cause = f"{quoted(name.text)} has no counts to use up: it is a yes-or-no event, a family or a formula"
            raise InputError(cause, name, f"give it a row of counts, like {ROW}, or take it out of without_replacement")
        if kinds <= {"probability", "Bernoulli"}:
            is_bernoulli = "Bernoulli" in kinds
            outcomes = Labels(["1", "0"] if is_bernoulli else ["yes", "no"])
            return variable._replace(outcomes=outcomes, is_event=True, is_bernoulli=is_bernoulli)
        if stray := next((case for case in cases if case.kind == "probability"), None):
            as_pairs(stray.node, f"a row of outcomes or a family for {quoted(stray.key.text)}", ROW)
        if any(case.kind != "row" and (case.values is None or case.values.is_numeric) for case in cases):
            return variable
        rows = [case.row for case in cases if case.kind == "row"]
        others = [label for case in cases if case.values for label in case.values.labels.names]
        return variable._replace(
            outcomes=Labels(dict.fromkeys([*outcomes_of(rows).names, *others])) if others else outcomes_of(rows)
        )

    def law(self) -> Formula:
        if self._read is None:
            if self._is_reading:
                cause = f"{quoted(self._name.text)} is the Max or Min of itself"
                raise InputError(cause, self._name, "give the variable that is drawn a family or a row")
            self._is_reading = True
            self._read = self._whole_law()
        return self._read

    def _whole_law(self) -> Formula:
        if self.variable.frequencies:
            return self.variable.law
        cases, outcomes = self._cases, self.variable.outcomes
        if self._hypothesis and outcomes and self._is_constant():
            constants = self._scope.constants
            if self.variable.is_event:
                table = event_table([(case.key, case.node) for case in cases], constants)
            else:
                keys, rows = [case.key for case in cases], [case.row for case in cases]
                table = constant_table(keys, rows, outcomes, constants, self._is_urn, self._warnings)
            return Formula("counts", [self._hypothesis], table, self._name)
        laws = [self._law(case) for case in cases]
        if self._hypothesis:  # a Max of another variable may have cases of its own
            laws = [law.cases()[at] if law.op == "cases" else law for at, law in enumerate(laws)]
        return Formula("cases", [self._hypothesis, *laws], None, self._name) if self._hypothesis else laws[0]

    def _is_constant(self) -> bool:
        return all(
            all(self._is_number(value) for _, value in case.row)
            if case.kind == "row"
            else case.kind == "probability" and self._is_number(case.node)
            for case in self._cases
        )

    def _law(self, case: _Case) -> Formula:
        scope, node = self._scope, case.node
        if case.kind == "row":
            return self._row(case)
        if case.kind == "density":
            return self._density(case)
        assert isinstance(node, Scalar)
        if case.kind == "Categorical":
            labels, shares = self._shares(node)
            return Formula("row", shares, Row(self._points(labels, node), has_rest=False), node)
        if case.kind == "probability":
            chance = (
                number(read_probability(node, scope.constants))
                if self._is_number(node)
                else read_formula(node, scope, "model")
            )
        else:
            syntax = read_syntax(node, scope)
            assert isinstance(syntax, Call)
            family = Resolver(scope, node, "model").family(syntax)
            if not self.variable.is_event:
                return family
            chance = family.args[0]
        return Formula("row", [chance], Row((Fraction(YES), Fraction(NO)), has_rest=True), node)

    def _shares(self, node: Scalar) -> tuple[Labels, list[Formula]]:
        syntax = read_syntax(node, self._scope)
        argument = syntax.arguments[0].value if isinstance(syntax, Call) and len(syntax.arguments) == 1 else None
        group = self._scope.parameters.get(argument.text) if isinstance(argument, Name) else None
        if group is None or not group.members or not group.domain.is_numeric:
            remedy = "name one with `for: [lion, tiger]`, or write a row such as {lion: p, tiger: rest}"
            raise InputError("Categorical takes one parameter that has a value for each outcome", node, remedy)
        return group.members, [value_of(axis) for axis in group.axes]

    def _points(self, labels: Labels, place: Node) -> tuple[Fraction, ...]:
        """What stands for these outcomes: their positions or, where the variable is a number, their values."""
        if outcomes := self.variable.outcomes:
            return tuple(Fraction(outcomes.matches(name)[0]) for name in labels.names)
        numbers = label_numbers(labels, place)
        if numbers is None:
            cause = f"{quoted(self._name.text)} is a number under other hypotheses, so these outcomes must be numbers"
            raise InputError(cause, place, "write them like {0: 1/2, 1: 1/2}")
        return tuple(numbers)

    def _row(self, case: _Case) -> Formula:
        scope, row, outcomes = self._scope, case.row, self.variable.outcomes
        is_complete = not outcomes or len(row) == len(outcomes)
        if all(self._is_number(value) for _, value in row):
            count = len(outcomes or row)
            shares = constant_row(case.key, row, count, scope.constants, self._is_urn, self._warnings)
            entries = [number(chance * (shares.total or 1)) for chance in shares.chances]
            return Formula(
                "row", entries, Row(self._points(Labels(key.text for key, _ in row), case.node), False), case.node
            )
        rests = [pair for pair in row if is_rest(pair[1], scope.constants)]
        if len(rests) > 1 or (rests and self._is_urn):
            raise InputError('"rest" stands once in a row, and not among counts', rests[-1][1], "write its formula")
        others = [pair for pair in row if pair not in rests]
        entries = [read_formula(as_scalar(value, "a number or a formula"), scope, "model") for _, value in others]
        points = self._points(Labels(key.text for key, _ in others + rests), case.node)
        return Formula("row", entries, Row(points, bool(rests), is_complete), case.node)

    def _density(self, case: _Case) -> Formula:
        parts = keyed(case.node, SUPPORT_KEYS, "a formula") if isinstance(case.node, Pairs) else {"formula": case.node}
        text = as_scalar(parts["formula"], "a formula")
        formula, own = read_formula(text, self._scope, "model"), Field(self._name.text)
        if not self.variable.outcomes and any(used.name == own.name and used.is_label for used in formula.fields):
            remedy = f"list them: {{formula: {text.text}, values: [...]}}"
            raise InputError(f"{quoted(own.name)} is compared with a label, but has no named outcomes", text, remedy)
        if case.values:
            if "range" in parts:
                raise InputError("the support is given twice", parts["range"], "keep `values` or `range`")
            is_named = self.variable.outcomes
            points = (
                Domain(None, np.array(self._points(case.values.labels, text), dtype=object))
                if is_named
                else case.values
            )
            return Formula("density", [formula], (own, points), text)
        ends = parts.get("range")
        if ends is None:
            return Formula("density", [formula], (own, None), text)
        if not isinstance(ends, Items) or len(ends.items) != 2:
            raise InputError("a range has two ends", ends, "write range: [0, inf]")
        low, high = (self._end(as_scalar(end, "a number")) for end in ends.items)
        if low.op == high.op == "number" and low.value >= high.value:
            raise InputError("this range is empty", ends, "write it from low to high")
        return Formula("density", [formula, low, high], (own, None), text)

    def _end(self, node: Scalar) -> Formula:
        infinite = {"inf": math.inf, "-inf": -math.inf}.get(fold(node.text).replace(".", ""))
        return number(infinite) if infinite else read_formula(node, self._scope, "model")


def has_counts(node: Node, scope: Scope) -> bool:
    """Whether it is a table of counts from data, and not a row with outcomes or hypotheses of such names."""
    if not isinstance(node, Pairs) or "hypothesis" not in scope.parameters:
        return False
    keys, hypotheses = (
        {fold(key.text): value for key, value in node.pairs},
        scope.parameters["hypothesis"].domain.labels,
    )
    path, counts = keys.get("file"), keys.get("counts")
    if not isinstance(counts, Pairs):
        return isinstance(path, Scalar) and path.text.endswith(".json")
    has_rows = not any(isinstance(row, Scalar) for _, row in counts.pairs)  # as no one hypothesis's model has
    return has_rows or not (len(keys) == len(hypotheses) and all(map(hypotheses.matches, keys)))


def _has_support(node: Pairs) -> bool:
    """An outcome may be called formula too, as a baby's food is; but none has a list or a range for its chance."""
    keys = [fold(key.text) for key, _ in node.pairs]
    return "formula" in keys and (
        len(keys) == 1
        or not {"range", "values"}.isdisjoint(keys)
        or any(isinstance(value, Items) or is_range(value) for _, value in node.pairs)
    )
