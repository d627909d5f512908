"""bayes learn: what the classifier believes."""

import numpy as np
import pytest
import yaml
from scipy import special, stats
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from tests.support import csv_text, labelled, near, six_digits


def by_name(outcome, key):
    return {feature["name"]: feature[key] for feature in outcome.json["features"]}


def halves(columns, count):
    return (csv_text(**{name: one[part] for name, one in columns.items()}) for part in (np.s_[:count], np.s_[count:]))


@pytest.mark.parametrize(("categorical", "numeric"), [(3, 0), (0, 3), (2, 2)])
def test_plain_is_scikit_learns_naive_bayes(bayes, categorical, numeric):
    random = np.random.default_rng(1)
    y = random.choice(3, 400, p=[0.6, 0.3, 0.1])
    codes = np.array([random.binomial(2 + at, 0.2 + 0.25 * y) for at in range(3)]).T[:, :categorical]
    values = np.array([random.normal(y * at, 1 + y) * 100**at for at in range(3)]).T[:, :numeric]
    columns = {f"c{at}": [f"v{code}" for code in one] if at else one for at, one in enumerate(codes.T)}
    old, new = halves(columns | {f"x{at}": one for at, one in enumerate(values.T)} | {"label": y}, 300)
    assert set(by_name(bayes.learn(old, "--plain"), "weight").values()) == {1}
    logs = priors = np.log(np.bincount(y[:300]) / 300)
    for model, x in ((CategoricalNB(), codes), (GaussianNB(var_smoothing=0), values)):
        if x.size:
            logs = logs + model.fit(x[:300], y[:300]).predict_joint_log_proba(x[300:]) - priors
    assert bayes.predict(new).table[0] == ["0", "1", "2"]
    assert bayes.predict(new).numbers == six_digits(special.softmax(logs, 1))


def test_missing_and_unseen_values_are_not_observed(bayes):
    bayes.learn("label,x,z\na,p,u\na,p,\na,NA,v\na,q,u\nb,q,v\nb,?,v\n,p,u\n", "--plain")
    outcome = bayes.predict("x,z\np,u\n,u\nnew,u\nP,NA\nnew,\n")
    odds = 2 * np.array([9 / 5 * 12 / 5, 12 / 5, 12 / 5, 9 / 5, 1])  # p: 3/5 to 1/3; u: 3/5 to 1/4
    assert outcome.numbers[:, 0] == six_digits(odds / (1 + odds))
    assert "3 values blank" in outcome.err
    assert "2 values never seen" in outcome.err
    outcome = bayes.predict("z\nu\n")
    assert outcome.numbers[0, 0] == six_digits(24 / 29)
    assert '"x"' in outcome.err
    assert bayes.predict("other,more\n1,2\n").refuses('"x"')


@pytest.mark.parametrize("copies", [1, 2, 4])
def test_copies_of_a_feature_share_its_weight(bayes, copies):
    random = np.random.default_rng(2)
    y = random.integers(0, 2, 2000)
    x, other = random.normal(1.5 * y), random.binomial(1, 0.2 + 0.6 * y)
    weights = by_name(bayes.learn(csv_text(label=y, other=other, **{f"x{at}": x for at in range(copies)})), "weight")
    assert weights.pop("other") > 0.9
    assert list(weights.values()) == pytest.approx([1 / copies] * copies, rel=0.1)


def correlated(random, y):
    shared = random.normal(y)
    return {f"x{at}": (shared + random.normal(0, 0.3, len(y))).round(3) for at in range(6)}


def sparse(random, y):
    noise = {f"n{at}": [f"v{code}" for code in random.integers(0, 250, len(y))] for at in range(5)}
    return noise | {"signal": random.binomial(1, 0.3 + 0.4 * y)}


@pytest.mark.parametrize("features", [correlated, sparse])
def test_tuning_beats_plain_on_new_rows(bayes, features):
    random = np.random.default_rng(3)
    y = random.binomial(1, 0.3, 3000)
    old, new = halves({"label": y, **features(random, y)}, 1000)
    bayes.learn(old, "--plain")
    plain = bayes.predict(new, "--score", "--format", "json").json
    expected = bayes.learn(old).json["log_loss"]
    tuned = bayes.predict(new, "--score", "--format", "json").json
    assert tuned["log_loss"] == near(log_loss(y[1000:], bayes.predict(new).numbers[:, 1]), 1e-5)
    assert tuned["log_loss"] < min(plain["log_loss"] - 0.1, tuned["prior_log_loss"] - 0.04)
    assert tuned["calibration_error"] < min(0.04, plain["calibration_error"] / 2)
    assert expected == pytest.approx(tuned["log_loss"], abs=0.04)


