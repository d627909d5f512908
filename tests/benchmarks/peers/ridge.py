"""Bayesian regression of y on the other columns of a CSV; with a second CSV, predictions for its rows."""

import sys

import pandas as pd
from sklearn.linear_model import BayesianRidge

rows = pd.read_csv(sys.argv[1])
predictors = rows.drop(columns="y")
model = BayesianRidge().fit(predictors, rows["y"])
if sys.argv[2:]:
    mean, sd = model.predict(pd.read_csv(sys.argv[2])[predictors.columns], return_std=True)
    table = pd.DataFrame({"mean": mean, "sd": sd, "low": mean - 1.644854 * sd, "high": mean + 1.644854 * sd})
    table.to_csv(sys.stdout, index=False)
else:
    print("mean(b10)", model.coef_[-1])
