"""`samples` and `KDE`, through the command."""

import gzip
import json

import numpy as np
import pytest
from scipy import integrate, stats

import bayescli

PRICES = [21, 23.5, 24, 26, 27.5, 30, 31, 38, 41, 55]
SAMPLES = f"samples: {{prices: {PRICES}}}\n"
ORACLE = stats.gaussian_kde(PRICES)
SEEN = "likelihood: {guess: 'Normal(price, 6)'}\nobservations: [33]\n"


def posterior_mean(density, low=-60, high=140):
    x = np.linspace(low, high, 40_001)
    return integrate.simpson(x * density(x), x=x) / integrate.simpson(density(x), x=x)


def after_the_guess(x):
    return ORACLE(x) * stats.norm.pdf(33, x, 6)


def test_a_prior_on_a_grid(bayes):
    x = np.linspace(0, 80, 81)
    problem = SAMPLES + "parameters: {price: {values: 'linspace(0, 80, 81)', prior: KDE(prices)}}\n" + SEEN
    assert bayes.ask(problem, "mean(price)") == pytest.approx(np.average(x, weights=after_the_guess(x)), 1e-11)


@pytest.mark.parametrize(("prior", "ends"), [("KDE(prices)", ()), ("{prior: kde(prices), range: [25, 40]}", (25, 40))])
def test_a_continuous_prior(bayes, prior, ends):
    problem = SAMPLES + f"parameters: {{price: {prior}}}\n" + SEEN
    assert bayes.ask(problem, "mean(price)") == pytest.approx(posterior_mean(after_the_guess, *ends), 1e-8)


def test_a_size_biased_prior(bayes):
    problem = SAMPLES + "parameters: {z: {range: [0, inf], prior: 'z * pdf(KDE(prices), z)'}}\n"
    assert bayes.ask(problem, "mean(z)") == pytest.approx(posterior_mean(lambda z: z * ORACLE(z), 0), 1e-8)


SPIKES = np.append(np.arange(1, 61) ** 2 * 7.0, 50_000)


@pytest.mark.parametrize(
    "model",
    [
        "parameters: {x: 'KDE(s, 0.1)'}",
        "parameters: {x: {prior: 'KDE(s, 0.1)', range: [0, inf]}}",
        "parameters: {x: {prior: 'pdf(KDE(s, 0.1), x)', range: [0, inf]}}",
        "parameters: {x: Flat()}\nlikelihood: {y: 'pdf(KDE(s, 0.1), x - y)'}\nobservations: [0]",
        "parameters: {a: [1]}\nlikelihood: {x: 'KDE(s, 0.1)'}",
    ],
)
def test_no_narrow_peak_is_lost(bayes, model):
    found = bayes.answers(
        f"samples: {{s: {SPIKES.tolist()}}}\n{model}", ["mean(x)", "P(x > 500)", "mean(sqrt(abs(x)))"]
    )
    root = np.mean(np.sqrt(SPIKES) * (1 - (0.1 / SPIKES) ** 2 / 8))  # by Taylor's series
    assert found == pytest.approx([SPIKES.mean(), np.mean(SPIKES > 500), root], 1e-6)


def test_the_mode_and_the_hdi_of_a_prediction_see_narrow_peaks(bayes):
    problem = "samples: {s: [0, 333.3, 333.3, 1000]}\nparameters: {a: [1]}\nlikelihood: {x: 'KDE(s, 0.01)'}"
    mode, region = bayes.answers(problem, ["mode(x)", "hdi(x, 0.99)"])
    assert mode == pytest.approx(333.3, abs=1e-3)
    assert np.mean(region, axis=1) == pytest.approx([0, 333.3, 1000], abs=1e-4)


