"""For each parser, what makes its next input. Each learns from the inputs that were accepted."""

import json
import re

import yaml

from bayescli.model.formula import Field
from tests.fuzz import observations, saved
from tests.fuzz.corpus import STORED, Names, with_names, without_sections, written_problems
from tests.fuzz.formulas import Formulas, query, statement
from tests.fuzz.mutation import encoded, mutated_text, mutated_tree
from tests.fuzz.problems import Problems, as_yaml
from tests.fuzz.running import STATE, STDIN, Case

PROBLEM, TABLES = "problem.yaml", "pets.tables.json"
_POOL = 300
_NO_NAMES = Names([], [], [], {}, [])


class Target:
    wildness = (0, 0, 0, 0.01, 0.03, 0.1)

    def __init__(self, dice):
        self.dice = dice
        self.tables = (STORED / "tables" / "1" / TABLES).read_bytes()
        texts = [without_sections(text, "description", "source") for text in written_problems()]
        self.written = texts
        self.hosts = list(with_names(without_sections(text, "expect", "queries") for text in texts))
        self.grown = []  # generated problems that proved sound and quick
        self._on_trial = None

    def case(self):
        dice, self._on_trial = self.dice, None
        if dice.chance(0.15):
            dice.wildness, dice.extremity = dice.one(0, 0, 0.02), dice.one(0, 0.05, 0.15)
            text = as_yaml(dice, Problems(dice, dice.one(0, 1)).tree())
            self._on_trial = without_sections(text, "expect", "queries")
            return self._case(text, ["run", PROBLEM, *self._view()])
        dice.wildness, dice.extremity = dice.choice(self.wildness), dice.one(0, 0.03, 0.1, 0.25)
        return self._next()

    def learn(self, result):
        if self._on_trial and result.status == 0:
            self._keep(self.grown, with_names([self._on_trial]))

    def _keep(self, pool, items):
        pool += items
        while len(pool) > _POOL:
            pool.pop(self.dice.randrange(len(pool)))

    def _host(self):
        return self.dice.choice(self.grown if self.dice.chance(min(0.75, len(self.grown) / 40)) else self.hosts)

    def _spoilt(self, text):
        return mutated_text(self.dice, text) if self.dice.chance(2 * self.dice.wildness) else text

    def _case(self, problem, arguments, files=None, in_small_blocks=False):
        # Only what an operating system can pass: no NUL, and no surrogate but those that stand for bytes.
        arguments = [re.sub("[\0\ud800-\udc7f]", "", argument) for argument in arguments]
        problem = problem if isinstance(problem, bytes) else problem.encode("utf-8", "surrogatepass")
        tables = {TABLES: self.tables} if TABLES.encode() in problem else {}
        return Case({PROBLEM: problem} | tables | (files or {}), arguments, in_small_blocks)

    def _view(self):
        dice = self.dice
        options = [f"--format={dice.one('table', 'table', 'json', 'json', 'jsonl', 'csv', 'markdown', 'latex')}"]
        return options + ["--exact"] * dice.chance(0.25) + ["--steps"] * dice.chance(0.1)

    def _command(self, names):
        dice = self.dice
        at = [f"--at={field.name}={observations.field_value(dice, field)}" for field in names.fields]
        match dice.randrange(12):
            case 0:
                shown = dice.one("table", "json", "mermaid", "dot", "latex")
                return [
                    "tree",
                    PROBLEM,
                    f"--depth={dice.one(1, 2)}",
                    f"--format={shown}",
                    "--after",
                    *at,
                    *["--exact"] * dice.chance(0.25),
                ]
            case 1:
                return ["sample", PROBLEM, "-n", "5", *at]
            case 2:
                return [
                    "run",
                    PROBLEM,
                    *dice.one(
                        ["--next", *at],
                        ["--break-even"],
                        ["--ppc"],
                        ["--every=2"],
                        ["--next", "--break-even", "--exact", *at],
                    ),
                ]
        return ["run", PROBLEM, *self._view()]


