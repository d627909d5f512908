"""What is drawn is read from the panels on their way to the file, and the texts from the SVG."""

import importlib.util
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.path import Path
from scipy import special, stats

from bayescli.answers.pictures import trail
from bayescli.answers.pictures.thinned import Thinned
from bayescli.answers.swept import Swept, Varied
from bayescli.answers.values import objects
from bayescli.cli.plot import plot_sweep
from bayescli.model.queries import Query
from bayescli.model.weights import Logs
from bayescli.render.pictures import panels as drawing
from tests.support import COMMAND, COOKIE, LINE, PROBLEMS, bowls, csv_text, environment, near

BETA = "parameters: {p: Beta(2, 3)}\nlikelihood:\n  toss: {heads: p, tails: rest}\n"
REGRESSION = "parameters: {a: Flat(), b: Flat()}\nlikelihood:\n  y: Normal(a + b * x, 2)\n"
X, Y = np.array([1.0, 2, 4, 5, 8]), np.array([2.0, 5, 7, 12, 15])
PLOT = ("--plot", "out.svg")


@pytest.fixture
def drawn(monkeypatch):
    """The panels of the latest picture, by title."""
    panels, figure_of = {}, drawing.figure_of

    def noting(picture):
        panels.clear()
        panels.update((panel.title, panel) for panel in picture.panels)
        return figure_of(picture)

    monkeypatch.setattr(drawing, "figure_of", noting)
    return panels


def texts(name="out.svg"):
    return [one.text for one in ElementTree.parse(name).iter("{http://www.w3.org/2000/svg}text")]


def quietly(outcome):
    assert (outcome.status, outcome.err) == (0, "")


def line_fit(x):
    """The mean and the sd of REGRESSION's next value, and its weights' mean and covariance."""
    design, new = np.vander(X, 2, True), np.vander(x, 2, True)
    covariance = 4 * np.linalg.inv(design.T @ design)
    weights = covariance @ design.T @ Y / 4
    return new @ weights, np.sqrt(4 + ((new @ covariance) * new).sum(1)), weights, covariance


@pytest.mark.parametrize("options", [(), ("--exact",), ("--format", "csv"), ("--format", "json", "--every", 2)])
def test_a_table_has_bars_and_steps_and_the_same_output(bayes, drawn, options):
    arguments = ("vanilla", "vanilla", "chocolate", *options)
    assert bayes.run(COOKIE, *arguments, *PLOT) == bayes.run(COOKIE, *arguments)
    series = drawn["Prior and posterior"].series
    assert [*series["prior"].plain(), *series["posterior"].plain()] == near([1 / 2, 1 / 2, 9 / 17, 8 / 17])
    assert drawn["Belief over the steps"].lines[0].y == near([1 / 2, 3 / 5, 9 / 13, 9 / 17])
    assert {"Bowl 1", "0.5294", "3 observations; method: enumeration."} <= set(texts())


def test_a_tally_has_no_steps(bayes, drawn):
    quietly(bayes.run(COOKIE, "vanilla*30", "chocolate*20", *PLOT))
    assert list(drawn) == ["Prior and posterior"]


def test_of_many_hypotheses_the_leaders_are_drawn(bayes, drawn):
    priors = ", ".join(f"h{at}: {at}" for at in range(1, 101))
    quietly(bayes.run(f"hypotheses: {{{priors}}}\nobservations: [{{likelihood: 1}}]", *PLOT))
    assert drawn["Prior and posterior"].names == [f"h{at}" for at in range(100, 90, -1)]
    assert f"The other 90 have {4095 / 5050:.4f} in all." in texts()


@pytest.mark.parametrize("method", ["closed-form", "quadrature", "mcmc"])
def test_densities(bayes, drawn, method):
    assert bayes.run(BETA, "heads*7", "tails*2", "--method", method, *PLOT).status == 0
    prior, posterior = drawn["Prior and posterior of p"].lines
    assert prior.y == near(stats.beta.pdf(prior.x, 2, 3))
    assert posterior.y == pytest.approx(stats.beta.pdf(posterior.x, 9, 5), abs=0.45 if method == "mcmc" else 1e-4)


