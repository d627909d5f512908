"""Formulas and queries from their grammar, over the names of a problem."""

from bayescli.model.families import FAMILIES
from bayescli.model.functions import ARITIES, DATE_PARTS
from bayescli.parse.queries import FORMS
from tests.fuzz.atoms import DATES
from tests.fuzz.observations import field_value

_OF_ONE = [name for name, arity in ARITIES.items() if arity == 1 and name not in DATE_PARTS]
_COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", ">", "<"]
_WHOLE = {"n", "population", "successes", "draws", "low", "high"}


def written(name):
    return f"`{name}`" if " " in name and name[-1] not in ")]" else name


class Formulas:
    def __init__(self, dice, names, leaves):
        self._dice, self._names = dice, names
        self._leaves = [written(leaf) for leaf in [*leaves, *leaves, *names.constants]]

    def leaf(self):
        dice = self._dice
        return dice.usually(*self._leaves) if self._leaves and dice.chance(0.65) else dice.number()

    def number(self, depth=2):
        dice = self._dice
        if depth <= 0 or dice.chance(0.2):
            return self.leaf()

        def part():
            return self.number(depth - 1)

        if dice.chance(0.004):  # work that doubles with each level shows only when there are many
            name = dice.choice([*_OF_ONE, "mod", "min"])
            return f"{name}(" * 22 + self.leaf() + (")" if name in _OF_ONE else ", 2)") * 22
        match dice.randrange(15):
            case 0 | 1 | 2 | 3:
                return f"{part()} {dice.choice('++-**/')} {part()}"
            case 4:
                return f"({part()}){dice.one('^', '**')}{dice.one('2', '-1', '0.5', self.leaf())}"
            case 5:
                return f"{dice.one('-', '', '1 - ', '1 / ')}({part()})"
            case 6 | 7 | 8:
                return f"{dice.choice(_OF_ONE)}({part()})"
            case 9:
                return f"{dice.one('min', 'max', 'mod', 'choose')}({part()}, {part()})"
            case 10:
                return f"({part()} if {self.condition(depth - 1)} else {part()})"
            case 11:
                return f"({self.condition(depth - 1)})"
            case 12:
                counter = dice.usually("i", "j")
                indexed = [f"{leaf.partition('[')[0]}[{counter}]" for leaf in self._leaves if "[" in leaf]
                term = Formulas(dice, self._names, [counter, *indexed, *self._leaves[:2]]).number(depth - 1)
                ends = dice.one("0", "1", self.leaf()), dice.one("1", "3", self.leaf())
                return f"{dice.one('sum', 'prod')}({term}, {counter}, {ends[0]}, {ends[1]})"
            case 13:
                return f"{dice.one('pdf', 'pmf', 'cdf', 'sf')}({self.family(depth - 1)}, {part()})"
        if dice.is_wild():
            name = dice.choice([*ARITIES, *FAMILIES, *self._leaves])
            inside = ", ".join(dice.one(part(), self.family(0), dice.odd()) for _ in range(dice.randrange(5)))
            return dice.one(f"{name}({inside})", f"{name.partition('[')[0]}[{dice.one(part(), inside)}]")
        dates = [field.name for field in self._names.fields if field.kind in DATE_PARTS]
        return f"{dice.choice(DATE_PARTS)}({dice.usually(*dates)})" if dates else part()

    def condition(self, depth=1):
        dice, names = self._dice, self._names
        named = {name: outcomes for name, outcomes in names.variables.items() if outcomes and name in self._leaves}
        match dice.randrange(9):
            case 0 | 1 if depth > 0:
                return f"{self.condition(depth - 1)} {dice.one('and', 'or')} {self.condition(depth - 1)}"
            case 2 if depth > 0:
                return f"not ({self.condition(depth - 1)})"
            case 3 if names.labels:
                return dice.one("{}", "{}", 'hypothesis == "{}"', "hypothesis != {}").format(
                    dice.usually(*names.labels)
                )
            case 4 | 5 if named:
                name = dice.choice(list(named))
                return dice.one("", "next ") + dice.one("", f"{name} == ", f"{name} != ") + dice.usually(*named[name])
            case 6 if names.fields and dice.chance(0.5):
                field = dice.choice(names.fields)
                value = dice.choice(DATES) if field.kind in DATE_PARTS else field_value(dice, field)
                return f"{field.name} {dice.choice(_COMPARISONS)} " + dice.one(value, f'"{value}"')
        terms = [self.number(depth), *(self.number(depth - 1) for _ in range(dice.one(1, 1, 1, 2)))]
        return "".join(f"{term} {dice.choice(_COMPARISONS)} " for term in terms[:-1]) + terms[-1]

    def chance(self, depth=1):
        number = self.number(depth)
        return self._dice.one(f"logistic({number})", f"1 / (1 + ({number})^2)", self.leaf(), self._dice.number("0.3"))

    def family(self, depth=1, among=tuple(FAMILIES)):
        dice = self._dice
        if dice.chance(0.06):
            each = dice.one(*[self.family(depth - 1, among)] * 3, dice.usually("y"))
            return f"{dice.one('Max', 'Min')}({each}, {self._argument('n', depth)})"
        if dice.chance(0.04):
            return f"KDE(past{dice.one('', ', ' + self._argument('sd', 0))})"
        name = dice.usually(*among)
        parameters = FAMILIES[name].parameters if name in FAMILIES else ["a"] * dice.randrange(3)
        by_name = dice.chance(0.1)
        arguments = [f"{one}=" * by_name + self._argument(one, depth) for one in parameters]
        return f"{name}({', '.join(arguments)})"

    def _argument(self, parameter, depth):
        dice = self._dice
        if parameter in ("mean", "mu", "location") or dice.is_wild():
            return self.number(depth)
        if parameter == "p":
            return self.chance(depth)
        if parameter in _WHOLE:
            sound = {"low": ["0", "-2"], "population": ["10", "20"]}.get(parameter, ["3", "5", "1"])
            return self.leaf() if dice.chance(0.25) else dice.number(*sound)
        number = self.number(depth)
        return dice.one(f"exp({number})", f"abs({number})", self.leaf(), *[dice.number("1", "2", "0.5")] * 3)