class ProblemFiles(Target):
    def __init__(self, dice):
        super().__init__(dice)
        self.trees = [(_tree(text), names) for text, names in with_names(self.written) if _tree(text)]

    def _next(self):
        dice = self.dice
        text, names = self._host()
        if dice.chance(0.25):
            text = mutated_text(dice, dice.one(text, dice.choice(self.written)))
        else:
            maker = Problems(dice, dice.one(0, 0, 1))
            tree = maker.tree()
            if dice.chance(0.5):
                names = maker.names
            else:
                start, names = dice.one(dice.choice(self.trees), (_tree(text) or tree, names))
                tree = mutated_tree(dice, start, lambda value: self._changed(value, names), tree)
            text = as_yaml(dice, tree)
        command = self._command(names)
        if dice.chance(0.05):
            command = ["check", PROBLEM, "--jobs=1", dice.one("--format=json", "--junit=report.xml", "--exact")]
        elif names.constants and dice.chance(0.2):
            name, first, last = dice.choice(names.constants), dice.number(), dice.number()
            values = dice.one(f"{first},{last}", f"{first}..{last}", f"linspace({first}, {last}, 3)")
            command = dice.one([*command, f"--set={name}={first}"], ["sweep", PROBLEM, f"{name}={values}"])
        return self._case(encoded(dice, text), command)

    def _changed(self, value, names):
        dice = self.dice
        formulas = Formulas(dice, names, names.unknowns)
        if isinstance(value, str) and dice.chance(0.5):
            return mutated_text(dice, value)
        return dice.one(dice.odd(), dice.number(), formulas.number(1), formulas.family(0), query(dice, names))


class FormulaTexts(Target):
    """Deep formulas, in every place that takes one."""

    def _next(self):
        dice = self.dice
        if dice.chance(0.4):
            maker = Problems(dice, dice.one(1, 2, 2, 3))
            return self._case(as_yaml(dice, maker.tree()), self._command(maker.names))
        fields = [Field("day", "month"), Field("g", "label"), Field("x")]
        names = Names(["c"], ["p", "w[0]", "w[1]"], ["one", "two"], {"y": []}, fields)
        tree = {
            "constants": {"c": "2"},
            "hypotheses": names.labels,
            "parameters": {
                "p": dice.one("linspace(0, 1, 5)", "-2..3", "0..3", "Beta(2, 2)", "Normal(0, 1)"),
                "w": {"values": ["1", "2"], "for": "0..1"},
            },
            "likelihood": {"y": "Normal(p, 1)", "z": "Normal(x + month(day) + (g == 'a'), 1)"},
            "observations": [{"y": dice.number(), "x": dice.number(), "g": "a", "day": "2020-03-01"} for _ in "12"],
        }
        files, unobserved = {}, names._replace(fields=[])

        def formula(*leaves, kind=Formulas.number, known=unobserved):
            return self._spoilt(kind(Formulas(dice, known, leaves), dice.one(1, 2, 3, 4)))

        match dice.randrange(9):
            case 0:
                tree["constants"]["c"] = formula(known=_NO_NAMES)
            case 1:
                tree["parameters"]["q"] = {"prior": f"abs({formula('q', 'q', 'p')})"} | dice.one(
                    {"values": "0..3"}, {"values": "0..3"}, {"range": ["0", "2"]}
                )
            case 2:
                tree["likelihood"]["y"] = f"Normal({formula(*names.unknowns, 'x', known=names)}, 1)"
            case 3:
                tree["likelihood"]["y"] = formula(*names.unknowns, "x", kind=Formulas.family, known=names)
            case 4:
                tree["likelihood"]["y"] = f"abs({formula('y', 'y', *names.unknowns, known=names)})"
            case 5:
                own = formula(*names.unknowns, kind=dice.one(Formulas.number, Formulas.condition))
                tree["observations"].append({dice.one("likelihood", "log_likelihood"): own})
            case 6:
                tree["decision"] = {
                    "options": "0..2",
                    "utility": f"option * ({formula('option', 'y', *names.unknowns)})",
                }
            case 7:
                tree["define"] = {"d": f"x + {formula('x', known=_NO_NAMES)}"}
                tree["likelihood"]["d"] = "Normal(p, 2)"
            case 8:
                files = {"rows.csv": encoded(dice, observations.as_table(dice, tree["observations"]))}
                where = formula("x", "y", kind=Formulas.condition, known=names._replace(labels=[]))
                tree["observations"] = {"file": "rows.csv", "where": where}
        return self._case(as_yaml(dice, tree), self._command(names), files)