def test_a_grid_that_is_not_in_order(bayes, drawn):
    values = [*range(20, 10, -1), *range(1, 11)]
    assert bayes.run(f"parameters: {{N: {values}}}\nlikelihood: {{k: 'DiscreteUniform(1, N)'}}", 5, *PLOT).status == 0
    line, weights = drawn["Prior and posterior of N"].lines[1], np.r_[[0] * 4, 1 / np.arange(5, 21)]
    assert (list(line.x), line.y) == (list(range(1, 21)), near(weights / weights.sum()))


@pytest.mark.parametrize("source", ["stdin", "data", "state"])
def test_a_regression(bayes, drawn, source):
    rows = csv_text(x=X, y=Y)
    data = ("--data", bayes.write(rows, "rows.csv"))
    if source == "state":
        bayes.run(LINE.replace("[1, 2]", "[2]"), *data, "--state", "state")
        assert bayes("run", "problem.yaml", "--state", "state", *PLOT).status == 0
        line, dots = drawn["y against x"].lines
        chances = special.softmax([stats.norm.logpdf(Y, slope * X, 2).sum() for slope in range(3)])
        assert line.y == near(chances @ np.arange(3) * line.x, 1e-5)
    else:
        result = bayes.run(REGRESSION, *data * (source == "data"), "--format", "json", *PLOT, stdin=rows)
        assert result.status == 0
        line, dots = drawn["y against x"].lines
        mean, sd, *_ = line_fit(line.x)
        assert (line.y, line.band) == (near(mean), near(np.array(stats.norm.interval(0.9, mean, sd))))
        assert "improper prior (not to scale)" in texts()
    assert (list(dots.x), list(dots.y)) == (list(X), list(Y))


def test_the_band_of_an_event_is_of_its_probability(bayes, drawn):
    problem = "parameters: {p: Beta(1, 1)}\nlikelihood:\n  won: Bernoulli(p * (x > 0))\n"
    assert bayes.run(problem, *PLOT, stdin="x,won\n1,1\n2,0\n3,1\n4,1\n").status == 0
    line, dots = drawn["won against x"].lines
    assert (line.y[0], list(dots.y)) == (near(2 / 3, 1e-3), [1, 0, 1, 1])
    assert line.band[:, 0] == pytest.approx(stats.beta.interval(0.9, 4, 2), abs=0.03)


def test_a_covariate_that_must_be_whole(bayes, drawn):
    problem = "parameters: {p: Beta(1, 1)}\nlikelihood:\n  k: Binomial(n, p)\n"
    assert bayes.run(problem, *PLOT, stdin="n,k\n2,1\n5,1\n11,4\n").status == 0
    assert drawn["k against n"].lines[0].y == near(np.arange(2, 12) * 7 / 20, 1e-3)


@pytest.mark.parametrize("priors", ["a: Flat(), b: Flat()", "a: 'linspace(-10, 10, 201)', b: 'linspace(0, 4, 201)'"])
def test_the_joint_regions_hold_what_they_say(bayes, drawn, priors):
    assert bayes.run(REGRESSION.replace("a: Flat(), b: Flat()", priors), *PLOT, stdin=csv_text(x=X, y=Y)).status == 0
    panel, (*_, mean, covariance) = drawn["Joint posterior"], line_fit(X)
    draws = stats.multivariate_normal(mean, covariance).rvs(20_000, 0)
    levels = [height for _, height in panel.regions]
    paths = drawing.Figure().add_subplot().contour(panel.x, panel.y, panel.heights, levels).get_paths()
    held = [Path(path.vertices).contains_points(draws).mean() for path in paths]
    assert held == pytest.approx([0.95, 0.8, 0.5], abs=0.015)


