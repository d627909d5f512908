"""GaussianNB: learns the column `label` of one CSV from its others, and writes probabilities for another's rows."""

import sys

import pandas as pd
from sklearn.naive_bayes import GaussianNB

old = pd.read_csv(sys.argv[1], dtype={"label": "category"})
classes = old.pop("label").cat
model = GaussianNB().fit(old, classes.codes)
table = pd.DataFrame(model.predict_proba(pd.read_csv(sys.argv[2], usecols=old.columns)), columns=classes.categories)
table.to_csv(sys.stdout, index=False)