def test_a_likelihood_with_censoring_and_prediction(bayes):
    others = [10, 14, 15, 22, 29]
    problem = f"samples: {{a: {PRICES}, b: {others}}}\nhypotheses: [A, B]\nlikelihood: {{x: {{A: KDE(a), B: KDE(b)}}}}"
    oracles = [ORACLE, stats.gaussian_kde(others)]
    weights = np.array([one([25, 19]).prod() * one.integrate_box_1d(30, np.inf) for one in oracles])
    weights /= weights.sum()
    below = [one.integrate_box_1d(-np.inf, 20) for one in oracles]
    found = bayes.answers(problem, ["P(A)", "P(x < 20)", "mean(x)"], "25", "19", "> 30")
    assert found == pytest.approx([weights[0], weights @ below, weights @ [np.mean(PRICES), np.mean(others)]], 1e-10)


def test_an_unknown_bandwidth(bayes):
    problem = SAMPLES + "parameters: {h: [1, 2, 8]}\nlikelihood: {x: 'KDE(prices, h)'}\nobservations: [25, 34, 47]"
    weights = [stats.norm.pdf([[25], [34], [47]], PRICES, h).mean(1).prod() for h in (1, 2, 8)]
    assert bayes.ask(problem, "mean(h)") == pytest.approx(np.average([1, 2, 8], weights=weights), 1e-11)


def test_draws_follow_the_estimate(bayes):
    path = bayes.write(SAMPLES + "parameters: {price: KDE(prices)}\nlikelihood: {x: KDE(prices)}")
    rows = bayes("sample", path, "-n", 2000, "--seed", 1).out.splitlines()
    assert rows[0] == "price,x"
    for draws in np.loadtxt(rows[1:], delimiter=",").T:
        assert stats.kstest(draws, np.vectorize(lambda x: ORACLE.integrate_box_1d(-np.inf, x))).pvalue > 0.001


FILED = "samples: {prices: {file: %s}}\nparameters: {price: KDE(prices)}\n"
ROWS = "".join(f"tv,{price}\n" for price in PRICES)


@pytest.mark.parametrize(
    ("name", "content", "more"),
    [
        ("p.csv", f"item,Price\n{ROWS}", ", column: price"),
        ("p.csv", f"Prices of 2020\n\nitem,prices\n{ROWS}car,900\n", ", where: item == tv"),
        ("p.csv.gz", gzip.compress(f"item,prices\n{ROWS}".encode(), mtime=0), ""),
        ("p.jsonl", "".join(json.dumps({"item": "tv", "prices": price}) + "\n" for price in PRICES), ""),
        ("p.txt", "\n".join(map(str, PRICES)), ""),
        ("p.csv", "prices,n\n7,0\n" + "".join(f"{price},1\n" for price in PRICES), ", times: n"),
    ],
    ids=range(6),
)
def test_a_sample_in_a_file_beside_the_problem(bayes, name, content, more):
    bayes.write(content, f"shop/{name}")
    path = bayes.write(FILED % (name + more), "shop/problem.yaml")
    result = bayes("run", path, "--format", "json", "-q", "P(price > 35)")
    assert result.json["queries"]["P(price > 35)"] == pytest.approx(ORACLE.integrate_box_1d(35, np.inf))
    assert ("above the header" in result.err) if "where" in more else (result.err == "")


def test_missing_values_are_left_out_and_counted(bayes):
    bayes.write(f"item,prices\n{ROWS}tv,NA\ntv,\n", "p.csv")
    listed = f"samples: {{prices: [NA, null, {str(PRICES)[1:]}}}\nparameters: {{price: KDE(prices)}}"
    for problem in (FILED % "p.csv", listed):
        result = bayes.run(problem, "--format", "json", "-q", "mean(price)")
        assert result.json["queries"]["mean(price)"] == pytest.approx(np.mean(PRICES))
        assert 'in the sample "prices", 2 values blank or NA: left out' in result.err


def test_the_api_reads_a_sample_and_asks_about_it(bayes):
    bayes.write(f"item,prices\n{ROWS}", "p.csv")
    belief = bayescli.load(bayes.write(FILED % "p.csv")).observe()
    assert belief.ask("mean(pdf(KDE(prices), 30))") == pytest.approx(ORACLE(30)[0])