@pytest.mark.parametrize("method", ["quadrature", "mcmc"])
def test_smoothing_stays_where_the_mass_is(bayes, drawn, method):
    problem = "parameters: {mu: 'Normal(0, 100)', sigma: HalfCauchy(10)}\nlikelihood: {x: 'Normal(mu, sigma)'}"
    assert bayes.run(problem, 9, 10, 11, 12, "--method", method, *PLOT).status == 0
    mu, sigma = np.meshgrid(np.linspace(-40, 60, 1001), np.linspace(0.02, 40, 2000))
    logs = stats.norm.logpdf(mu, 0, 100) + stats.halfcauchy.logpdf(sigma, 0, 10)
    masses = special.softmax(logs + sum(stats.norm.logpdf(x, mu, sigma) for x in (9, 10, 11, 12))).ravel()
    order, panel = np.argsort(-masses), drawn["Joint posterior"]
    for share, height in panel.regions:
        edge = sigma.ravel()[order[: masses[order].cumsum().searchsorted(share)]].min()
        assert panel.y[panel.heights >= height].min() == pytest.approx(edge, abs=0.1)
    line = drawn["Prior and posterior of sigma"].lines[1]
    assert line.y[line.x < 0.35].max() < 0.005


@pytest.mark.parametrize("is_file", [False, True])
def test_a_long_stream_is_thinned_and_says_so(bayes, drawn, small_blocks, is_file):
    heads = np.random.default_rng(0).random(3000) < 0.3
    rows = csv_text(toss=np.where(heads, "heads", "tails"))
    data = ("--data", bayes.write(rows, "rows.csv")) * is_file
    assert bayes.run(BETA, *data, "--format", "json", *PLOT, stdin=rows).status == 0
    panel = drawn["Belief in p over the steps"]
    (line,) = panel.lines
    wins = np.r_[0, heads.cumsum()][line.x.astype(int)]
    assert line.y == near(stats.beta.median(2 + wins, 3 + line.x - wins), 1e-6)
    assert (line.x[-1], len(line.x) < 200) == (3000, True)
    assert f"At {len(line.x) - 1} of 3,000 steps." in panel.note


def test_steps_stop_where_they_would_fill_the_memory(bayes, drawn, monkeypatch):
    monkeypatch.setattr(trail, "_MOST_HELD", 20)
    assert bayes.run(LINE, "--format", "json", *PLOT, stdin=csv_text(x=range(2500), y=range(2500))).status == 0
    assert "The first 10 observations." in drawn["Belief in slope over the steps"].note
    assert "2,000 dots for 2,500 observations." in drawn["y against x"].note


def test_a_sample_does_not_depend_on_the_cuts():
    samples = []
    for size in (10_000, 625):
        samples.append(thinned := Thinned())
        for start in range(0, 10_000, size):
            thinned.add(size, lambda rows, start=start: [start + rows])
    assert list(samples[0].columns[0]) == list(samples[1].columns[0]) == list(samples[1].numbers)
    assert (len(samples[0].numbers), np.diff(samples[0].numbers).max() < 15) == (2000, True)


@pytest.mark.parametrize("count", [5, 60])
@pytest.mark.parametrize("is_by", [False, True])
def test_groups_are_intervals(bayes, drawn, count, is_by):
    prior, rate = ("Beta(1, 1)", "p") if is_by else ("{prior: 'Beta(1, 1)', for: g}", "p[g]")
    problem = f"parameters:\n  p: {prior}\nlikelihood:\n  k: Binomial(60, {rate})\n"
    rows, by = csv_text(g=range(count), k=range(count)), ("--by", "g") * is_by
    assert bayes.run(problem, *by, *PLOT, stdin=rows) == bayes.run(problem, *by, stdin=rows)
    wins = np.arange(count)
    panel = drawn["p by g" if is_by else "Posterior of p"]
    assert panel.values == near(stats.beta.ppf([[0.5], [0.05], [0.95]], 1 + wins, 61 - wins), 1e-6)


def test_hypotheses_by_group(bayes, drawn):
    quietly(bayes.run(COOKIE, "--by", "g", "--exact", *PLOT, stdin="g,outcome\na,vanilla\nb,chocolate\n"))
    assert drawn["P(Bowl 1) by g"].values[0] == near([3 / 5, 1 / 3])


