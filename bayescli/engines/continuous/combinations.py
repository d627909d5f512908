"""The linear combinations of some weights that formulas depend on. A sum of hundreds of weights is one unknown."""

from collections.abc import Sequence

import numpy as np

from bayescli.engines.continuous.linear import linear
from bayescli.model.axes import Axes
from bayescli.model.cells import Cells
from bayescli.model.formula import COMPARISONS, ZERO, Field, Formula, call, field, number, substituted
from bayescli.model.weights import Floats


class Combinations:
    def __init__(self, formulas: Sequence[Formula], weights: Axes) -> None:
        self._columns = {axis: at for at, axis in enumerate(weights)}
        self._weights = frozenset(weights)
        self._forms: dict[Field, Floats] = {}
        self._done: dict[Formula, Formula] = {}
        self._formulas = [self._marked(formula) for formula in formulas]
        self.name = next((axis.name for axis in weights if any(axis in one.axes for one in formulas)), "")
        basis: list[Floats] = []
        self._recipes: dict[Field, Floats] = {}
        forms = np.array([*self._forms.values()]).reshape(-1, len(weights))
        sizes = np.maximum(np.abs(forms).max(0, initial=0), 1e-300)  # so that 1 beside year^3 still counts
        for mark, form in zip(self._forms, forms, strict=True):
            known = np.array(basis).reshape(-1, len(weights))
            recipe = np.linalg.lstsq((known / sizes).T, form / sizes)[0] if basis else np.zeros(0)
            if np.abs((recipe @ known - form) / sizes).max() > 1e-13:
                recipe = np.eye(len(basis) + 1)[-1]
                basis.append(form)
            self._recipes[mark] = np.where(np.abs(recipe) < 1e-14, 0.0, recipe)
        self.basis = np.array(basis).reshape(-1, len(weights))  # [combination, weight]

    def rewritten(self, values: Sequence[Formula]) -> list[Formula]:
        """With these in place of the combinations of the basis."""

        def leaf(node: Formula) -> Formula | None:
            if node.op != "field":
                return None
            pairs = zip(self._recipes[node.value].tolist(), values, strict=False)
            terms = [value if share == 1 else call("*", number(share), value) for share, value in pairs if share]
            return terms[0] if len(terms) == 1 else call("+", ZERO, *terms)

        return [substituted(one, leaf, lambda node: not node.fields.isdisjoint(self._forms)) for one in self._formulas]

    def _marked(self, node: Formula) -> Formula:
        if node not in self._done:
            self._done[node] = node if node.axes.isdisjoint(self._weights) else self._rebuilt(node)
        return self._done[node]

    def _rebuilt(self, node: Formula) -> Formula:
        if node.op in COMPARISONS and all(not arg.axes.isdisjoint(self._weights) for arg in node.args):
            gap = call("+", node.args[0], call("neg", node.args[1]))
            if (marked := self._as_one(gap)) is not None:
                return node.with_args([marked, ZERO])
        if (marked := self._as_one(node)) is not None:
            return marked
        args = list(node.args)
        if node.op == "+" and len(plain := [arg for arg in args if self._form(arg) is not None]) > 1:
            args = [call("+", *plain), *(arg for arg in args if arg not in plain)]
        return node.with_args([self._marked(arg) for arg in args])

    def _form(self, node: Formula) -> tuple[Floats, Formula | None] | None:
        terms = linear(node, self._weights)
        if terms is None or any(part.axes or part.fields for axis, part in terms.items() if axis):
            return None
        form = np.zeros(len(self._columns))
        for axis, coefficient in terms.items():
            if axis:
                form[self._columns[axis]] = Cells({}).value(coefficient)[0]
        return (form, terms.get(None)) if np.isfinite(form).all() else None

    def _as_one(self, node: Formula) -> Formula | None:
        if (found := self._form(node)) is None:
            return None
        mark = field(str(len(self._forms)), "combination")
        self._forms[mark.value] = found[0]
        return mark if found[1] is None else call("+", mark, found[1])