@pytest.mark.parametrize(
    ("sample", "prior", "said"),
    [
        ("[]", "KDE(s)", "has no values"),
        ("[NA]", "KDE(s)", "has no values"),
        ("[3]", "KDE(s)", "only one value"),
        ("[3, 3, 3]", "KDE(s)", "all the same"),
        ("[3, four]", "KDE(s)", '"four" is neither a number'),
        ("3", "KDE(s)", "expected the numbers"),
        ("{column: a}", "KDE(s)", "has no `file`"),
        ("{file: none.csv}", "KDE(s)", "there is no file"),
        ("{file: p.csv, column: text}", "KDE(s)", "p.csv:3"),
        ("{file: p.csv, column: censored}", "KDE(s)", "plain numbers"),
        ("{file: p.csv, column: txet}", "KDE(s)", '"txet"'),
        ("[1, 2]", "KDE(t)", '"t" is not a sample'),
        ("[1, 2]", "KDE(3)", "the name of a sample"),
        ("[1, 2]", "KDE(s, 0)", "above 0"),
        ("[1, 2]", "KDE(s, bandwidth=-1)", "above 0"),
        ("[1, 2]", "s", "KDE(s)"),
    ],
)
def test_mistakes_are_explained(bayes, sample, prior, said):
    bayes.write("text,censored\n1,2\nabc,>5\n", "p.csv")
    result = bayes.run(f"samples: {{s: {sample}}}\nparameters: {{x: {{values: 1..5, prior: '{prior}'}}}}")
    assert (result.status, said in result.err) == (2, True), result.err


def test_there_is_no_exact_answer(bayes):
    result = bayes.run(SAMPLES + "parameters: {x: {values: 1..5, prior: KDE(prices)}}", "--exact")
    assert (result.status, "leave out --exact" in result.err) == (2, True)


def test_a_state_notices_a_changed_sample_only_in_the_likelihood(bayes):
    def status(before, errors):
        problem = f"samples: {{before: {before}, errors: {errors}}}\n"
        problem += "parameters: {m: {values: 1..9, prior: KDE(before)}}\nlikelihood: {x: 'pdf(KDE(errors, 1), x - m)'}"
        return bayes.run(problem, "4", "--state", "state.json").status

    assert [status([1, 5], [-1, 0, 2]), status([2, 7], [2, -1, 0]), status([1, 5], [-1, 0, 3])] == [0, 0, 2]


def test_a_sweep_notices_a_changed_sample(bayes):
    problem = "constants: {c: 1}\nsamples: {s: [0, c]}\nparameters: {m: [0, 1]}\n"
    path = bayes.write(problem + "likelihood: {x: 'pdf(KDE(s, 1), x - m)'}\nobservations: [2]")
    rows = bayes("sweep", path, "c=1,3", "-q", "mean(m)", "--format", "csv").out.splitlines()
    weights = [stats.norm.pdf([[2], [1]], [0, c]).sum(1) for c in (1, 3)]
    assert [float(row.split(",")[rows[0].split(",").index("mean(m)")]) for row in rows[1:]] == pytest.approx(
        [one[1] / one.sum() for one in weights]
    )


def test_check_compare_and_sweep_read_a_samples_file(bayes):
    bayes.write(f"item,prices\n{ROWS}", "p.csv")
    problem = "constants: {most: 99}\n" + FILED % "p.csv, where: prices < most"
    path = bayes.write(problem + f"expect: {{mean(price): {np.mean(PRICES)}}}")
    assert "1 passed" in bayes("check", path).out
    rows = [row.split(",") for row in bayes("sweep", path, "most=25,99", "--format", "csv").out.splitlines()]
    means = [float(row[rows[0].index("mean(price)")]) for row in rows[1:]]
    assert means == pytest.approx([np.mean(PRICES[:3]), np.mean(PRICES)])
    paths = [bayes.write(problem + SEEN, name) for name in ("a.yaml", "b.yaml")]
    evidence = np.log(ORACLE.integrate_gaussian(33, 36))
    assert f"{evidence:.2f}" in bayes("compare", *paths).out