@pytest.mark.parametrize("options", ["", "--format csv", "--format json", "--expect evidence>=0 --exact"])
def test_groups_with_a_query(bayes, drawn, options):
    arguments, rows = (COOKIE, "--by", "g", "-q", "P(Bowl 2)", *options.split()), "g,outcome\na,vanilla\nb,chocolate\n"
    assert bayes.run(*arguments, *PLOT, stdin=rows) == bayes.run(*arguments, stdin=rows)
    assert drawn["P(Bowl 1) by g"].values[0] == near([3 / 5, 1 / 3])


def test_a_tree_marks_the_observed_path(bayes):
    quietly(bayes("tree", bayes.write(COOKIE), "vanilla", "chocolate", "--depth", 2, "--exact", *PLOT))
    assert {" · ".join(bowls(*counts)) for counts in [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]} < set(texts())
    svg = ElementTree.parse("out.svg").iter("{http://www.w3.org/2000/svg}text")
    assert [one.text for one in svg if "700" in one.get("style")] == ["vanilla  (5/8)", "chocolate  (7/20)"]


@pytest.mark.parametrize("options", [(), ("--after",)])
def test_a_tree_too_large_to_read_is_refused(bayes, options):
    result = bayes("tree", bayes.write(COOKIE), "--depth", 30, *options, *PLOT)
    assert result.refuses("too large to read", "--depth 6")
    assert not result.out


def test_impossible_branches_take_no_room_in_a_tree(bayes):
    urn = "hypotheses: [a]\nlikelihood:\n  ball: {a: {red: 1, blue: 9}}\nwithout_replacement: [ball]\n"
    quietly(bayes("tree", bayes.write(urn), "--depth", 8, *PLOT))
    assert "impossible" in texts()


def test_compare(bayes, drawn):
    model = "parameters: {{p: [{}]}}\nlikelihood: {{x: Bernoulli(p)}}\nobservations: [1, 1, 0]\n"
    files = [bayes.write(model.format(p), f"models/{p}.yaml") for p in (0.5, 0.75)]
    assert bayes("compare", *files, *PLOT) == bayes("compare", *files)
    assert drawn["Probability, from equal priors"].series[""].plain() == near([8 / 17, 9 / 17])
    logs = np.log([0.75, 0.75, 0.25])
    assert drawn["waic"].names == ["0.5.yaml", "0.75.yaml"]
    assert drawn["loo"].values[:, 1] == near(logs.sum() + np.sqrt(3 * logs.var(ddof=1)) * np.array([0, -1, 1]))


def test_predict_draws_the_band_over_the_rows(bayes, drawn):
    arguments = ("x\n9\nNA\n0\n3\n", "--data", bayes.write(csv_text(x=X, y=Y), "old.csv"), "--level", "50%")
    assert bayes.predict(*arguments, *PLOT, problem=REGRESSION) == bayes.predict(*arguments, problem=REGRESSION)
    (line,), (mean, sd, *_) = drawn["y against x"].lines, line_fit(np.array([0, 3, 9]))
    assert (list(line.x), line.band) == ([0, 3, 9], near(np.array(stats.norm.interval(0.5, mean, sd))))
    assert "Predictive mean and 50% interval." in texts()


def test_predict_with_several_covariates(bayes, drawn):
    problem = "parameters: {a: [2]}\nlikelihood:\n  y: Normal(a * u + v, 1)\n"
    assert bayes.predict("id,u,v\nann,1,1\nbo,2,5\n", "--keep", "id", *PLOT, problem=problem).status == 0
    assert (drawn["Predicted y"].names, drawn["Predicted y"].values[0]) == (["ann", "bo"], near([3, 9]))


def test_predict_scores_a_classifier(bayes, drawn):
    rows = "outcome,hypothesis\nvanilla,Bowl 1\nvanilla,Bowl 2\nchocolate,Bowl 2\n"
    assert bayes.predict(rows, "--score", *PLOT, problem=COOKIE).status == 0
    assert drawn["Predictions"].series["mean probability"].plain()[0] == near((0.6 + 0.6 + 1 / 3) / 3)
    _, line, spans = drawn["Calibration"].lines
    assert (line.x, line.y) == (near([(0.6 + 0.6 + 2 / 3) / 3]), near([2 / 3]))
    assert spans.band[:, 0] == near(list(stats.binomtest(2, 3).proportion_ci(0.9, "wilson")))
    assert "Bowl 2 → Bowl 1" in texts()


