"""Each command, engine, source of observations and format: what the test of them runs, and the benchmark times."""

import gzip
import json
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Engine(NamedTuple):
    """A model of `y` at `x`, in one unknown. Its prior has the constant `k`, which is 2."""

    text: str
    unknown: str
    options: str = ""

    def fields(self, is_grouped):
        """Typed observations may have no others."""
        return "g" * is_grouped + "x" * ("* x" in self.text) + "y"


_TABLE = """\
hypotheses: {low: 1, high: k}
likelihood: {y: {low: {0: 3/4, 1: 1/4}, high: {0: 2/5, 1: 3/5}}}"""
_LOGISTIC = "parameters: {u: {prior: 'Normal(0, k)'%s}}\nlikelihood: {y: Bernoulli(logistic(u * x))}"
ENGINES = {
    "table": Engine(_TABLE, "hypothesis == high"),
    "fractions": Engine(_TABLE, "hypothesis == high", "--exact"),
    "grid": Engine(_LOGISTIC % ", values: 'linspace(-4, 4, 161)'", "u"),
    "closed": Engine("parameters: {u: 'Beta(k, 3)'}\nlikelihood: {y: Bernoulli(u)}", "u"),
    "regression": Engine("parameters: {u: 'Normal(0, k)'}\nlikelihood: {y: 'Normal(u * x, 1)'}", "u"),
    "quadrature": Engine(_LOGISTIC % "", "u"),
    "mcmc": Engine(_LOGISTIC % "", "u", "--method mcmc"),
}

# What each adds to a command line. The first two are in the problem file.
SOURCES = {
    "inline": "",
    "named": "",
    "arguments": "{arguments}",
    "piped-lines": "< {fields}.txt",
    "piped-csv": "< rows.csv",
    "piped-jsonl": "< rows.jsonl",
    "csv": "--data rows.csv",
    "gzip": "--data rows.csv.gz",
    "jsonl": "--data rows.jsonl",
    "parquet": "--data rows.parquet",
    "xlsx": "--data rows.xlsx",
    "state": "--state {engine}-{fields}.state",
}
FORMATS = ["table", "json", "jsonl", "csv", "markdown", "latex", "mermaid", "dot"]
COMMANDS = {
    "run": "run {problem}",
    "by": "run {problem} --by g",
    "tree": "tree {problem} --after --depth 1 {at}",
    "sample": "sample {problem} -n 4000 {at}",
    "predict": "predict {problem} new.csv",
    "compare": "compare {problem} other-{problem}",
    "sweep": "sweep {problem} k=1,2",
    "check": "check {problem}",
}


class Pairing(NamedTuple):
    command: str
    engine: str
    source: str
    output: str  # a format, "plot", or nothing for the command's own

    def line(self, folder):
        engine = ENGINES[self.engine]
        fields = engine.fields(self.command == "by")
        output = {"": "", "plot": "--plot picture.svg"}.get(self.output, f"--format {self.output}")
        return " ".join(filter(None, [COMMANDS[self.command], output, engine.options, SOURCES[self.source]])).format(
            problem=f"{self.engine}-{ {'inline': fields, 'named': 'named'}.get(self.source, 'bare') }.yaml",
            at="--at x=1" * ("x" in fields),
            arguments=self.source == "arguments" and shlex.join((folder / f"{fields}.txt").read_text().split()),
            engine=self.engine,
            fields=fields,
        )

    def saving(self, folder):
        """The command line that makes its state."""
        resuming = Pairing("by" if self.command == "by" else "run", self.engine, "state", "json")
        return f"{resuming.line(folder)} --data rows.csv"


def rows(count, seed, groups=1):
    random = np.random.default_rng(seed)
    x = random.uniform(0.2, 2, count).round(6)
    return {"g": random.integers(groups, size=count), "x": x, "y": random.binomial(1, 1 / (1 + np.exp(-0.4 * x)))}


def write_inputs(folder: Path, columns, expected=lambda name: "'> 0'"):
    import openpyxl
    import pyarrow
    import pyarrow.parquet

    names, records = list(columns), list(zip(*(column.tolist() for column in columns.values()), strict=True))
    text = "".join(",".join(map(str, record)) + "\n" for record in [names, *records])
    (folder / "rows.csv").write_text(text)
    (folder / "new.csv").write_text("x,y\n1,1\n")
    (folder / "rows.csv.gz").write_bytes(gzip.compress(text.encode(), 1))
    lines = [json.dumps(dict(zip(names, record, strict=True))) for record in records]
    (folder / "rows.jsonl").write_text("\n".join(lines) + "\n")
    pyarrow.parquet.write_table(pyarrow.table(columns), folder / "rows.parquet")
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for record in [names, *records]:
        sheet.append(record)
    book.save(folder / "rows.xlsx")
    for name, engine in ENGINES.items():
        own = {"bare": "", "named": "observations: {file: rows.csv}\n"}
        for fields in map(engine.fields, (False, True)):
            used = {field: columns[field].tolist() for field in fields}
            own[fields] = f"observations: {json.dumps(used)}\n"
            line = ",".join(f"{field}={{}}" for field in fields) + "\n"
            (folder / f"{fields}.txt").write_text("".join(map(line.format, *used.values())))
        query = f"'mean(100 + ({engine.unknown}))'"  # so that no other number in the output is near its answer
        asked = f"queries: [{query}]\nexpect: {{{query}: {expected(name)}}}\n"
        for kind, observations in own.items():
            for prefix, k in (("", 2), ("other-", 5)):
                problem = f"constants: {{k: {k}}}\n{engine.text}\n{asked}{observations}"
                (folder / f"{prefix}{name}-{kind}.yaml").write_text(problem)
