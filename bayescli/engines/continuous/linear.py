"""What the form of a formula tells about its unknowns: whether it is linear in them, or a power of one."""

from collections.abc import Callable
from fractions import Fraction

from bayescli.model.axes import Axis
from bayescli.model.formula import ONE, ZERO, Formula, call, number

Linear = dict[Axis | None, Formula]  # each unknown's coefficient; under None, the rest


def _is(formula: Formula, value: int) -> bool:
    return formula.op == "number" and formula.value == value


def _joined(op: str, parts: list[Formula]) -> Formula:
    """A sum or a product, with its constants worked out."""
    constant, others = Fraction(op == "*"), []
    for part in parts:
        if part.op == "number":
            constant = constant * part.value if op == "*" else constant + part.value
        else:
            others.append(part)
    others += [number(constant)] * (constant != (op == "*") or not others)
    return others[0] if len(others) == 1 else call(op, *others)


def _mapped(form: Linear, change: Callable[[Formula], Formula]) -> Linear:
    return {axis: change(coefficient) for axis, coefficient in form.items()}


def linear(formula: Formula, unknowns: frozenset[Axis]) -> Linear | None:
    """Its coefficients may mention any other axes."""
    op, args = formula.op, formula.args
    if formula.axes.isdisjoint(unknowns):
        return {} if _is(formula, 0) else {None: formula}
    if op == "axis":
        return {formula.value: ONE}
    uses = [arg for arg in args if not arg.axes.isdisjoint(unknowns)]
    if op in ("*", "neg", "^", "sum"):
        is_first = uses == [args[0]]
        is_plain = len(uses) == 1 if op == "*" else is_first and (op != "^" or _is(args[1], 1))
        if not is_plain or (inner := linear(uses[0], unknowns)) is None:
            return None
        if op == "sum":
            return _mapped(inner, lambda term: formula.with_args([term, *args[1:]]))
        factors = [number(-1)] if op == "neg" else [arg for arg in args if arg is not uses[0] and op == "*"]
        return _mapped(inner, lambda term: _joined("*", [term, *factors]))
    if op not in ("+", "if", "pick") or (op != "+" and args[0] in uses):
        return None
    parts = [part for arg in args[op != "+" :] if (part := linear(arg, unknowns)) is not None]
    if len(parts) < len(args) - (op != "+"):
        return None
    terms: dict[Axis | None, list[Formula]] = {}
    for part in parts:
        for axis, coefficient in part.items():
            terms.setdefault(axis, []).append(coefficient)
    if op == "+":
        return {axis: _joined("+", own) for axis, own in terms.items()}
    return {axis: formula.with_args([args[0], *(part.get(axis, ZERO) for part in parts)]) for axis in terms}


def factored(formula: Formula) -> tuple[Formula, Formula] | None:
    """As a part with no unknowns times a part with no fields."""
    if not formula.axes or (not formula.fields and formula.op != "*"):
        return (ONE, formula) if formula.axes else (formula, ONE)
    op, args = formula.op, formula.args
    is_power = op in ("1/", "sqrt") or (op == "^" and args[1].op == "number")
    parts = [factored(arg) for arg in (args if op == "*" else args[:1])] if op == "*" or is_power else [None]
    pairs = [part for part in parts if part]
    if len(pairs) < len(parts):
        return None
    known, unknown = (_joined("*", list(column)) for column in zip(*pairs, strict=True))
    return (
        (known, unknown)
        if op == "*"
        else (formula.with_args([known, *args[1:]]), formula.with_args([unknown, *args[1:]]))
    )


def power_of(formula: Formula, axis: Axis) -> float | None:
    """k, if the formula is a constant times the unknown to the k."""
    op, args = formula.op, formula.args
    if formula.fields or formula.axes - {axis}:
        return None
    if not formula.axes or op == "axis":
        return float(op == "axis")
    powers = [power for arg in args if (power := power_of(arg, axis)) is not None]
    if len(powers) < len(args):
        return None
    if op == "^":
        return powers[0] * float(args[1].value) if args[1].op == "number" else None
    return {"*": sum(powers), "1/": -powers[0], "sqrt": powers[0] / 2}.get(op)


def degree(formula: Formula, degrees: Callable[[Formula], float]) -> float:
    """As a polynomial, given that of each leaf; infinite if it is none."""
    op, args = formula.op, formula.args
    if not args:
        return degrees(formula)
    each = [degree(arg, degrees) for arg in args]
    if not any(each) or op in ("+", "neg") or (op in ("if", "pick") and not each[0]):
        return max(each)
    if op == "^" and args[1].op == "number" and args[1].value >= 1 and args[1].value % 1 == 0:
        return each[0] * float(args[1].value)
    return sum(each) if op == "*" else float("inf")


def is_unknown(leaf: Formula) -> float:
    """For the degree in all the unknowns together."""
    return float(leaf.op == "axis")


def divisors(formula: Formula) -> list[Formula]:
    """Those at whose zeros the formula is infinite. One that a factor might cancel, as in sin(x) / x, is left out."""
    if formula.op == "1/":
        return [formula.args[0]]
    parts = formula.args if formula.op in ("+", "*", "neg") else ()
    found = [(part, divisor) for part in parts for divisor in divisors(part)]
    return [one for own, one in found if not any(part is not own and part.axes == one.axes for part in parts)]