def sweep(constants, **answers):
    varied = [Varied(name, list(map(str, values)), np.array(values, float)) for name, values in constants.items()]
    plot_sweep("out.svg", Swept("Swept", varied, [Query(text, text, None) for text in answers], [*answers.values()]))


def test_a_sweep_of_one_constant(bayes, drawn):
    sweep(
        {"c": [100, 1, 10]},
        P=Logs(np.log([0.9, 0.1, 0.5])),
        mean=objects([Fraction(1, 4), None, np.inf]),
        interval=objects([[5, 6], [1, 2], [3, 4]]),
        hdi=objects([[[0, 1], [2, 3]], [[0, 3]], None]),
        best=objects(["treat", "wait", "wait"]),
        sd=objects([None] * 3),
    )
    assert (drawn["P"].is_log, drawn["P"].lines[0].y) == (True, near([0.1, 0.5, 0.9]))
    assert drawn["mean"].lines[0].y[2] == 0.25
    assert drawn["interval"].lines[0].band.tolist() == [[1, 3, 5], [2, 4, 6]]
    assert list(drawn["hdi"].lines[0].x) == [1, 10, 100, 100]
    assert {"wait: 1 to 10; treat: 100", "sd has no finite answer."} < set(texts())


def test_a_sweep_of_two_constants(bayes, drawn):
    sweep({"a": [1, 2], "b": [1, 2, 3]}, mean=np.array([11.0, 12, 13, 21, 22, 23]), best=objects([*"xxyxyy"]))
    assert {one.name: list(one.y) for one in drawn["mean"].lines} == {"a = 1": [11, 12, 13], "a = 2": [21, 22, 23]}
    assert (drawn["best"].labels, drawn["best"].heights.tolist()) == (["x", "y"], [[0, 0, 1], [0, 1, 1]])
    assert not drawn["mean"].is_log
    values = [10.0 * a + b for a in range(8) for b in range(7)]
    sweep({"a": range(8), "b": range(7)}, mean=np.array(values), interval=objects([[0, one] for one in values]))
    assert (drawn["mean"].names, drawn["mean"].heights[2, 5]) == (("a", "b"), 52)
    assert drawn["interval: high"].heights[2, 5] == 52


def test_a_constant_is_drawn_flat_and_with_no_offset(bayes):
    noise = 19 + 1e-12 * np.sin(np.arange(56))
    for constants in ({"c": range(100, 156)}, {"a": range(100, 108), "b": range(100, 107)}):
        sweep(constants, mean=noise)
        assert {"18.50", "19.00", "19.50"} < set(texts())
    sweep({"c": [1, 2]}, mean=np.array([1e6, 1e6 + 0.1]))
    assert "1000000.10" in texts()


def test_utilities_share_a_panel_above_the_footer(bayes, drawn):
    quietly(bayes("sweep", PROBLEMS / "worn-pump.yaml", "chance=10%,40%", "--set", "repair=500", *PLOT))
    lines = {one.name: list(one.y) for one in drawn["Expected utilities"].lines}
    assert lines == {"utility(repair)": near([-500, -500]), "utility(run on)": near([-200, -800])}
    assert "0 observations; method: enumeration. With repair=500." in texts()


def test_labels_stay_text(bayes):
    problem = f'hypotheses: ["$x^$", _under, "<b>&", "a\\ab", {"x" * 500}1]\n'
    quietly(bayes.run(problem + "likelihood: {a: Bernoulli(0.5)}", 1, 0, *PLOT))
    assert [texts().count(name) for name in ["$x^$", "_under", "<b>&", "a\\x07b"]] == [2] * 4
    assert len([text for text in texts() if "x…x" in text and text.endswith("1") and len(text) < 40]) == 2


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_missing_glyphs_give_one_warning(bayes, monkeypatch, suffix):
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [bayes.write("not a font", "broken.ttf")])
    result = bayes.run(COOKIE.replace("Bowl", "皿"), "--plot", f"out.{suffix}")
    assert (result.status, result.err.count("\n")) == (0, 1)
    assert 'warning: no installed font has "皿"' in result.err


