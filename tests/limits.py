"""`python -m tests.limits [WORD]...`: each limit of docs/limits.md, from just below and just past it, on Linux.

A case runs if its name has all the words. Each is a process of its own, under caps on memory and CPU time.
"""

import contextlib
import io
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from tests.support import COIN, COMMAND, COOKIE, LINE, csv_text, environment

MEGABYTES, SECONDS, SECONDS_TO_REFUSE = 4000, 60, 20
# The cap is on memory that can be written, since JAX and Arrow reserve far more addresses than they use. A process
# starts with its parent's peak, so a small one stands between.
CAPPED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]) * 10**6,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[2]),) * 2)
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, use = os.wait4(os.posix_spawn(sys.argv[3], sys.argv[3:], os.environ, file_actions=silent), 0)
print(os.waitstatus_to_exitcode(status), use.ru_utime + use.ru_stime, use.ru_maxrss * 1.024e-3)
"""
EVENT = "parameters: {p: [1/4, 1/2]}\nlikelihood: {e: p}\n"
GROUPED = "parameters: {p: {values: [1/4, 1/2], for: g}}\nlikelihood: {e: 'p[g]'}\n"
UNIFORM = "parameters: {p: 'Beta(1, 1)'}\nlikelihood: {e: p}\n"
NORMAL = "parameters: {m: 'Normal(0, 1)'}\nlikelihood: {y: 'Normal(m, 1)'}\n"


def file(name, content):
    Path(name).write_text(content)
    return name


def run(problem, options="", rows=None, command="run"):
    return f"{command} {file('p.yaml', problem)} {options}" + (f" --data {file('d.csv', rows)}" if rows else "")


def lines(pattern, count):
    return "".join(map(pattern.format, range(count)))


def grid(cells, likelihood="p"):
    return f"parameters: {{p: 'linspace(0.01, 0.99, {cells})'}}\nlikelihood: {{e: '{likelihood}'}}\n"


def noise(count):
    return np.random.default_rng(0).normal(size=count).round(9)


def aliases(values):
    thousand = f"&a {{likelihood: {{{lines('h{}: 1, ', 498)}}}}}"
    return run(f"hypotheses: [{lines('h{}, ', 498)}]\nobservations: [{thousand}{', *a' * (values // 999 - 1)}]")


def defined(count, step):
    steps = "".join(f"  d{at + 1}: {step.replace('@', f'd{at}')}\n" for at in range(count))
    return run(f"parameters: {{p: [1/4, 1/2]}}\ndefine:\n  d0: p\n{steps}", f"-q 'mean(d{count})'")


def workbook(rows=1, padding=0, corner=""):
    from openpyxl import Workbook

    book, saved = Workbook(), io.BytesIO()
    for row in [["e"], *[["yes"]] * rows]:
        book.active.append(row)
    if corner:
        book.active[corner] = "end"
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile("d.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            with new.open(name, "w", force_zip64=True) as part:
                part.write(old.read(name))
                for _ in range(padding // 10**6 if name.endswith("sheet1.xml") else 0):
                    part.write(b" " * 10**6)
    return run(EVENT, "--data d.xlsx")


def linked(count, rows, options="--method quadrature"):
    unknowns, mean = lines("  a{}: Normal(0, 1)\n", count), lines(" + a{0} * x^{0}", count)
    problem = f"parameters:\n{unknowns}likelihood:\n  y: StudentT(5, 0{mean}, 1)\n"
    return run(problem, options, csv_text(x=np.linspace(-1, 1, rows), y=noise(rows)))


def regression(count):
    problem = f"parameters: {{w: {{prior: 'Normal(0, 1)', for: 1..{count}}}}}\n"
    problem += f"likelihood:\n  y: Normal(sum(w[j] * cos(j * x), j, 1, {count}), 1)\n"
    return run(problem, "--method linear-regression", csv_text(x=np.linspace(0, 3, 50), y=noise(50)))


def hierarchy(count):
    problem = "parameters: {m: 'Normal(0, 1)', a: {prior: 'Normal(m, 1)', for: g}}\nlikelihood: {y: 'Normal(a[g], 1)'}"
    return run(problem, "--method mcmc", csv_text(g=range(count - 1), y=noise(count - 1)))


def summed(cells):
    problem = f"parameters: {{k: 1..{cells // 1000}, m: 'Normal(0, 1)'}}\nlikelihood: {{y: 'Cauchy(m, k)'}}"
    return run(problem, "--method mcmc", csv_text(y=noise(1000)))


def refits(count):
    """Each row alone rules out a value of its group's parameter."""
    problem = "parameters: {a: {values: [1, 2], for: g}}\nlikelihood: {y: 'Uniform(0, a[g])'}"
    return run(problem, "-q loo", "g,y\n" + lines("g{},1.5\n", count))


