"""The benchmarks' inputs, each written when a command first names it."""

import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy import stats

from tests.benchmarks.jobs import CRIME_FEATURES, CRIMES
from tests.benchmarks.peers.bioassay import DEATHS, DOSES
from tests.benchmarks.peers.grids import GRIDS

PROBLEMS = Path(__file__).parents[2] / "problems"


def draws(count):
    """In the ratio that keeps both bowls in doubt, so that the two sides' answers can be compared."""
    vanilla = round(count * 0.630929754)
    cookies = ["vanilla"] * vanilla + ["chocolate"] * (count - vanilla)
    random.Random(1).shuffle(cookies)
    return cookies


def save_logistic(path):
    generator = np.random.default_rng(20)
    rows = pd.DataFrame(generator.normal(size=(10_000, 20)).round(5)).add_prefix("x")
    chances = stats.logistic.cdf(rows @ [1, *generator.normal(0, 0.5, 19)])
    rows.assign(y=generator.binomial(1, chances)).to_csv(path, index=False)


def save_groups(path):
    generator = np.random.default_rng(1000)
    trials, chances = generator.integers(5, 100, 1000), stats.logistic.cdf(generator.normal(-1, 0.5, 1000))
    pd.DataFrame({"n": trials, "y": generator.binomial(trials, chances)}).to_csv(path, index_label="g")


def save_predictors(path, count):
    generator = np.random.default_rng(count)
    rows = pd.DataFrame(generator.normal(size=(count, 10)), columns=[f"x{at}" for at in range(1, 11)])
    rows["y"] = 2 + rows @ np.linspace(0.1, 1, 10) + generator.normal(0, 1.5, count)
    rows.round(4).to_csv(path, index=False)


def save_labelled(path, count):
    generator = np.random.default_rng(count)
    classes, means = generator.choice(3, count, p=[0.5, 0.3, 0.2]), generator.normal(0, 0.5, (3, 10))
    rows = pd.DataFrame(generator.normal(means[classes]), columns=[f"x{at}" for at in range(1, 11)])
    rows.round(4).assign(label=np.array(["ant", "bee", "cat"])[classes]).to_csv(path, index=False)


@cache
def crimes():
    """Those to learn from; and those held out, whose day of the month divides by 4."""
    rows = pd.read_csv(CRIMES, dtype=str, keep_default_na=False)
    is_held_out = rows["Dates"].str[8:10].astype(int) % 4 == 0
    return rows[~is_held_out], rows[is_held_out]


def learn_crimes(path):
    write(path.parent, "crimes-old.csv")
    learn = ["learn", "crimes-old.csv", "--target", "Category", *CRIME_FEATURES, "-o", path.name]
    subprocess.run([sys.executable, "-m", "bayescli", *learn], cwd=path.parent, stdout=subprocess.DEVNULL, check=True)


def wide_table(count=100_000):
    yield "hypotheses:"
    yield from (f"  h{i}: {1 + i % 3}" for i in range(count))
    yield "likelihood:"
    yield from (f"  h{i}: {{vanilla: {i}, chocolate: {count - i}}}" for i in range(count))
    yield "observations: {vanilla: 30, chocolate: 10}"


def grid_problem(name):
    grid = GRIDS[name]
    yield "parameters:"
    yield from (f"  {axis}: linspace({low}, {high}, 200)" for axis, (low, high) in zip("ab", grid.ranges, strict=True))
    yield f"likelihood:\n  x: {grid.law}"


def distinct_draws(name):
    """5,000 values, and as many different ones as the family gives."""
    grid = GRIDS[name]
    middle = [round(sum(ends) / 2) if ends[1] > 50 else sum(ends) / 2 for ends in grid.ranges]
    values = grid.scipy(stats, *middle).rvs(50_000, random_state=1).tolist()
    return [*dict.fromkeys(values), *values][:5000]


def normal(count):
    return stats.norm(10, 2).rvs(count, random_state=1)


def normal_problem(means, sds):
    yield f"parameters: {{m: linspace(9.99, 10.01, {means}), s: linspace(1.99, 2.01, {sds})}}"
    yield "likelihood: {x: Normal(m, s)}"