def test_a_font_is_found_that_matplotlib_has_not_listed(bayes, monkeypatch):
    manager = font_manager.fontManager
    path = str(manager.findfont("STIXGeneral"))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [path])
    monkeypatch.setattr(manager, "ttflist", [one for one in manager.ttflist if one.name != "STIXGeneral"])
    quietly(bayes.run(COOKIE.replace("Bowl", "\N{MATHEMATICAL BOLD SCRIPT CAPITAL B}"), *PLOT))
    assert "STIXGeneral" in (bayes.folder / "out.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("out.jpg", ".png, .svg or .pdf"),
        ("", ".png, .svg or .pdf"),
        ("nowhere/out.png", "does not exist"),
        ("folder.png", "is a folder"),
        ("problem.svg", "overwrite"),
        ("rows.svg", "overwrite"),
        ("state.svg", "overwrite"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(bayes, path, words):
    bayes.write("", "folder.png/file")
    bayes.write("vanilla\n", "rows.svg")
    result = bayes(
        "run", bayes.write(COOKIE, "problem.svg"), "--data", "r*.svg", "--state", "state.svg", "--plot", path
    )
    assert result.refuses(words)
    assert (result.out, len(list(bayes.folder.iterdir()))) == ("", 3)


@pytest.mark.parametrize("command", ["run", "tree", "compare", "predict"])
def test_a_missing_matplotlib_is_refused(bayes, monkeypatch, command):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    files = [bayes.write(COOKIE)] * (1 + (command in ("compare", "predict")))
    assert bayes(command, *files, *PLOT).refuses("pip install '.[plot]'")


def test_a_failure_leaves_the_old_picture_and_no_state(bayes, monkeypatch):
    def fail(figure, file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(drawing.Figure, "savefig", fail)
    bayes.write("old", "out.svg")
    assert bayes.run(COOKIE, "vanilla", "--state", "state", *PLOT).refuses("No space left")
    assert ((bayes.folder / "out.svg").read_text(), (bayes.folder / "state").exists()) == ("old", False)


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_the_same_bytes_whatever_the_settings(bayes, suffix):
    arguments = ["run", str(PROBLEMS / "ab-test.yaml"), "--no-stdin", "--plot"]
    quietly(bayes(*arguments, f"a.{suffix}"))
    bayes.write("text.usetex: True\nfont.size: 30\nnonsense: 1\n", "matplotlibrc")
    settings = environment(MPLBACKEND="nonsense", SOURCE_DATE_EPOCH="1", PYTHONPATH=str(PROBLEMS.parent))
    assert subprocess.run([*COMMAND, *arguments, f"b.{suffix}"], env=settings, capture_output=True).stderr == b""
    assert (bayes.folder / f"a.{suffix}").read_bytes() == (bayes.folder / f"b.{suffix}").read_bytes()


def test_nothing_is_imported_without_the_option():
    code = "import sys, bayescli.cli.run, bayescli.cli.tree, bayescli.cli.compare, bayescli.cli.predict"
    code += "; sys.exit(any(word in name for name in sys.modules for word in ('matplotlib', 'pictures', 'cli.plot')))"
    assert subprocess.run([sys.executable, "-c", code], cwd=PROBLEMS.parent).returncode == 0


def test_members_with_few_values_are_followed_by_their_medians(bayes, drawn):
    problem = "parameters:\n  z: {values: [0, 5, 10], for: g}\nlikelihood:\n  y: Normal(z[g], 1)\n"
    assert bayes.run(problem, "g=a,y=5", "g=b,y=10", "g=a,y=5", *PLOT).status == 0
    assert [line.y[-1] for line in drawn["Belief in z over the steps"].lines] == [5, 10]


def test_a_density_too_spiked_to_trace_is_an_interval(bayes, drawn):
    assert bayes.run(BETA.replace("2, 3", "0.01, 0.01"), "heads", *PLOT).status == 0
    assert drawn["Posterior of p"].values[:, 0] == near(stats.beta.ppf([0.5, 0.05, 0.95], 1.01, 0.01), 1e-6)
