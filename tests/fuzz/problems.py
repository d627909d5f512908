"""Small problems from the grammar of the format, as trees, and trees as YAML."""

import json
import re

from bayescli.model.formula import Field
from tests.fuzz import observations
from tests.fuzz.corpus import Names
from tests.fuzz.formulas import Formulas, expected, query

_PRIORS = ["Normal", "Beta", "Gamma", "Uniform", "HalfNormal", "Exponential", "HalfCauchy", "LogNormal", "InverseGamma"]
_CONJUGATE = {
    "Beta": ["Bernoulli({})", "Binomial(5, {})", "Geometric({})", "NegativeBinomial(2, {})"],
    "Gamma": ["Poisson({})", "Exponential({})", "Poisson({} * x)", "Gamma(2, {})"],
    "Normal": ["Normal({}, 1)", "Normal({} * x, 2)", "LogNormal({}, 1)"],
}


class Problems:
    """Makes one. `depth` is that of its formulas."""

    def __init__(self, dice, depth):
        self._dice, self._depth = dice, depth
        self.names = Names([], [], [], {}, [])
        self._leaves, self._laws, self._hypotheses = [], [], []

    def tree(self):
        dice, names, tree = self._dice, self.names, {}
        if dice.chance(0.1):
            tree["title"] = dice.odd()
        if dice.chance(0.3):
            tree["constants"] = {"c": dice.one(dice.number(), self._formulas().number(self._depth))}
            names.constants.append("c")
        if dice.chance(0.45):
            self._hypotheses = [dice.usually(name) for name in ["one", "two", "third one"][: dice.one(1, 2, 2, 2, 3)]]
            names.labels.extend(self._hypotheses)
            tree["hypotheses"] = dice.one(list(self._hypotheses), self._row(self._hypotheses))
            if isinstance(tree["hypotheses"], list) and dice.chance(0.3):
                row = self._row(self._hypotheses)
                tree["priors"] = dice.one(row, list(row.values()))
        if not self._hypotheses or dice.chance(0.3):
            is_continuous = dice.chance(0.35)
            count = dice.one(1, 1, 1, 2) if is_continuous else dice.one(1, 1, 2, 3)
            tree["parameters"] = {name: self._parameter(name, is_continuous) for name in "pqr"[:count]}
        if dice.chance(0.12):
            kinds = [dice.usually("calm"), "wild"]
            tree.setdefault("parameters", {})["kind"] = dice.one(kinds, {"values": kinds, "prior": self._row(kinds)})
            names.labels.extend(kinds)
            self._leaves += ["(kind == wild)", "(calm)"]
        for field in dice.some([Field("x"), Field("x"), Field("day", "month"), Field("g", "label")], 0, 1):
            self._use(field)
        if dice.chance(0.2):
            tree["define"] = {"d": self._formulas().number(self._depth)}
            self._leaves.append("d")
        tree["likelihood"] = {name: self._model(name) for name in map(dice.usually, "yz"[: dice.one(1, 1, 2)])}
        if list(tree["likelihood"]) == ["y"] and dice.chance(0.05):  # with no name for its one variable
            tree["likelihood"], names.variables["outcome"] = tree["likelihood"]["y"], names.variables.pop("y")
        used = set(re.findall(r"\w+", str([tree["likelihood"], tree.get("define")])))
        names.fields[:] = [field for field in names.fields if field.name in used]
        self._leaves = [leaf for leaf in self._leaves if not re.search(r"\b(x|d|g|day)\b", leaf)]
        if dice.chance(0.3 if any(names.variables.values()) and "30" in used else 0.02):
            tree["without_replacement"] = dice.some(names.variables, 1, 1)
        if not names.unknowns and dice.chance(0.15):
            tree |= {"target": dice.usually("kind"), "weights": {"y": dice.number("0.5", "1", "0")}}
        if names.unknowns and dice.chance(0.1):
            formulas = self._formulas()
            tree["joint_prior"] = dice.one(formulas.condition(0), [f"abs({formulas.number(self._depth)})"])
        if dice.chance(0.15):
            tree["decision"] = self._decision()
        if dice.chance(0.8):
            tree["observations"] = self._observations()
        if dice.chance(0.3):
            tree["queries"] = [query(dice, names)]
        if dice.chance(0.1):
            tree["expect"] = {query(dice, names): dice.one(expected(dice), expected(dice), [dice.number()] * 2)}
        if "KDE" in str(tree):
            tree["samples"] = {"past": [dice.number("0.2", "0.5", "1", "3") for _ in range(dice.one(1, 3, 5))]}
        return tree

    def _formulas(self, *more):
        return Formulas(self._dice, self.names, [*self._leaves, *more])

    def _use(self, field):
        if field not in self.names.fields:
            self.names.fields.append(field)
            self._leaves.append({"x": "x", "day": "weekday(day)", "g": "(g == a)"}[field.name])

    def _row(self, labels):
        dice = self._dice
        if dice.chance(0.5):
            return {label: dice.number("1", "2", "5", "30", "0") for label in labels}
        return {label: dice.number("0.1", "1/4", "30%") for label in labels[1:]} | {labels[0]: "rest"}

    def _values(self):
        number = self._dice.number
        return self._dice.one(
            [number("0.25", "0"), number("0.5"), number("1", "0.75")],
            f"{number('0', '1', '-1')}..{number('3', '6')}",
            f"{number('0')}..{number('1')} step {number('0.25', '0.1')}",
            f"linspace({number('0', '0.1')}, {number('1', '0.9')}, {number('5', '11')})",
            f"geomspace({number('0.01', '0.5')}, {number('1', '8')}, {number('3', '5')})",
        )

    def _parameter(self, name, is_continuous):
        dice, members = self._dice, [name]
        formula = self._formulas(name).number(self._depth)
        if is_continuous and dice.chance(0.8):
            family = dice.choice([*_CONJUGATE, *_PRIORS])
            ends = [dice.number("0", "-inf", "0.5"), dice.number("1", "inf", "4")]
            prior = {"prior": self._formulas().family(0, [family])}
            cut = {"range": ends, "prior": dice.one(f"exp(-abs({formula}))", formula, prior["prior"])}
            entry = dice.one(prior, prior, prior, prior, cut, {"range": ends}, {"prior": "Flat()"})
        elif is_continuous and dice.chance(0.5):
            self._laws.append(f"Categorical({name})")
            self.names.unknowns.append(f"{name}[a]")
            return {"prior": f"Dirichlet({dice.number('1', '0.5', '1, 2, 3')})", "for": ["a", "b", dice.usually("1")]}
        else:
            family, entry = "", {"values": self._values()}
            if dice.chance(0.4):
                entry["prior"] = dice.one(f"abs({formula})", self._formulas().family(0), self._formulas().chance(0))
            elif isinstance(entry["values"], list) and dice.chance(0.4):
                entry["prior"] = dice.one([dice.number("1", "2") for _ in range(3)], self._row(entry["values"]))
        if dice.chance(0.2):
            entry["for"] = dice.one("g", ["a", "b"], f"0..{dice.number('1')}")
            members = [f"{name}[{member}]" for member in ("01" if ".." in entry["for"] else "ab")]
        self.names.unknowns.extend(members)
        if entry.get("for") == "g" or (entry.get("for") == ["a", "b"] and dice.chance(0.5)):
            self._use(Field("g", "label"))
            members = [f"{name}[g]"]
        self._leaves += members
        self._laws += [law.format(members[0]) for law in _CONJUGATE.get(family, ())]
        return next(iter(entry.values())) if len(entry) == 1 and "range" not in entry else entry

    def _model(self, name):
        dice, depth, hypotheses = self._dice, self._depth, self._hypotheses
        formulas = self._formulas(*dice.some(self.names.variables, 0, dice.one(0, 1)))
        outcomes = [dice.usually(one) for one in dice.one(["red", "blue"], ["red", "blue", "dark green"], "012")]
        self.names.variables[name] = []
        if self._laws and dice.chance(0.6):
            law = dice.choice(self._laws)
            if " x" in law:
                self._use(Field("x"))
            self.names.variables[name] = ["a", "b"] * law.startswith("Categorical")
            return law
        match dice.randrange(10):
            case 0 | 1 if hypotheses:
                self.names.variables[name] = outcomes
                return {one: self._row(outcomes) for one in hypotheses}
            case 2 if hypotheses:
                return {one: formulas.family(depth, dice.one(_PRIORS, _PRIORS, ["Poisson"])) for one in hypotheses}
            case 3 if hypotheses:
                extra = {dice.one("pooling", "smoothing"): dice.number("1", "0.5")}
                counts = {one: [dice.number("0", "3", "8") for _ in outcomes] for one in hypotheses}
                if dice.chance(0.5):
                    return {"bins": [dice.number(str(at)) for at in range(1, len(outcomes))], "counts": counts} | extra
                self.names.variables[name] = outcomes
                return {"counts": {one: dict(zip(outcomes, row, strict=True)) for one, row in counts.items()}} | extra
            case 4:
                self.names.variables[name] = outcomes[:2]
                return {outcomes[0]: formulas.chance(depth), outcomes[1]: "rest"}
            case 5:
                self.names.variables[name] = ["yes", "no"]
                return {one: formulas.chance(depth) for one in hypotheses} or formulas.chance(depth)
            case 6:
                rate, free = f"abs({formulas.number(depth)})", self._formulas(name, name).number(depth)
                density = dice.one(f"{rate} * exp(-{rate} * {name})", f"pdf({formulas.family(depth)}, {name})", free)
                support = dice.one({"range": [dice.number("0"), dice.number("inf", "9")]}, {"values": self._values()})
                return dice.one(density, {"formula": density} | support, {"formula": density} | support)
        return formulas.family(depth)

    def _decision(self):
        dice = self._dice
        future = dice.some(self.names.variables, 0, 1)
        if dice.chance(0.5):
            options = dice.one(self._values(), self._values(), {"x": self._values()})
            return {"options": options, "utility": utility(dice, self._formulas("option", *future), self._depth)}
        by_hypothesis = {one: dice.number() for one in self._hypotheses} or dice.number()
        return {"utility": {dice.usually("go"): self._formulas(*future).number(self._depth), "stay": by_hypothesis}}

    def _observations(self):
        dice, names = self._dice, self.names
        rows = list(observations.records(dice, names, dice.one(1, 2, 3, 6)))
        match dice.randrange(8):
            case 0:
                return {name: [row.get(name, "") for row in rows] for name in rows[0]}
            case 1:
                return {observations.as_text(dice, row): dice.number("1", "3", "100") for row in rows}
            case 2:
                formula = self._formulas()
                own = {"likelihood": dice.one(formula.condition(self._depth), formula.chance(self._depth))}
                return [*rows, dice.one(observations.evidence(dice, names), own)]
            case 3 | 4:
                return [observations.as_text(dice, row) for row in rows]
        return rows