SHAPES = {
    "density": lambda random, y: random.normal(y, 1 + y),
    "bins": lambda random, y: y + 2 * random.integers(0, 3, len(y)) + random.uniform(0, 1.2, len(y)),
    "categories": lambda random, y: 2 * random.integers(0, 40, len(y)) + random.binomial(1, 0.1 + 0.8 * y),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_the_data_decides_how_numbers_are_taken_unless_told(bayes, kind):
    random = np.random.default_rng(4)
    y = random.integers(0, 2, 800)
    rows = csv_text(label=y, x=SHAPES[kind](random, y))
    assert by_name(bayes.learn(rows), "kind") == {"x": kind}
    for other in SHAPES:
        assert by_name(bayes.learn(rows, "--kind", f"x={other}"), "kind") == {"x": other}


def test_the_file_holds_the_counts_of_the_rows(bayes):
    columns = labelled(150)
    bayes.learn(csv_text(**columns), "--feature", "colour,wave", "--kind", "wave=bins")
    problem = yaml.safe_load((bayes.folder / "model.yaml").read_text())
    colour, wave = (problem["likelihood"][name] for name in ("colour", "wave"))
    for name in ("ant", "bee", "cat"):
        own = columns["label"] == name
        assert problem["hypotheses"][name] == own.sum()
        assert colour["counts"][name] == {one: sum(columns["colour"][own] == one) for one in ("red", "green", "blue")}
        edges = [-np.inf, *wave["bins"], np.inf]
        assert wave["counts"][name] == np.histogram(columns["wave"][own], edges)[0].tolist()


def test_features_are_ranked_by_their_bits_and_a_leak_is_called_out(bayes):
    random = np.random.default_rng(5)
    y = np.arange(4000) % 2
    flips = {"noise": 0.5, "leak": 0, "weak": 0.3, "strong": 0.05}
    columns = {name: y ^ random.binomial(1, chance, len(y)) for name, chance in flips.items()}
    outcome = bayes.learn(csv_text(label=y, **columns))
    bits = by_name(outcome, "bits")
    assert list(bits) == ["leak", "strong", "weak", "noise"]
    rates = {name: np.mean(one == y) for name, one in columns.items()}
    assert bits == pytest.approx({name: 1 - stats.entropy([p, 1 - p], base=2) for name, p in rates.items()}, abs=0.003)
    assert outcome.err.count("gives the label away") == 1
    assert '--exclude "leak"' in outcome.err
    assert bayes.learn(csv_text(label=y, **columns), "--exclude", "leak").err == ""


def test_a_large_table_is_tuned_on_some_rows_and_counted_whole(bayes, monkeypatch):
    random = np.random.default_rng(6)
    y = random.binomial(1, 0.05, 12_000)
    x = random.binomial(1, 0.1 + 0.7 * y)
    monkeypatch.setattr("bayescli.engines.learning.sample._MOST_ROWS", 2000)
    summary = bayes.learn(csv_text(label=y, x=x, copy=x)).json
    assert summary["classes"] == {"0": sum(y == 0), "1": sum(y)}
    rates = np.array([y[x == value].mean() for value in (0, 1)])
    assert summary["log_loss"] == pytest.approx(log_loss(y, rates[x]), rel=0.1)
    assert bayes.predict("x,copy\n0,0\n1,1\n").numbers[:, 1] == pytest.approx(rates, rel=0.2)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e12), (1e-7, -5)])
def test_units_change_no_density(bayes, scale, offset):
    random = np.random.default_rng(7)
    y = np.arange(200) % 2
    x = random.normal(y, 1 + y)
    rows = csv_text(label=y, x=offset + scale * x)
    bayes.learn(rows, "--plain")
    expected = GaussianNB(var_smoothing=0).fit(x[:, None], y).predict_proba(x[:, None])
    assert bayes.predict(rows).numbers == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("arguments", [[], ["--plain"], ["--kind", "x=density"], ["--kind", "x=bins"]])
def test_classes_with_one_row_one_value_or_none(bayes, arguments):
    values = np.random.default_rng(8).normal(50, 5, 40).round(2).tolist()
    rows = csv_text(label=["many"] * 40 + ["flat"] * 9 + ["lone", "never"], x=[*values, *[3] * 9, 20, ""])
    assert bayes.learn(rows, *arguments).status == 0
    outcome = bayes.predict("x\n3\n50\n", "--top", 1)
    assert [row[0] for row in outcome.table[1:]] == ["flat", "many"]


