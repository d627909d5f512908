"""A formula that is a weighted sum of families' densities, as a mixture is. Its tails then need no integration."""

from bayescli.model.formula import ONE, Field, Formula, call

Blend = list[tuple[Formula, Formula]]  # a weight and a continuous family


def as_blend(formula: Formula, x: Field) -> Blend | None:
    op, args = formula.op, formula.args
    if op == "pdf":
        is_of_x = args[1].op == "field" and args[1].value == x and x not in args[0].fields
        return [(ONE, args[0])] if is_of_x and not args[0].value.is_discrete else None
    uses = [arg for arg in args if x in arg.fields]
    if op == "*" and len(uses) == 1 and (inner := as_blend(uses[0], x)):
        others = [arg for arg in args if arg is not uses[0]]
        return [(call("*", weight, *others), family) for weight, family in inner]
    parts = [as_blend(arg, x) for arg in args] if op == "+" else [None]
    return None if None in parts else [pair for part in parts for pair in part or ()]
