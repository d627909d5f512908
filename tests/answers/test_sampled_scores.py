"""waic and loo from draws: against ArviZ on the same draws, and against sums over a fine grid."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import special

from tests.sampled import (
    COUNTS,
    FOUR,
    MCMC,
    POISSON,
    A,
    B,
    X,
    Y,
    agrees,
    four_runs,
    observations,
    poisson_grid,
    poisson_logs,
    sampled,
)

OUTLYING = np.append(Y[:-1], 60)


def exact_scores(y=Y):
    """Of each row."""
    grid, logs = poisson_grid(y), np.moveaxis(poisson_logs(A, B, y), -1, 0)
    waic = [np.log(grid.mean(np.exp(one))) - grid.cov(one, one) for one in logs]
    loo = [special.logsumexp(grid.logs) - special.logsumexp(grid.logs - one) for one in logs]
    return {"waic": np.array(waic), "loo": np.array(loo)}


def scored_draws(bayes, y):
    """The result; and SciPy's log likelihoods, [chain, draw, row], at the draws that it came from."""
    result = sampled(bayes, POISSON + observations(x=X, y=y), ["waic", "loo"])
    draws = bayes("sample", "problem.yaml", *MCMC, "-n", 4 * result["sampling"]["draws"]).numbers
    a, b = draws[np.lexsort((draws[:, 1], draws[:, 0])), 2:].T.reshape(2, 4, -1)
    return result, poisson_logs(a, b, y)


@pytest.mark.parametrize("y", [Y, OUTLYING], ids=["ordinary", "outlying"])
def test_scores_and_their_warnings_agree_with_arviz(bayes, y):
    result, logs = scored_draws(bayes, y)
    loo, shapes, _ = array_stats.loo(logs, chain_axis=0, draw_axis=1)
    variances = logs.var((0, 1))
    assert result["queries"]["waic"] == pytest.approx((np.log(np.exp(logs).mean((0, 1))) - variances).sum(), rel=1e-9)
    assert result["queries"]["loo"] == pytest.approx(loo.sum(), abs=0.005)  # mild weights are not smoothed
    warnings = "\n".join(result["warnings"])
    if y is Y:
        assert ("Pareto k" in warnings) == (shapes.max() > 0.7)
    else:
        assert (
            f"Pareto k is above 0.7 for {(shapes > 0.7).sum()} of 12 observations, and up to {shapes.max():.2f}"
            in warnings
        )
        assert f"variance is above 0.4 for {(variances > 0.4).sum()} of 12 observations" in warnings


@pytest.mark.parametrize("kind", ["waic", "loo"])
def test_a_score_is_within_its_error_of_the_exact_one(bayes, kind):
    assert agrees(four_runs(bayes, COUNTS, [kind]), kind, exact_scores()[kind].sum(), 0.08)


def test_compare_sets_a_sampled_model_beside_an_exact_one(bayes):
    one = "parameters: {rate: 'Gamma(4, 1)'}\nlikelihood: {y: Poisson(rate)}\n"  # the same model
    files = [bayes.write(text + observations(y=Y), name) for text, name in [(FOUR, "four.yaml"), (one, "one.yaml")]]
    result = bayes("compare", *files, "--format", "json").json
    rough, exact = result["models"]
    assert (rough["method"], exact["method"]) == ("MCMC", "closed form")
    assert [rough[name] for name in ("log_evidence", "bayes_factor", "probability")] == [None] * 3
    assert any("four.yaml: it has no evidence" in warning for warning in result["warnings"])
    for name in ("waic", "loo", "waic_se", "loo_se"):
        assert rough[name] == pytest.approx(exact[name], abs=0.25)


def test_compare_gives_the_standard_error_over_the_rows(bayes):
    files = [bayes.write(COUNTS, name) for name in ("one.yaml", "two.yaml")]
    model = bayes("compare", *files, *MCMC, "--format", "json").json["models"][0]
    for kind, each in exact_scores().items():
        assert model[kind] == pytest.approx(each.sum(), abs=0.25)
        assert model[f"{kind}_se"] == pytest.approx(np.sqrt(len(Y)) * each.std(ddof=1), rel=0.12)