def new_rows_loss(bayes, columns, count):
    """As the summary expects it, and as scikit-learn scores the rows after the first `count`."""
    old, new = halves(columns, count)
    expected = bayes.learn(old).json["log_loss"]
    return expected, log_loss(columns["label"][count:], bayes.predict(new).numbers[:, 1])


NOISES = {
    "numbers": lambda random, size: random.normal(size=size).round(3),
    "labels": lambda random, size: random.choice(list("pqr"), size),
    "rare labels": lambda random, size: random.choice([f"v{at}" for at in range(60)], size),
}


@pytest.mark.parametrize("noise", NOISES)
def test_many_columns_of_noise_leave_the_priors(bayes, noise):
    random = np.random.default_rng(9)
    columns = {f"x{at}": NOISES[noise](random, 1100) for at in range(40)}
    losses = new_rows_loss(bayes, columns | {"label": np.arange(1100) % 2}, 100)
    assert losses == pytest.approx([np.log(2)] * 2, abs=0.05)


def test_a_signal_among_noise_is_kept_and_not_overrated(bayes):
    random = np.random.default_rng(10)
    y = np.arange(2300) % 2
    columns = {f"x{at}": random.normal(y * (at < 3)).round(3) for at in range(40)}
    best = log_loss(y, special.expit(sum(columns[f"x{at}"] - 0.5 for at in range(3))))
    expected, found = new_rows_loss(bayes, columns | {"label": y}, 300)
    assert best < expected == pytest.approx(found, abs=0.06)
    assert found < best + 0.1


def test_one_wild_value_does_not_undo_a_small_table(bayes):
    y = np.arange(1100) % 2
    x = np.random.default_rng(11).normal(3 * y)
    x[0] = 99_999
    assert new_rows_loss(bayes, {"label": y, "x": x}, 100)[1] < 0.3  # at best 0.17, and 0.69 with no evidence


def test_a_new_value_between_round_measurements_is_evidence(bayes):
    y = np.arange(2000) % 2
    x = np.random.default_rng(12).normal(100 + 30 * y, 10).round(-1)
    bayes.learn(csv_text(label=y, x=x))
    outcome = bayes.predict("x\n95\n135\n200\n", "--top", 1)
    assert [(name, float(chance) > 0.9) for name, chance in outcome.table[1:]] == [("0", True), *[("1", True)] * 2]


@pytest.mark.parametrize(("step", "kind"), [(1, "categories"), (10, "bins")])
def test_a_near_tie_goes_to_categories_only_with_no_room_between_them(bayes, step, kind):
    x = np.arange(400) % 4
    y = np.random.default_rng(13).binomial(1, 0.1 + 0.25 * x)
    assert by_name(bayes.learn(csv_text(label=y, x=step * x)), "kind") == {"x": kind}


def test_blanks_that_tell_the_class_earn_a_warning(bayes):
    rows = np.arange(400)
    y = rows % 2
    columns = {"refund": np.where(y, "yes", ""), "paid": np.where(y, rows % 7, ""), "other": np.where(rows % 3, y, "")}
    warnings = [one for one in bayes.learn(csv_text(label=y, **columns)).json["warnings"] if "is blank" in one]
    assert [one.split('"')[1] for one in warnings] == ["refund", "paid"]
    assert all("`none`" in one for one in warnings)


@pytest.mark.parametrize("kind", ["bins", "categories"])
@pytest.mark.parametrize("value", [">3", "<=2", "1..3"])
def test_a_table_of_counts_refuses_a_range(bayes, kind, value):
    bayes.learn(csv_text(label=np.arange(40) % 2, x=np.arange(40) % 6), "--kind", f"x={kind}")
    assert bayes("run", "model.yaml", f"x={value}").refuses("is a range", "one value")
    assert bayes.predict(f"x\n1\n{value}\n").refuses("new.csv:3", "is a range")


def test_a_query_may_name_the_target(bayes):
    bayes.learn("label,x\n1,p\n1,p\n1,q\n0,q\n", "--plain")
    with (bayes.folder / "model.yaml").open("a") as file:
        file.write("expect: [{P(label == 1): 3/4}, {P(0 == label): 1/4}, {mean(label): 3/4}]\n")
    assert bayes("check", "model.yaml").status == 0
    assert "0.8438" in bayes("run", "model.yaml", "x=p", "--query", "P(label != 0)").out  # 3 * 3/5 to 1/3
