"""CategoricalNB on the San Francisco crimes: learns from one CSV, and writes probabilities for another's rows."""

import sys

import pandas as pd
from sklearn.naive_bayes import CategoricalNB

LABELS = ["DayOfWeek", "PdDistrict", "Address"]


def read(path, labels):
    rows = pd.read_csv(path, usecols=["Dates", *labels], dtype=dict.fromkeys(labels, "category"))
    dates = pd.to_datetime(rows.pop("Dates"), format="%Y-%m-%d %H:%M:%S").dt
    return rows.assign(
        **{part: getattr(dates, part).astype("category") for part in ("year", "month", "hour", "minute")}
    )


old, new = read(sys.argv[1], [*LABELS, "Category"]), read(sys.argv[2], LABELS)
classes = old.pop("Category").cat
known = {name: old[name].cat.categories for name in old}


def codes(rows):
    """0 is for a value never seen in training."""
    return pd.DataFrame({name: rows[name].cat.set_categories(known[name]).cat.codes + 1 for name in known})


model = CategoricalNB().fit(codes(old), classes.codes)
table = pd.DataFrame(model.predict_proba(codes(new)), columns=classes.categories)
table.to_csv(sys.stdout, index=False)