def query(dice, names):
    numeric = [name for name, outcomes in names.variables.items() if not outcomes]
    leaves = [name for name in names.unknowns if name != "hypothesis" or dice.is_wild()]
    is_prediction = dice.chance(0.5)
    subjects = Formulas(dice, names, leaves + (numeric or list(names.variables)) * is_prediction)
    events = Formulas(dice, names, leaves + list(names.variables) * is_prediction)
    kind = dice.choice([*FORMS, "P", "P", "P", "mean", "mean", "sd", "interval", "quantile"])
    depth = dice.one(0, 0, 1, 1, 2)
    parts = {
        "condition": lambda: events.condition(depth),
        "x": lambda: subjects.number(depth),
        "y": lambda: subjects.number(depth),
        "0.9": lambda: dice.number("0.9", "50%", "0.01", "0.999", "0", "1"),
        "option": lambda: dice.usually("go", "stay", "repair", "1", "0.5"),
        "variable": lambda: dice.usually(*names.variables),
    }
    arguments = [parts[part]() for part in FORMS[kind].split(", ") if part]
    if not arguments and not dice.is_wild():
        return kind
    if is_prediction or FORMS[kind] == "variable":
        arguments += [f"{field.name}={field_value(dice, field)}" for field in names.fields if not dice.is_wild()]
        arguments += [f"plugin={dice.usually('map', 'mean')}"] * dice.chance(0.1)
    given = events.condition(dice.one(0, 0, 1))
    if numeric and dice.chance(0.3):
        given = f"next {written(dice.choice(numeric))} {dice.choice(_COMPARISONS)} {dice.number()}"
    return f"{kind}({', '.join(arguments)}{f' | {given}' * dice.chance(0.25)})"


def expected(dice):
    first, second = dice.number(), dice.number()
    return dice.usually(first, first, f"{first} +- {second}", f"{dice.choice(_COMPARISONS)} {first}")


def statement(dice, names):
    right = dice.one(expected(dice), expected(dice), f"[{dice.number()}, {dice.number()}]", dice.usually(*names.labels))
    return f"{query(dice, names)} {'' if right[:1] in '<>=!' else dice.choice(_COMPARISONS)} {right}"
