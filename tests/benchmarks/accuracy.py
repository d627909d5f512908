"""Held-out log loss of `bayes learn`, beside scikit-learn's naive Bayes. It runs in the benchmarks' environment."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from tests.benchmarks.inputs import crimes
from tests.benchmarks.jobs import CRIME_FEATURES, CRIMES, SHARED

TARGETS = {"mushroom": "class", "house-votes-84": "Class", "titanic": "survived", "penguins": "species"}
IDENTIFIERS = ["name"]  # no one would give these to scikit-learn; `bayes learn` has to tell for itself
SPLITS = 20


def bayes(folder, *arguments):
    command = [sys.executable, "-m", "bayescli", *arguments]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def save(folder, old, new):
    old.to_csv(folder / "old.csv", index=False)
    new.to_csv(folder / "new.csv", index=False)


def ours(folder, target, *options):
    bayes(folder, "learn", "old.csv", "--target", target, "-o", "model.yaml", *options)
    return float(
        json.loads(bayes(folder, "predict", "model.yaml", "new.csv", "--score", "--format", "json"))["log_loss"]
    )


def as_categories(old, new):
    """A blank is one more category, and 0 is for a value never seen in training."""
    known = {name: pd.Index(old[name].unique()) for name in old}
    return [np.transpose([known[name].get_indexer(rows[name]) + 1 for name in known]) for rows in (old, new)]


def as_numbers(old, new):
    """A blank gets the training mean."""
    old, new = (rows.apply(pd.to_numeric, errors="coerce") for rows in (old, new))
    return [rows.fillna(old.mean()).to_numpy() for rows in (old, new)]


def theirs(old, new, target, numeric):
    """The log loss of each model that the columns allow. It is not clipped, as ours is not."""
    classes, y = np.unique(old[target].to_numpy(str), return_inverse=True)
    truths, log_priors = classes.searchsorted(new[target].to_numpy(str)), np.log(np.bincount(y) / len(y))
    features = [name for name in old if name not in (target, *IDENTIFIERS)]
    labels = [name for name in features if name not in numeric]

    def joint(model, encode, names):
        fitted, held_out = encode(old[names], new[names])
        return model.fit(fitted, y).predict_joint_log_proba(held_out)

    logs = {"CategoricalNB": joint(CategoricalNB(), as_categories, features)}
    if numeric:
        logs["GaussianNB"] = joint(GaussianNB(), as_numbers, numeric)
        logs["their product"] = logs["GaussianNB"] + joint(CategoricalNB(), as_categories, labels) - log_priors
    return {name: -log_softmax(one, 1)[np.arange(len(new)), truths].mean() for name, one in logs.items()}


def line(name, own, others):
    """A figure for each split. The rival is the model with the best mean."""
    others = pd.DataFrame(others)
    rival = others[others.mean().idxmin()]
    wins = f"{(np.array(own) < rival).sum()} of {len(own)}"
    return f"| {name} | {np.mean(own):.4f} | {rival.name} | {rival.mean():.4f} | {wins} |"


def small_table(folder, path):
    rows, target = pd.read_csv(path, dtype=str, keep_default_na=False), TARGETS[path.stem]
    numeric = list(pd.read_csv(path).drop(columns=target).select_dtypes("number"))
    own, others = [], []
    for seed in range(SPLITS):
        old, new = train_test_split(rows, test_size=0.25, random_state=seed)
        save(folder, old, new)
        own.append(ours(folder, target))
        others.append(theirs(old, new, target, numeric))
    yield line(path.stem, own, others)


def san_francisco(folder, _):
    def seven(rows):
        dates = pd.to_datetime(rows["Dates"]).dt
        parts = {part: getattr(dates, part) for part in ("year", "month", "hour", "minute")}
        return rows[["Category", "DayOfWeek", "PdDistrict", "Address"]].assign(**parts)

    old, new = crimes()
    save(folder, old, new)
    others = [theirs(seven(old), seven(new), "Category", [])]
    for name, options in {"seven features": [], "--plain": ["--plain"], "with X and Y": ["--feature", "X,Y"]}.items():
        yield line(f"San Francisco, {name}", [ours(folder, "Category", *CRIME_FEATURES, *options)], others)


def main():
    print("| data | log loss | scikit-learn's best | log loss | splits won |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path, lines in {**{SHARED / f"{name}.csv": small_table for name in TARGETS}, CRIMES: san_francisco}.items():
            for text in lines(Path(folder), path) if path.exists() else [f"| skipped: there is no {path} | | | | |"]:
                print(text, flush=True)


if __name__ == "__main__":
    main()