class Queries(Target):
    def _next(self):
        dice = self.dice
        text, names = self._host()
        asked = f"--expect={statement(dice, names)}" if dice.chance(0.2) else f"--query={query(dice, names)}"
        option, _, words = asked.partition("=")
        return self._case(text, ["run", PROBLEM, f"{option}={self._spoilt(words)}", *self._view()])


class ObservationTexts(Target):
    wildness = (0, 0.003, 0.01, 0.03, 0.1, 0.2)

    def _next(self):
        dice = self.dice
        text, names = self._host()
        if dice.chance(0.04):
            return self._calculation()
        if dice.chance(0.25):
            rows = observations.records(dice, names, dice.one(1, 1, 2, 3))
            words = [dice.one(*[observations.as_text] * 4, observations.as_json)(dice, row) for row in rows]
            words += [observations.as_json(dice, observations.evidence(dice, names))] * dice.chance(0.1)
            return self._case(text, [*self._command(names), "--", *map(self._spoilt, words)])
        rows = list(observations.records(dice, names, dice.one(1, 2, 4, 8, 30), 0.2))
        data = observations.as_table(dice, rows) if dice.chance(0.5) else observations.as_lines(dice, names, rows)
        name = dice.one(STDIN, STDIN, "rows.csv", "rows.txt")
        command = ["run", PROBLEM, f"--format={dice.one('table', 'json', 'json', 'jsonl', 'csv')}"]
        command += ["--exact"] * dice.chance(0.1) + [f"--state={STATE}"] * dice.chance(0.05)
        command += [f"--by={dice.usually(*rows[0])}"] * dice.chance(0.12) + [f"--data={name}"] * (name != STDIN)
        if dice.chance(0.1):
            command = ["predict", PROBLEM, "-" if name == STDIN else name]
        elif dice.chance(0.04):
            command = ["learn", "-" if name == STDIN else name, f"--target={dice.usually(*rows[0])}", "-o", "new.yaml"]
        command += ["--skip-invalid"] * dice.chance(0.4) + [f"--jobs={dice.one(1, 1, 1, 2)}"]
        return self._case(text, command, {name: encoded(dice, self._spoilt(data))}, dice.chance(0.5))

    def _calculation(self):
        dice = self.dice
        labels = ["ill", "well", "other"][: dice.one(2, 2, 3)]
        priors = ",".join(
            dice.one("", f"{dice.usually(label)}=") + dice.number("1", "3", "10%", "rest", "1:3") for label in labels
        )
        column = dice.one("", f"{dice.usually('positive')}:") + ",".join(dice.number("5%", "0.9", "0") for _ in labels)
        shown = dice.one("--format=json", "--format=csv", "--format=latex", "--exact", "--digits=2")
        return self._case("", ["calc", shown, "--", self._spoilt(priors), self._spoilt(column)])