def utility(dice, formulas, depth):
    return dice.one("-abs(option - {})", "option * ({})", "min(option, {})").format(formulas.number(depth))


def as_yaml(dice, tree):
    """Text stays bare where it safely can, and now and then where it cannot. Some parts become anchors and aliases."""
    anchors = []

    def flow(node):
        if anchors and dice.chance(dice.wildness / 10):
            return dice.one("*{} ", "{{<<: *{} }}", "[*{0} , *{0} ]").format(dice.choice(anchors))
        if isinstance(node, dict):
            text = "{" + ", ".join(f"{flow(key)}: {flow(value)}" for key, value in node.items()) + "}"
        elif isinstance(node, list):
            text = "[" + ", ".join(map(flow, node)) + "]"
        elif re.fullmatch(r"\w[\w ./%^*+-]*(\([\w ,]*\))?", node, re.ASCII) or dice.chance(dice.wildness / 5):
            text = node
        else:
            text = json.dumps(node, ensure_ascii=not node.isprintable()).replace("\\\\", "\\" * dice.one(1, 2))
        if dice.chance(0.02):
            anchors.append(f"a{len(anchors)}")
            return f"&{anchors[-1]} {text}"
        return text

    def block(node, indent):
        if not node or isinstance(node, str) or (indent and dice.chance(0.4)):
            return f" {flow(node)}\n"
        if isinstance(node, list):
            return "\n" + "".join(f"{indent}-{block(item, indent + '  ')}" for item in node)
        return "\n" + "".join(f"{indent}{flow(key)}:{block(value, indent + '  ')}" for key, value in node.items())

    return block(tree, "").lstrip()
