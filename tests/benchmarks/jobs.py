"""What is timed. Commands run in a folder of generated inputs, and `$PEERS` is the folder of the peers' scripts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tests.benchmarks.peers.grids import GRIDS


class Job(NamedTuple):
    name: str
    ours: str
    against: str
    theirs: str
    target: str = "2× as fast"
    answer: Callable | None = None  # reads the number on which both sides must agree
    agree_within: float = 1e-3

    @property
    def is_peer(self):
        return self.target.endswith("as fast")


def last_number_after(word):
    def read(path):
        with open(path, "rb") as output:
            output.seek(max(0, path.stat().st_size - 4000))
            return float(
                re.findall(rf"{re.escape(word)}\W+?(-?\d[-+.e\d]*)", output.read().decode(errors="ignore"))[-1]
            )

    return read


COOKIE = "bayes run cookie.yaml"
BOWL = last_number_after("P(Bowl 1)")
ASK = "-q 'P(Bowl 1)'"

JOBS = [
    Job("the cookie problem", COOKIE, "a script that only imports and prints", "python $PEERS/bare.py", "1.1× as long"),
    Job(
        "the cookie problem, with an option",
        f"{COOKIE} --no-stdin",
        "the same script",
        "python $PEERS/bare.py",
        "1.1× as long",
    ),
    Job("the cookie problem, with a query", f"{COOKIE} {ASK}", "empiricaldist", "python $PEERS/cookie.py", answer=BOWL),
    Job("check 1,000 problems", "bayes check thousand", "the cookie problem", COOKIE, "8× as long"),
    Job("a billion repeats", f"{COOKIE} 'vanilla*1000000000'", "the cookie problem", COOKIE, "1.1× as long"),
    Job(
        "a million labels, piped",
        f"cat million.txt | {COOKIE} {ASK}",
        "pandas and empiricaldist",
        "cat million.txt | python $PEERS/count_labels.py",
        answer=BOWL,
    ),
    Job(
        "a million JSON lines, piped",
        f"cat million.jsonl | {COOKIE} {ASK}",
        "pandas and empiricaldist",
        "cat million.jsonl | python $PEERS/count_labels.py jsonl",
        answer=BOWL,
    ),
    *(
        Job(
            f"every step of 100,000, as {output}",
            f"{COOKIE} --format {output} --every 1 < steps.txt",
            "an empiricaldist loop",
            "python $PEERS/every_step.py < steps.txt",
        )
        for output in ("jsonl", "csv", "table")
    ),
    Job(
        "a table of 100,000 hypotheses",
        "bayes run wide.yaml -q 'P(h75000)' --digits 9",
        "PyYAML and empiricaldist",
        "python $PEERS/wide_table.py wide.yaml",
        answer=last_number_after("P(h75000)"),
    ),
    Job("a tree of depth 12", "bayes tree cookie.yaml --depth 12", "empiricaldist", "python $PEERS/tree.py 12"),
    *(
        Job(
            f"{name}, 200 by 200, 5,000 values",
            f"bayes run {name}.yaml -q 'mean(a)' --digits 9 < {name}.txt",
            "scipy.stats on a mesh",
            f"python $PEERS/mesh.py {name} < {name}.txt",
            "10× as fast",
            last_number_after("mean(a)"),
            agree_within=1e-6,
        )
        for name in GRIDS
    ),
    *(
        Job(
            f"Normal, 1,000 by 1,000, a million values of {digits} digits",
            f"cat normal-{digits}.txt | bayes run million-cells.yaml",
            "the cookie problem",
            COOKIE,
            "6× as long",
        )
        for digits in (7, 17)
    ),
    *(
        Job(f"ten million cells, {shape}", f"cat {data} | bayes run {file}", "the cookie problem", COOKIE, "1,000 MB")
        for shape, file, data in (
            ("two parameters, a million values", "ten-million-cells.yaml", "normal-7.txt"),
            ("two parameters, five million values", "ten-million-cells.yaml", " ".join(["normal-7.txt"] * 5)),
            ("one parameter", "ten-million-values.yaml", "serials.txt"),
        )
    ),
    Job(
        "the locomotives",
        "bayes run locomotive-power-law.yaml -q 'mean(N)'",
        "empiricaldist",
        "python $PEERS/locomotive.py",
        answer=last_number_after("mean(N)"),
    ),
    Job(
        "a line on a grid, 50,000 rows of fields",
        "bayes run line.yaml -q 'mean(slope)' --digits 9 < line.txt",
        "pandas and scipy.stats",
        "python $PEERS/line.py < line.txt",
        answer=last_number_after("mean(slope)"),
        agree_within=1e-6,
    ),
    Job(
        "logistic regression, 200 by 200, 5,000 rows",
        "bayes run logistic.yaml -q 'mean(b)' --digits 9 < logistic.txt",
        "scipy.stats on a mesh",
        "python $PEERS/logistic.py < logistic.txt",
        "10× as fast",
        last_number_after("mean(b)"),
        agree_within=1e-6,
    ),
    Job(
        "a coin's summary at every step of 20,000",
        "bayes run euro.yaml --format csv < spins.txt",
        "an empiricaldist loop",
        "python $PEERS/coin_steps.py < spins.txt",
    ),
    Job(
        "a million draws",
        "bayes sample world-cup.yaml -n 1000000",
        "empiricaldist and pandas",
        "python $PEERS/draws.py",
    ),
]
