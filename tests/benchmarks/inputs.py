"""The benchmarks' inputs, each written when a command first names it."""

import random
from pathlib import Path

PROBLEMS = Path(__file__).parents[2] / "problems"


def draws(count):
    """In the ratio that keeps both bowls in doubt, so that the two sides' answers can be compared."""
    vanilla = round(count * 0.630929754)
    cookies = ["vanilla"] * vanilla + ["chocolate"] * (count - vanilla)
    random.Random(1).shuffle(cookies)
    return cookies


def wide_table(count=100_000):
    yield "hypotheses:"
    yield from (f"  h{i}: {1 + i % 3}" for i in range(count))
    yield "likelihood:"
    yield from (f"  h{i}: {{vanilla: {i}, chocolate: {count - i}}}" for i in range(count))
    yield "observations: {vanilla: 30, chocolate: 10}"


FILES = {
    "cookie.yaml": lambda: [(PROBLEMS / "cookie.yaml").read_text()],
    "million.txt": lambda: draws(10**6),
    "million.jsonl": lambda: (f'{{"id": {i}, "outcome": "{cookie}"}}' for i, cookie in enumerate(draws(10**6))),
    "steps.txt": lambda: draws(10**5),
    "wide.yaml": wide_table,
}


def write(folder, commands):
    folder = Path(folder)
    for name, lines in FILES.items():
        if name in commands.split() and not (folder / name).exists():
            (folder / name).write_text("".join(f"{line}\n" for line in lines()))
    if "thousand" in commands.split():
        (folder / "thousand").mkdir(exist_ok=True)
        texts = [path.read_text() for path in sorted(PROBLEMS.glob("*.yaml"))]
        tables = [text for text in texts if "\nparameters:" not in text]
        for number in range(1000):
            (folder / f"thousand/{number}.yaml").write_text(tables[number % len(tables)])
