"""LaTeX, compiled with the manual's preamble where TeX is installed."""

import io
import re
import shutil
import subprocess

import pytest
from hypothesis import given

from bayescli.render.latex import LatexPage
from bayescli.render.layout import Column, lay_out
from tests.render.labels import LABELS, ODD, problem_with
from tests.support import COIN, COOKIE, PROBLEMS, ROOT

needs_tex = pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="no TeX, or no Poppler")


def fragment(bayes, *arguments, stdin=None):
    outcome = bayes(*arguments, "--format", "latex", stdin=stdin)
    assert outcome.status == 0, outcome.err
    return outcome.out


def row_of(cell_for):
    page = LatexPage(stream := io.StringIO())
    page.write(lay_out(page, Column("", [cell_for(page)]), []))
    return stream.getvalue().split("\\midrule\n")[1].split(" \\\\\n")[0]


def compiled(folder, fragments):
    """The text of each page, and the log."""
    preamble = re.search(r"```latex\n(.*?)```", (ROOT / "docs/handouts.md").read_text("utf-8"), re.DOTALL)[1]
    source = "\n".join([r"\documentclass{article}", preamble, r"\begin{document}", *fragments, r"\end{document}"])
    (folder / "page.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", "-layout", "page.pdf", "-"], cwd=folder, encoding="utf-8")
    return text.split("\f")[:-1], done.stdout


@pytest.mark.parametrize(
    ("cell", "typeset"),
    [
        ("0.6000", "0.6000"),
        ("1,000", "1,000"),
        ("-3/5", r"$-\frac{3}{5}$"),
        ("1.57e-09", r"$1.57 \times 10^{-9}$"),
        ("2.00e+100", r"$2.00 \times 10^{100}$"),
        (">0.9999", "${>}0.9999$"),
        ("-1,200 ± 30", r"$-1{,}200 \pm 30$"),
        ("[1/4, inf]", r"$[\frac{1}{4}, \infty]$"),
        ("undefined", "undefined"),
    ],
)
def test_numbers_are_typeset(cell, typeset):
    assert row_of(lambda _: cell) == typeset


def test_a_label_that_looks_like_a_fraction_is_none(bayes):
    lines = fragment(bayes, "run", bayes.write(problem_with("1/2")), "--exact", "-q", "evidence").splitlines()
    assert r"1/2 & $\frac{1}{2}$ & $\frac{3}{4}$ & $\frac{3}{8}$ & $\frac{3}{5}$ \\" in lines
    assert r"mode(hypothesis) & 1/2 \\" in lines
    assert r"evidence & $\frac{5}{8}$ \\" in lines


@given(LABELS.map(lambda label: label.encode("ascii", "ignore").decode() or "x"))
def test_any_label_is_made_of_commands_that_print_a_character(label):
    names = {"backslash": "\\", "asciitilde": "~", "asciicircum": "^", "asciigrave": "`", "quotesingle": "'"}
    names |= {"quotedbl": '"', "less": "<", "greater": ">", "bar": "|"}
    piece = r"\\text(\w+)\{\}|\\([#$%&_{} ])|\{([\[*])\}|\\kern0pt\{\}|([^\\#$%&_{}~^])"
    row = row_of(lambda page: page.text(label))
    assert re.sub(piece, "", row) == ""
    assert "".join(names.get(name, "") + "".join(rest) for name, *rest in re.findall(piece, row)) == label


@needs_tex
def test_labels_are_printed_as_typed(bayes, tmp_path):
    fragments = [fragment(bayes, "run", bayes.write(problem_with(label))) + r"\newpage" for label in ODD]
    for label, text in zip(ODD, compiled(tmp_path, fragments)[0], strict=True):
        assert text.replace(" ", "").count(label.replace(" ", "")) >= 5, text  # title, caption, row, answer and note


@needs_tex
def test_every_kind_of_report_compiles_and_fits(bayes, tmp_path):
    names = ["cookie", "euro", "world-cup", "normal-mean", "locomotive", "olivers-blood"]
    fragments = [fragment(bayes, "run", PROBLEMS / f"{name}.yaml") for name in names]
    coin, cookie = bayes.write(COIN + "observations: [heads]", "a_coin.yaml"), bayes.write(COOKIE)
    fragments += [
        fragment(bayes, "run", coin, "--exact", "--steps"),
        fragment(bayes, "run", coin, "--ppc"),
        fragment(bayes, "run", cookie, "--by", "shop", stdin="shop,outcome\nθ ≤ 1 ▁█,vanilla\n"),
        fragment(bayes, "tree", cookie, "vanilla", "--depth", 5, "--exact"),
        fragment(bayes, "compare", coin, bayes.write(COIN + "observations: [heads]", "b.yaml")),
        fragment(bayes, "run", bayes.write(problem_with("a very long label " * 9), "long.yaml")),
    ]
    assert "Overfull" not in compiled(tmp_path, fragments)[1]


@needs_tex
def test_a_long_table_repeats_its_heading_on_each_page(bayes, tmp_path, small_blocks):
    steps = fragment(bayes, "run", bayes.write(COOKIE), "--every", 1, stdin="vanilla\nchocolate\n" * 50)
    pages = compiled(tmp_path, [steps])[0]
    assert [page.split()[:2] for page in pages[:3]] == [["seen", "observation"]] * 3
    assert re.findall(r"(\d+) +(?:vanilla|chocolate)", "".join(pages)) == list(map(str, range(1, 101)))


@needs_tex
def test_the_notation_of_a_statistics_class_compiles(bayes, tmp_path):
    columns = ["x̄ ≥ 2:0.1,0.3", "p̂ θ̃ ȳ ẑ ᾱ v⃗ e\u0301 ¬A∩B:0.5,0.5", "σ² 10⁻⁴ xᵢ₊₁:1,1"]
    page = fragment(bayes, "calc", "H₀,H₁", *columns)
    assert all(one in page for one in [r"H\textsubscript{0}", r"$\bar{x}$", r"$\geq$ 2", r"$\tilde{\theta}$", "é"])
    (text,) = compiled(tmp_path, [fragment(bayes, "calc", "H₀,H₁", columns[0]) + "Next"])[0]
    assert "Next" in map(str.strip, text.splitlines())  # the last paragraph has ended
    compiled(tmp_path, [page])