def line_rows():
    xs = stats.uniform(-1, 2).rvs(50_000, random_state=2)
    return (f"x={x:.5f},y={2 * x + noise - 9:.5f}" for x, noise in zip(xs, normal(50_000), strict=True))


def logistic_rows():
    xs, noise = stats.norm.rvs(size=5000, random_state=3), stats.logistic.rvs(size=5000, random_state=4)
    return map("x={:.6f},y={:d}".format, xs.tolist(), (xs > noise).tolist())


def sales(count):
    randomly = random.Random(2)
    shops, prices = randomly.choices(["north", "south", "east side"], k=count), stats.uniform(0, 10).rvs(count, 3)
    return pd.DataFrame({"id": range(count), "shop": shops, "outcome": draws(count), "price": prices.round(2)})


def spins_by_test():
    randomly = random.Random(3)
    yield "test,spin"
    yield from (f"test_{randomly.randrange(300)},{randomly.choice(['heads', 'tails'])}" for _ in range(10**6))


TABLES = {
    "four-million.csv": lambda path: save_predictors(path, 4_000_000),
    "new-rows.csv": lambda path: save_predictors(path, 1_000_000),
    "old-rows.csv": lambda path: save_predictors(path, 500),
    "labelled-million.csv": lambda path: save_labelled(path, 10**6),
    "labelled-few.csv": lambda path: save_labelled(path, 300),
    "crimes-old.csv": lambda path: crimes()[0].to_csv(path, index=False),
    "crimes-new.csv": lambda path: crimes()[1].to_csv(path, index=False),
    "crimes-tenfold.csv": lambda path: pd.concat([crimes()[1]] * 10).to_csv(path, index=False),
    "crimes.yaml": learn_crimes,
    "twenty.csv": save_logistic,
    "groups.csv": save_groups,
    "schools.csv": lambda path: (
        pd.DataFrame(yaml.safe_load((PROBLEMS / "eight-schools.yaml").read_text())["observations"])
        .rename(columns={"estimate": "effect"})
        .to_csv(path, index=False)
    ),
    "million.csv": lambda path: sales(10**6).to_csv(path, index=False),
    "ten-million.csv": lambda path: sales(10**7).to_csv(path, index=False),
    "ten-million.csv.gz": lambda path: sales(10**7).to_csv(
        path, index=False, compression={"method": "gzip", "compresslevel": 3}
    ),
    "ten-million.jsonl": lambda path: sales(10**7).to_json(path, orient="records", lines=True),
    "ten-million.parquet": lambda path: sales(10**7).to_parquet(path),
    "sheet.xlsx": lambda path: sales(10**5).to_excel(path, index=False),
    "million-values.csv": lambda path: pd.DataFrame({"x": normal(10**6)}).to_csv(path, index=False),
}
FILES = {
    **{path.name: lambda path=path: [path.read_text()] for path in PROBLEMS.glob("*.yaml")},
    **{f"{name}.yaml": lambda name=name: grid_problem(name) for name in GRIDS},
    **{f"{name}.txt": lambda name=name: distinct_draws(name) for name in GRIDS},
    **{f"normal-{digits}.txt": lambda digits=digits: (f"{x:.{digits}g}" for x in normal(10**6)) for digits in (7, 17)},
    "million-cells.yaml": lambda: normal_problem(1000, 1000),
    "doubted.yaml": lambda: [
        "constants: {doubt: 1}",
        "parameters:",
        "  m: {values: linspace(9.99, 10.01, 200), prior: Normal(10, doubt / 1000)}",
        "  s: linspace(1.99, 2.01, 200)",
        "likelihood: {x: Normal(m, s)}",
    ],
    "ten-million-cells.yaml": lambda: normal_problem(4000, 2500),
    "ten-million-values.yaml": lambda: [
        "parameters: {N: {values: 1..1e7, prior: 1/N}}",
        "likelihood: DiscreteUniform(1, N)",
    ],
    "serials.txt": lambda: [30, 60_000, 900_000],
    "line.yaml": lambda: [
        "parameters: {level: linspace(0.9, 1.1, 41), slope: linspace(1.9, 2.1, 41), sd: linspace(1.9, 2.1, 21)}",
        "likelihood: {y: Normal(level + slope * x, sd)}",
    ],
    "line.txt": line_rows,
    "logistic.yaml": lambda: [
        "parameters: {a: linspace(-0.5, 0.5, 200), b: linspace(0.5, 1.5, 200)}",
        "likelihood: {y: Bernoulli(logistic(a + b * x))}",
    ],
    "logistic.txt": logistic_rows,
    "spins.txt": lambda: (cookie.replace("vanilla", "heads").replace("chocolate", "tails") for cookie in draws(20_000)),
    "million.txt": lambda: draws(10**6),
    "ten-million.txt": lambda: draws(10**7),
    "tests.csv": spins_by_test,
    "million.jsonl": lambda: (f'{{"id": {i}, "outcome": "{cookie}"}}' for i, cookie in enumerate(draws(10**6))),
    "steps.txt": lambda: draws(10**5),
    "wide.yaml": wide_table,
    "bioassay.yaml": lambda: [
        "parameters: {a: 'Uniform(-5, 7)', b: 'Uniform(0, 50)'}",
        "likelihood: {deaths: 'Binomial(5, logistic(a + b * dose))'}",
        "observations:",
        *(f"  - {{dose: {dose}, deaths: {deaths}}}" for dose, deaths in zip(DOSES, DEATHS, strict=True)),
    ],
    "stock.yaml": lambda: [
        "parameters: {rate: linspace(0.1, 30, 300)}",
        "likelihood: {demand: Poisson(rate)}",
        "decision: {options: 0..40, utility: '5 * min(option, demand) - 2 * option'}",
    ],
    "schools.yaml": lambda: [
        "parameters: {mu: Normal(0, 5), tau: HalfCauchy(5), theta: {prior: Normal(mu, tau), for: school}}",
        "likelihood: {effect: 'Normal(theta[school], error)'}",
    ],
    "twenty.yaml": lambda: [
        "parameters:",
        *(f"  {name}: Normal(0, 2.5)" for name in ["mu", *(f"b{at}" for at in range(1, 20))]),
        f"likelihood:\n  y: Bernoulli(logistic(mu * x0 + {' + '.join(f'b{at} * x{at}' for at in range(1, 20))}))",
    ],
    "logits.yaml": lambda: [
        "parameters: {mu: Normal(0, 2), tau: HalfNormal(1), t: {prior: Normal(mu, tau), for: g}}",
        "likelihood: {y: 'Binomial(n, logistic(t[g]))'}",
    ],
    "betas.yaml": lambda: [
        "parameters: {mu: Beta(1, 1), size: Gamma(2, 0.05), p: {prior: Beta(mu * size, (1 - mu) * size), for: g}}",
        "likelihood: {y: 'Binomial(n, p[g])'}",
    ],
    "ten-weights.yaml": lambda: [
        "parameters:",
        *(f"  b{at}: Normal(0, 10)" for at in range(11)),
        "  sigma: HalfNormal(10)",
        f"likelihood:\n  y: Normal(b0 + {' + '.join(f'b{at} * x{at}' for at in range(1, 11))}, sigma)",
    ],
}


def write(folder, commands):
    folder = Path(folder)
    for name, lines in FILES.items():
        if name in commands.split() and not (folder / name).exists():
            (folder / name).write_text("".join(f"{line}\n" for line in lines()))
    for name, save in TABLES.items():
        if name in commands.split() and not (folder / name).exists():
            save(folder / name)
    if "thousand" in commands.split():
        (folder / "thousand").mkdir(exist_ok=True)
        texts = [path.read_text() for path in sorted(PROBLEMS.glob("*.yaml"))]
        tables = [text for text in texts if "\nparameters:" not in text and "Max(" not in text]
        for number in range(1000):
            (folder / f"thousand/{number}.yaml").write_text(tables[number % len(tables)])