def learn(rows, classes=2, features=1, labels=3):
    at = np.arange(rows)
    column = np.char.add("v", (at // 2 % labels).astype(str))
    table = csv_text(c=at % classes, **{f"f{number}": np.roll(column, number) for number in range(features)})
    return f"learn {file('d.csv', table)} --target c -o m.yaml" + " --feature f0" * (features == 1)


def tables(size):
    subprocess.run([*COMMAND, *learn(1000, labels=100).split()], capture_output=True, check=True)
    with open("m.tables.json", "ab") as padded:
        while padded.tell() < size:
            padded.write(b" " * min(10**7, size - padded.tell()))
    return "run m.yaml"


def decision(options, cells):
    return run(grid(cells) + f"decision: {{options: 'linspace(0, 1, {options})', utility: -abs(option - p)}}")


def pair(cells, query, options=""):
    axes = f"parameters: {{a: 'linspace(1, 2, {cells // 1000})', b: 'geomspace(1, 2, 1000)'}}\n"
    return run(axes, f"-q '{query}' {options}")


def fractions(cells, digits):
    return run(f"parameters: {{k: 1..{cells}}}\nlikelihood: {{e: 1 / (1 + 9 * (k > 1))}}", f"'e*{digits}' --exact")


# Name, the command for a size, a size that must be answered, one that must be refused, and what the refusal says.
# A size is None where it would take over a minute, or cannot be written.
LIMITS = [
    ("file bytes", lambda n: run((COOKIE + "#").ljust(n, "x")), 64_000_000, 64_000_001, "64,000,000"),
    ("values by aliases", aliases, 9_990_000, 10_000_989, "10,000,000"),
    ("values in a list", lambda n: run(f"{EVENT}observations: [{'e,' * n}]"), 9_999_000, 10_000_001, "10,000,000"),
    ("YAML nesting", lambda n: run("title: " + "[" * n + "]" * n), None, 50, "50 levels"),
    ("JSON nesting", lambda n: run(EVENT, rows='{"e": 1, "z": ' + "[" * n + "]" * n + "}\n"), 49, 51, "50 levels"),
    ("formula nesting", lambda n: run(grid(3, "(" * n + "p" + ")" * n), "e"), 49, 51, "50 levels"),
    ("line characters", lambda n: run(EVENT, rows=f"e,z\n1,{'x' * (n - 2)}\n"), 16_000_000, 16_000_001, "16,000,000"),
    ("lines above a header", lambda n: run(LINE, rows="some words\n" * n + "x,y\n1,2\n"), 1000, 1001, "1,000"),
    ("workbook bytes", lambda n: workbook(padding=n), 1_999_000_000, 2_000_000_000, "2,000,000,000"),
    ("workbook cells", lambda n: workbook(corner=f"CV{n // 100}"), 100_000_000, 100_000_100, "100"),
    ("formula characters", lambda n: run(grid(3, "p" + "+0" * (n // 2)), "e"), 9_999, 10_001, "10,000"),
    ("number digits", lambda n: run(f"hypotheses: {{a: 0.{'3' * (n - 1)}, b: rest}}"), 4000, 4001, "4,000"),
    ("observations", lambda n: run(COOKIE, f"'vanilla*{n}'"), 10**15, 10**15 + 1, f"{10**15:,}"),
    (
        "urn items",
        lambda n: run(COOKIE.replace("30", str(n - 10)) + "without_replacement: [outcome]", "'vanilla*3'"),
        *(10**15, 10**15 + 1, f"{10**15:,}"),
    ),
    (
        "log likelihood",
        lambda n: run(COOKIE + f"observations: [log_likelihood: {{Bowl 1: -{n}, Bowl 2: 0}}]"),
        *(10**15, 10**15 + 1, f"{10**15:,}"),
    ),
    ("parameter size", lambda n: run(f"parameters: {{a: [1, 1e{n}]}}"), 150, 151, "150"),
    ("formula parts", lambda n: defined(n, "sin(@) + @"), 13, 15, "50,000"),
    ("definitions nesting", lambda n: defined(n, "sin(@)"), 148, 151, "150"),
    ("constant exponent", lambda n: run(f"constants: {{k: 1.000001^{n}}}\n{COOKIE}"), 10**6, 10**6 + 1, "1,000,000"),
    ("sum terms", lambda n: run(grid(3, f"sum(p / i^3, i, 1, {n}) / 2"), "e"), 10**7, 10**7 + 1, "10,000,000"),
    ("sum work", lambda n: run(grid(n, "sum(p / i^3, i, 1, 1e6) / 2"), "e"), 5000, 5001, "5,000,000,000"),
    ("grid cells", lambda n: run(grid(n), "e 'not e'"), 50_000_000, 50_000_001, "50,000,000"),
    ("different values", lambda n: pair(n, "median(a / b)"), 49_000_000, 51_000_000, "50,000,000"),
    ("query points", lambda n: pair(n, "mean(sin(a * b))"), 500_000_000, 2_000_001_000, "2,000,000,000"),
    ("decision options", lambda n: decision(n, 3), 10_000, 10_001, "10,000"),
    ("decision payoffs", lambda n: decision(1000, n), 50_000, 50_001, "50,000,000"),
    ("exact cells", lambda n: run(grid(n), "e --exact"), 300_000, 300_001, "300,000"),
    ("exact points", lambda n: pair(n, "P(a > b)", "--exact"), None, 301_000, "300,000"),
    ("quadrature unknowns", lambda n: linked(n, 20), 3, 4, "limit of 3"),
    ("quadrature work", lambda n: linked(3, n), 300, 200_000, "20,000,000,000"),
    ("regression weights", regression, 2000, 2001, "2,000"),
    ("sampled unknowns", hierarchy, 5_000, 20_001, "20,000"),
    ("summed cells", summed, None, 20_001_000, "20,000,000"),
    ("ppc rows", lambda n: run(NORMAL, f"'1*{n - 1}' 2 --ppc"), 10**7, 10**7 + 1, "10,000,000"),
    ("loo refits", refits, 300, 301, "300"),
    (
        "listed labels",
        lambda n: run(f"parameters: {{p: {{values: [0, 1], for: 1..{n}}}}}"),
        10**5,
        10**5 + 1,
        "100,000",
    ),
    ("observed labels", lambda n: run(GROUPED, rows="g,e\n" + lines("g{},1\n", n)), 10**5, 10**5 + 1, "100,000"),
    ("groups", lambda n: run(EVENT, "--by g", "g,e\n" + lines("g{},1\n", n)), 10**5, 10**5 + 1, "100,000"),
    (
        "group cells",
        lambda n: run(grid(10**5), "--by g", "g,e\n" + lines("g{0},1\ng{0},0\n", n)),
        2000,
        2001,
        "200,000,000",
    ),
    ("kept rows", lambda n: run(LINE, "--state s", csv_text(x=range(n), y=noise(n))), 2001, None, ""),
    ("learn classes", lambda n: learn(10 * n, classes=n), 1000, 1001, "1,000"),
    ("learn features", lambda n: learn(1000, features=n), 1000, 1001, "1,000"),
    ("learn labels", lambda n: learn(2 * n, labels=n), 10**6, 10**6 + 1, "1,000,000"),
    ("learn cells", lambda n: learn(2 * n, classes=1000, labels=n), 20_000, 20_001, "20,000,000"),
    ("tables bytes", tables, 10**9, 10**9 + 1, "1,000,000,000"),
    ("jobs", lambda n: run(EVENT, f"--jobs {n}", "e\n" + "yes\nno\n" * 30_000_000), 1024, 1025, "1024"),
    ("draws", lambda n: run(COIN, f"-n {n}", command="sample"), 5_000_000, 10**9 + 1, "1000000000"),
    (
        "sweep points",
        lambda n: run(f"constants: {{k: 1}}\n{EVENT.replace('1/2', '1/(k + 4)')}", f"k=1..{n} e", command="sweep"),
        *(20_000, 100_001, "100,000"),
    ),
    ("exact digits", lambda n: run(COOKIE, f"'vanilla*{n}' --exact"), 33_000, 33_300, "20,000"),
    ("exact digits in all", lambda n: fractions(1000, n), 4_990, 5_010, "limit of 5,000"),
    ("tree nodes", lambda n: run(COOKIE, f"--depth {n}", command="tree"), 15, 16, "100,000"),
    ("continuous tree nodes", lambda n: run(UNIFORM, f"--depth {n}", command="tree"), 12, 13, "10,000"),
    ("tree cells", lambda n: run(grid(n), "--depth 6", command="tree"), 39_000, 40_000, "limit"),
    ("tree depth", lambda n: run(EVENT.replace("1/4, 1/2", "0, 1"), f"--depth {n}", command="tree"), 200, 201, "200"),
]
# Each is within the limits, and needs more than so many megabytes.
STARVED = [
    ("a grid", lambda: run(grid(50_000_000), "e"), 500),
    ("a problem file", lambda: run(f"{EVENT}observations: [{'e,' * 9_000_000}]"), 300),
    ("a workbook", lambda: workbook(corner="CV1000000"), 500),
    ("a table", lambda: run(EVENT, "--jobs 8", "e,z\n" + f"1,{'x' * 15_000_000}\n" * 20), 200),
    ("learning", lambda: learn(40_000, classes=1000, labels=20_000), 400),
    ("sampling", lambda: hierarchy(20_000), 600),
    ("checking", lambda: run(grid(50_000_000) + "observations: [e]\nexpect: {mean(p): 1}", command="check"), 500),
    ("a picture", lambda: run(COOKIE, "--plot p.png"), 110),
]


def measured(command, megabytes):
    """The status, CPU seconds, peak megabytes and messages."""
    capped = [sys.executable, "-Sc", CAPPED, str(megabytes), str(SECONDS), *COMMAND, *shlex.split(command)]
    done = subprocess.run(capped, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment())
    return *map(float, done.stdout.split()), done.stderr


def cases():
    for name, command, near, past, words in LIMITS:
        for side, size, said in (("near", near, None), ("past", past, words)):
            if size is not None:
                yield f"{name}, {side}", lambda command=command, size=size: command(size), MEGABYTES, said
    for name, command, megabytes in STARVED:
        yield f"{name}, starved", command, megabytes, "" if name == "checking" else "out of memory"


def fault(name, status, seconds, messages, said):
    if status < 0:
        return "over the CPU cap" if seconds > 0.9 * SECONDS else f"killed by signal {-status:.0f}"
    if "Traceback" in messages or "unexpected" in messages:
        return "crashed"
    if said is None:
        return "not answered" if status else ""
    if status not in (2, 3) and "--ppc leaves out" not in messages:
        return "not refused"
    if said not in messages:
        return "the limit is not named"
    return "refused slowly" if name.endswith("past") and seconds > SECONDS_TO_REFUSE else ""


def main(words):
    faults = 0
    print(f"{'case':30}{'CPU s':>7}{'peak MB':>9}  verdict")
    for name, command, megabytes, said in cases():
        if all(word in name for word in words):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                status, seconds, peak, messages = measured(command(), megabytes)
            found = fault(name, status, seconds, messages, said)
            faults += bool(found)
            verdict = f"FAULT: {found}" if found else "answered" if said is None else "refused"
            print(f"{name:30}{seconds:7.1f}{peak:9.0f}  {verdict}  {messages.partition(chr(10))[0][:150]}", flush=True)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