class States(Target):
    """It saves states of its own, to have every kind of content to change."""

    def __init__(self, dice):
        super().__init__(dice)
        self.stored = [
            (*next(with_names([path.with_suffix(".yaml").read_text()])), json.loads(path.read_text())["state"])
            for path in sorted(STORED.glob("states/*/*.json"))
        ]
        self.own = []
        self._saving = None

    def learn(self, result):
        super().learn(result)
        if self._saving and result.status == 0:
            self._keep(self.own, [(*self._saving, json.loads((result.folder / STATE).read_bytes())["state"])])
        self._saving = None

    def _next(self):
        dice, self._saving = self.dice, None
        if dice.chance(0.15):
            return self._tables()
        if dice.chance(0.12):
            text, names = self._saving = self._host()
            dice.wildness = 0
            options = ["--exact"] * dice.chance(0.2) + ["--by=g"] * dice.chance(0.15)
            command = ["run", PROBLEM, f"--state={STATE}", "--data=rows.txt", *options]
            return self._case(text, command, {"rows.txt": self._rows(names, "--by=g" in options)}, dice.chance(0.7))
        pool = self.stored * (1 + len(self.own) // 15) + self.own
        (text, names, sound), donor = dice.choice(pool), dice.choice(pool)[2]
        state = saved.sealed_state(self._changed_state(sound, donor), dice.usually(1, 2) if dice.chance(0.2) else 2)
        state = mutated_text(dice, state) if dice.chance(0.03) else state
        files = {STATE: state.encode("utf-8", "surrogatepass")}
        if dice.chance(0.15):
            files["other.json"] = saved.sealed_state(sound | {"origins": {}, "files": []}).encode()
            return self._case(text, ["merge", *dice.sample(list(files), 2), "-o", "both.json"], files)
        command = ["run", PROBLEM, f"--by={sound['by']}", *self._view()[:1]] if sound["by"] else self._command(names)
        if dice.chance(0.35):
            files["rows.txt"] = self._rows(names, sound["by"])
            command.append("--data=rows.txt")
        return self._case(text, [*command, f"--state={STATE}"], files, dice.chance(0.3))

    def _changed_state(self, sound, donor):
        """Mostly in its groups, which is where the engines read."""
        if self.dice.chance(0.25):
            return saved.mutated_json(self.dice, sound, donor)
        return sound | {"groups": saved.mutated_json(self.dice, sound["groups"], donor["groups"])}

    def _rows(self, names, by):
        dice = self.dice
        rows = list(observations.records(dice, names, dice.one(1, 3, 8)))
        rows += [observations.evidence(dice, names)] * dice.chance(0.2)
        by = {by if isinstance(by, str) else "g": dice.one("a", "North")} if by else {}
        return encoded(dice, "".join(observations.as_json(dice, by | row) + "\n" for row in rows))

    def _tables(self):
        dice, sound = self.dice, json.loads(self.tables)
        size = dice.one(1, 2, 4)
        table = {"outcomes": [f"r{at}" for at in range(size)], "gaps": [0] + [1] * size, "counts": [2] * (size + 1)}
        text = json.dumps(saved.mutated_json(dice, sound | {"tables": {"room": table}}, sound))
        data = encoded(dice, self._spoilt(text))
        problem = (STORED / "tables" / "1" / "pets.yaml").read_text()
        problem = problem.replace(saved.tables_digest(self.tables), saved.tables_digest(data))
        if dice.chance(0.3):
            problem = problem.replace("pooling: 3", dice.one("smoothing: 1", "pooling: 3\n    bins: [1]"))
        room = dice.usually("r0", "r1", "1")
        rows = encoded(dice, f"pet,room,size\ncat,{room},2\ndog,r3,5\n")
        command = dice.one(
            [*self._command(_NO_NAMES), f"room={room},size=2"],
            ["predict", PROBLEM, "rows.csv", *["--score"] * dice.chance(0.5)],
        )
        return self._case(problem, command, {TABLES: data, "rows.csv": rows})


def _tree(text):
    """None where only our own reader can read it."""
    try:
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        return None


TARGETS = {
    "problems": ProblemFiles,
    "formulas": FormulaTexts,
    "queries": Queries,
    "observations": ObservationTexts,
    "states": States,
}
