"""What is timed. Commands run in a folder of generated inputs, and `$PEERS` is the folder of the peers' scripts."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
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
    needs: Path | None = None  # outside data, without which the job is skipped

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
COUNT = "python $PEERS/count_labels.py"
ASK = "-q 'P(Bowl 1)'"
COUNT_CSV = f"{COUNT} --data ten-million.csv"
FRAME = 'data=pandas.read_csv(sys.argv[2], usecols=["outcome"], dtype="category")'
ASKED_IN_PYTHON = 'print("P(Bowl 1)", bayescli.load(sys.argv[1]).observe({}).ask("P(Bowl 1)"))'
SHARED = Path(__file__).resolve().parents[3] / "shared/data"
CRIMES = SHARED / "sf_crime.csv.xz"
CRIME_FEATURES = [
    "--feature=DayOfWeek,PdDistrict,Address",
    *(
        f"--feature={name}={part}(Dates)"
        for name, part in {"yr": "year", "mo": "month", "hr": "hour", "mi": "minute"}.items()
    ),
]
LEARN_CRIMES = f"bayes learn crimes-old.csv --target Category {shlex.join(CRIME_FEATURES)}"

# A name, our problem and options, the peers' model and data, and the draws that they need.
SAMPLED = [
    ("eight schools, exactly", "schools.yaml --data schools.csv", "schools schools.csv", 750),
    ("eight schools", "schools.yaml --data schools.csv --method mcmc", "schools schools.csv", 750),
    ("logistic, 10,000 rows and 20 weights", "twenty.yaml --data twenty.csv", "logistic twenty.csv", 500),
    ("1,000 binomial groups, normal logits", "logits.yaml --data groups.csv", "logits groups.csv", 700),
    ("1,000 binomial groups, beta chances", "betas.yaml --data groups.csv", "betas groups.csv", 700),
]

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
    *(
        Job(
            name,
            f"{before} {COOKIE} {after} {ASK}",
            "pandas and empiricaldist",
            f"{before} {COUNT} {after}",
            answer=BOWL,
        )
        for name, before, after in (
            ("a million labels, piped", "cat million.txt |", ""),
            ("ten million labels, piped", "cat ten-million.txt |", ""),
            ("ten million labels, as a file", "", "--data ten-million.txt"),
            ("ten million labels, as CSV with other columns", "", "--data ten-million.csv"),
            ("ten million labels, as gzipped CSV", "", "--data ten-million.csv.gz"),
            ("ten million labels, as JSON Lines", "", "--data ten-million.jsonl"),
            ("ten million labels, as Parquet", "", "--data ten-million.parquet"),
            ("100,000 labels, as xlsx", "", "--data sheet.xlsx"),
        )
    ),
    *(
        Job(
            f"a million {kind}, piped",
            f"cat million.{suffix} | {COOKIE} {ASK}",
            "pandas and empiricaldist",
            f"cat million.{suffix} | {COUNT} {suffix}",
            answer=BOWL,
        )
        for kind, suffix in (("JSON lines", "jsonl"), ("rows of CSV", "csv"))
    ),
    Job(
        "a hundred million labels, piped",
        f"cat {'ten-million.txt ' * 10}| {COOKIE}",
        "ten million",
        f"cat ten-million.txt | {COOKIE}",
        "no more MB",
    ),
    Job(
        "ten million labels, into a state",
        f"rm -f s.json; cat ten-million.txt | {COOKIE} --state s.json {ASK}",
        "pandas and empiricaldist",
        f"cat ten-million.txt | {COUNT}",
        answer=BOWL,
    ),
    Job(
        "300 groups in a million rows",
        "bayes run euro.yaml --data tests.csv --by test --format csv",
        "pandas and numpy",
        "python $PEERS/by_group.py tests.csv",
    ),
    *(
        Job(
            f"every step of {count}, as {output}",
            f"{COOKIE} --format {output} --every 1 < {file}",
            "an empiricaldist loop",
            f"python $PEERS/every_step.py < {file}",
            target,
        )
        for count, file, output, target in (
            ("a million", "million.txt", "jsonl", "20× as fast"),
            ("a million", "million.txt", "csv", "20× as fast"),
            ("100,000", "steps.txt", "table", "2× as fast"),
        )
    ),
    Job(
        "a table of 100,000 hypotheses",
        "bayes run wide.yaml -q 'P(h75000)' --digits 9",
        "PyYAML and empiricaldist",
        "python $PEERS/wide_table.py wide.yaml",
        answer=last_number_after("P(h75000)"),
    ),
    *(
        Job(
            f"a sweep of 1,000 priors, as {output}",
            f"bayes sweep medical-test.yaml 'prevalence=linspace(0, 1, 1000)' --format {output}",
            "the cookie problem",
            COOKIE,
            "3× as long",
        )
        for output in ("table", "json", "csv", "markdown", "latex")
    ),
    Job(
        "a sweep of 50 priors on a grid, a million values",
        "cat normal-7.txt | bayes sweep doubted.yaml 'doubt=linspace(1, 50, 50)'",
        "one run",
        "cat normal-7.txt | bayes run doubted.yaml",
        "2× as long",
    ),
    Job(
        "a decision with 41 options, and the value of an observation",
        "bayes run stock.yaml 12 9 15 11 -q 'value_of(demand)' --digits 6",
        "scipy.stats",
        "python $PEERS/newsvendor.py",
        answer=last_number_after("value_of(demand)"),
    ),
    *(
        Job(
            f"from Python: {name}",
            f"python -c '{first}import bayescli, sys; {ASKED_IN_PYTHON.format(seen)}' cookie.yaml {data}",
            against,
            theirs,
            answer=BOWL,
        )
        for name, first, seen, data, against, theirs in (
            ("the cookie problem", "", "", "", "empiricaldist", "python $PEERS/cookie.py"),
            *(
                (f"ten million labels {name}", first, seen, "ten-million.csv", "pandas and empiricaldist", COUNT_CSV)
                for name, first, seen in (
                    ("in a file", "", "data=sys.argv[2]"),
                    ("in a DataFrame", "import pandas; ", FRAME),
                )
            ),
        )
    ),
    Job("a tree of depth 12", "bayes tree cookie.yaml --depth 12", "empiricaldist", "python $PEERS/update_tree.py 12"),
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
    Job(
        "continuous: an A/B test",
        "bayes run ab-test.yaml",
        "scipy.stats draws",
        "python $PEERS/ab_test.py",
        answer=last_number_after("P(rate[new] > rate[old])"),
    ),
    Job(
        "continuous: the bioassay",
        "bayes run bioassay.yaml -q 'median(-a / b)' -q 'mean(b)'",
        "PyMC's default sampler",
        "python $PEERS/bioassay.py",
        "5× as fast",
        last_number_after("mean(b)"),
        agree_within=0.05,
    ),
    Job(
        "continuous: regression, four million rows, ten predictors",
        "bayes run ten-weights.yaml --data four-million.csv -q 'mean(b10)' --digits 9",
        "pandas and BayesianRidge",
        "python $PEERS/ridge.py four-million.csv",
        answer=last_number_after("mean(b10)"),
        agree_within=1e-5,
    ),
    Job(
        "continuous: predict a million rows from ten predictors",
        "bayes predict ten-weights.yaml new-rows.csv --data old-rows.csv",
        "pandas and BayesianRidge",
        "python $PEERS/ridge.py old-rows.csv new-rows.csv",
    ),
    Job(
        "classifier: learn and predict the San Francisco crimes",
        f"{LEARN_CRIMES} -o learnt.yaml && bayes predict learnt.yaml crimes-new.csv",
        "pandas and CategoricalNB",
        "python $PEERS/crime_classifier.py crimes-old.csv crimes-new.csv",
        "4× as fast",
        needs=CRIMES,
    ),
    *(
        Job(
            f"classifier: predict {name}",
            f"bayes predict crimes.yaml {ours} > /dev/null",
            against,
            f"{theirs} > /dev/null",
            target,
            needs=CRIMES,
        )
        for name, ours, against, theirs, target in (
            ("the held-out crimes", "crimes-new.csv", "the cookie problem", COOKIE, "1,000 MB"),
            (
                "ten times those rows",
                "crimes-tenfold.csv",
                "once",
                "bayes predict crimes.yaml crimes-new.csv",
                "no more MB",
            ),
        )
    ),
    *(
        Job(
            f"classifier: learn and predict {count} rows of ten measurements",
            f"bayes learn {file} --target label -o learnt.yaml && bayes predict learnt.yaml {file}",
            "pandas and GaussianNB",
            f"python $PEERS/normal_classifier.py {file} {file}",
        )
        for count, file in (("a million", "labelled-million.csv"), ("300", "labelled-few.csv"))
    ),
    *(
        Job(
            f"sampling: {name}{when}",
            f"{cold} bayes run {ours} -q 'mean(mu)'",
            peer,
            f"{cold} python $PEERS/by_{peer.lower()}.py {theirs} {draws}",
            target,
            last_number_after("mean(mu)"),
            agree_within=0.1,
        )
        for name, ours, theirs, draws in SAMPLED
        for peer, when, cold, target in (
            ("NumPyro", "", "", "2× as fast"),
            ("PyMC", "", "", "2× as fast"),
            ("NumPyro", ", first run", "rm -rf cache numpyro-cache;", "1× as fast"),
        )
    ),
]
