import doctest
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy import stats

import bayescli
from tests.support import COOKIE, LINE, PROBLEMS, ROOT, bowls, csv_text, line_evidence, near

COIN = "parameters: {p: 'Beta(2, 2)'}\nlikelihood: {toss: {heads: p, tails: rest}}"
PAGES = "parameters: {rate: {prior: 'Beta(1, 1)', for: page}}\nlikelihood: {sold: 'Bernoulli(rate[page])'}"


def test_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testfile("docs/python.md", module_relative=False)
    assert (failed, tried) == (0, 6)


@given(st.lists(st.lists(st.sampled_from(["vanilla", "chocolate"]), max_size=4), max_size=4))
def test_observing_in_parts_leaves_each_earlier_belief_as_it_was(parts):
    beliefs = [bayescli.loads(COOKIE).observe([], exact=True)]
    for part in parts:
        beliefs.append(beliefs[-1].observe(part))
    for count, belief in enumerate(beliefs):
        seen = [one for part in parts[:count] for one in part]
        values, chances = belief.posterior()
        assert values.tolist() == ["Bowl 1", "Bowl 2"]
        assert list(map(str, chances)) == bowls(seen.count("vanilla"), seen.count("chocolate"))


def test_the_files_own_observations():
    problem = bayescli.load(PROBLEMS / "cookie.yaml")
    asked = [
        problem.observe(),
        problem.observe([]),
        problem.observe("chocolate"),
        problem.observe("chocolate", append=True),
    ]
    assert [one.ask("P(Bowl 1)") for one in asked] == near([3 / 5, 1 / 2, 1 / 3, 3 / 7])


def test_every_kind_of_data(tmp_path):
    x, y = np.array([0.5, 1, 2]), np.array([1.25, 0.5, 3])
    rows, problem = [{"x": one, "y": other} for one, other in zip(x, y, strict=True)], bayescli.loads(LINE)
    (path := tmp_path / "rows.csv").write_text(csv_text(x=x, y=y))
    kinds = (path, str(path), [path], {"x": x, "y": y}, pa.table({"X": x, "Y": y, "other": [[1]] * 3}), rows)
    for belief in [*(problem.observe(data=data) for data in kinds), problem.observe(rows), problem.observe(*rows)]:
        assert belief.ask("log_evidence") == line_evidence(np.column_stack([x, y]))


def test_a_missing_value_is_not_observed():
    with pytest.warns(bayescli.BayesWarning, match="1 "):
        belief = bayescli.loads(LINE).observe(data={"x": [1.0, 2.0], "y": [1.0, np.nan]})
    assert belief.ask("log_evidence") == line_evidence([[1, 1]])


def test_only_the_columns_that_are_used_are_converted():
    belief = bayescli.loads(PAGES).observe(data={"id": [1, "b"], "page": ["A", "A"], "sold": [1, 1]})
    assert belief.sample(4000, at={"page": "A"})["sold"].mean() == pytest.approx(3 / 4, abs=0.03)


def test_constants():
    belief = bayescli.load(PROBLEMS / "worn-pump.yaml", {"chance": Fraction(1, 2), "failure": 900.0}).observe(
        exact=True
    )
    assert (belief.ask("utility(run on)"), belief.ask("best_option")) == (-450, "repair")


def test_continuous_unknowns():
    first = bayescli.loads(COIN).observe("heads")
    belief = first.observe("heads*2", "tails")
    assert belief.ask("interval(p, 0.8)") == near(np.array(stats.beta(5, 3).interval(0.8)))
    assert belief.ask("loo") == near(3 * np.log(4 / 7) + np.log(2 / 7), 1e-6)
    assert first.ask("loo") == near(np.log(1 / 2), 1e-6)
    draws = belief.sample(4000, seed=1)
    assert stats.kstest(draws["p"], stats.beta(5, 3).cdf).pvalue > 0.001
    assert (draws["toss"] == "heads").mean() == pytest.approx(5 / 8, abs=0.03)
    assert (belief.sample(4000, seed=1)["p"] == draws["p"]).all()


def test_a_sampled_answer_has_its_error():
    mean = bayescli.loads(COIN).observe("heads*3", method="mcmc", seed=1).ask("mean(p)")
    assert 0 < mean.error < 0.01
    assert mean == pytest.approx(5 / 7, abs=4 * mean.error)


def test_a_mistake_harms_nothing():
    belief = bayescli.loads(PAGES).observe({"page": "A", "sold": True})
    for _ in range(2):
        with pytest.raises(bayescli.InputError, match="no rate"):
            belief.ask("mean(rate[Z])")
        with pytest.raises(bayescli.InputError):
            belief.observe({"page": "A", "sold": 1}, "nonsense")
        assert belief.ask("mean(rate[A])") == near(2 / 3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bayescli.load("missing.yaml"), "missing.yaml"),
        (lambda: bayescli.loads(COOKIE, {"n": 1}), "not a constant"),
        (lambda: bayescli.loads(COOKIE).observe("vanila"), 'did you mean "vanilla"'),
        (lambda: bayescli.loads(COOKIE).observe(data=3), "as a table"),
        (lambda: bayescli.loads(COOKIE).observe(pa.table({"outcome": ["vanilla"]})), "data="),
        (lambda: bayescli.loads(COOKIE).observe("vanilla").ask("P(Bowl 1 | vanilla)"), "already observed"),
        (lambda: bayescli.loads(COIN).observe().posterior("p"), "continuous"),
        (lambda: bayescli.loads(LINE).observe().posterior(), '"slope"'),
        (lambda: bayescli.loads(COIN).observe("heads", keep_rows=False).ask("waic"), "keep_rows"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(bayescli.InputError, match=words):
        call()


def test_a_notebook_gets_a_table():
    belief = bayescli.loads(COOKIE.replace("Bowl 2", "<b>|")).observe("vanilla")
    html = MarkdownIt("gfm-like", {"linkify": False}).render(belief._repr_markdown_())
    assert all(part in html for part in ("<table>", "&lt;b&gt;|</td>", ">0.6000<"))
    assert "0.6000" in repr(belief)


def test_importing_the_package_loads_nothing_more():
    script = "import bayescli, sys; assert 'numpy' not in sys.modules; bayescli.load; assert 'typer' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
