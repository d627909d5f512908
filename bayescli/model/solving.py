"""What a formula's form tells about a field or a continuous unknown: where it jumps, and whether it is linear."""

from collections.abc import Callable

from bayescli.model.axes import Axis
from bayescli.model.formula import COMPARISONS, ONE, ZERO, Field, Formula, call, number

_INVERSES: dict[str, Callable[[Formula], list[Formula]]] = {
    "neg": lambda target: [call("neg", target)],
    "1/": lambda target: [call("1/", target), ZERO],
    "abs": lambda target: [target, call("neg", target)],
    "exp": lambda target: [call("log", target)],
    "log": lambda target: [call("exp", target)],
    "log2": lambda target: [call("^", number(2), target)],
    "log10": lambda target: [call("^", number(10), target)],
    "log1p": lambda target: [call("+", call("exp", target), number(-1))],
    "sqrt": lambda target: [call("*", target, target)],
    "logistic": lambda target: [call("logit", target)],
    "floor": lambda target: [call("ceil", target), call("+", call("floor", target), ONE)],
    "ceil": lambda target: [call("floor", target), call("+", call("ceil", target), number(-1))],
    "round": lambda target: [
        call("+", call("floor", target), number(0.5)),
        call("+", call("ceil", target), number(-0.5)),
    ],
    "logit": lambda target: [call("logistic", target)],
}
_MOST_SOLUTIONS = 100  # each abs() doubles them


def is_linear(formula: Formula, field: Field | Axis) -> bool:
    if not formula.uses(field) or not formula.args:
        return True
    uses = [arg for arg in formula.args if arg.uses(field)]
    is_chosen = formula.op in ("if", "pick") and formula.args[0] not in uses
    has_linear_form = formula.op in ("+", "neg") or is_chosen or (formula.op == "*" and len(uses) == 1)
    return has_linear_form and all(is_linear(arg, field) for arg in uses)


def cuts(formula: Formula, field: Field | Axis) -> tuple[list[Formula], bool]:
    """Values of the field at which the formula may bend or jump, and whether it is constant between them."""
    if not formula.uses(field) or not formula.args:
        return [], not formula.uses(field)
    op, args = formula.op, formula.args
    if op in COMPARISONS and (roots := meetings(args[0], args[1], field)) is not None:
        return roots, True
    parts = [cuts(arg, field) for arg in args]
    found = [cut for points, _ in parts for cut in points]
    if op in ("abs", "1/") or (op in ("min", "max") and len(args) == 2):
        found += meetings(args[0], args[1] if args[1:] else ZERO, field) or []
    return found, all(is_flat for _, is_flat in parts)


def meetings(left: Formula, right: Formula, field: Field | Axis) -> list[Formula] | None:
    if right.uses(field):
        left, right = right, left
    return None if right.uses(field) else _solutions(left, right, field)


def _solutions(formula: Formula, target: Formula, field: Field | Axis) -> list[Formula] | None:
    """Every value at which the formula may cross the target, and perhaps some more. None if that is not known."""
    op = formula.op
    if not formula.args:
        return [target]
    uses = [arg for arg in formula.args if arg.uses(field)]
    others = [arg for arg in formula.args if not arg.uses(field)]
    if len(uses) != 1:
        return None
    if op in _INVERSES:
        targets = _INVERSES[op](target)
    elif op == "+":
        targets = [call("+", target, *(call("neg", other) for other in others))]
    elif op == "*":
        targets = [call("*", target, *(call("1/", other) for other in others))]
    elif op in ("min", "max"):
        targets = [target]
    elif op == "^" and formula.args[0] is uses[0]:
        root = call("^", call("abs", target), call("*", ONE, call("1/", others[0])))
        targets = [root, call("neg", root), ZERO]
    elif op == "^":
        targets = [call("*", call("log", target), call("1/", call("log", others[0])))]
    else:
        return None
    found: list[Formula] = []
    for one in targets:
        if (roots := _solutions(uses[0], one, field)) is None or len(roots) * len(targets) > _MOST_SOLUTIONS:
            return None
        found += roots
    return found
