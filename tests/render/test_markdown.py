"""Markdown, as another parser reads it back."""

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from bayescli.render.layout import Column, lay_out
from bayescli.render.markdown import as_markdown
from bayescli.render.notes import note_lines
from tests.render.labels import LABELS, ODD, problem_with
from tests.support import COIN, COOKIE, PROBLEMS, environment, start

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def blocks(markdown):
    """Each paragraph as its text, and each table as its rows. Nothing in them may be a link, HTML or the like."""
    found, row = [], None
    for token in PARSER.parse(markdown):
        assert token.tag in ("", "p", "h3", "table", "thead", "tbody", "tr", "th", "td", "code"), token
        assert token.type not in ("html_block", "code_block")
        if token.type == "table_open":
            found.append([])
        elif token.type == "tr_open":
            found[-1].append(row := [])
        elif token.type == "table_close":
            row = None
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text", "code_inline", "strong_open", "strong_close"}
            (found if row is None else row).append("".join(child.content for child in token.children))
    return found


def page(bayes, *arguments, stdin=None):
    outcome = bayes(*arguments, "--format", "markdown", stdin=stdin)
    assert outcome.status == 0, outcome.err
    return blocks(outcome.out)


def test_the_textbook_table_in_fractions(bayes):
    half = r"$\frac{1}{2}$"
    assert page(bayes, "run", bayes.write(COOKIE), "vanilla", "--exact", "-q", "P(Bowl 2)")[:3] == [
        "1. vanilla",
        [
            ["hypothesis", "prior", "likelihood", "prior × likelihood", "posterior"],
            ["Bowl 1", half, r"$\frac{3}{4}$", r"$\frac{3}{8}$", r"$\frac{3}{5}$"],
            ["Bowl 2", half, half, r"$\frac{1}{4}$", r"$\frac{2}{5}$"],
            ["", "", "evidence", r"$\frac{5}{8}$", ""],
        ],
        [["query", "answer"], ["P(Bowl 2)", r"$\frac{2}{5}$"]],
    ]


def test_a_fraction_in_a_note_is_typeset(bayes):
    notes = page(bayes, "run", bayes.write(COOKIE), "vanilla", "vanilla", "--exact")
    assert r"Evidence of all of them: $\frac{13}{32}$." in notes  # (9/16 + 1/4) / 2


def test_steps_that_come_in_batches_make_one_table(bayes, small_blocks):
    steps, caption, *_ = page(bayes, "run", bayes.write(COOKIE), "--every", 1, stdin="vanilla\nchocolate\n" * 100)
    assert steps[:3] == [
        ["seen", "observation", "Bowl 1", "Bowl 2"],
        ["1", "vanilla", "0.6000", "0.4000"],
        ["2", "chocolate", "0.4286", "0.5714"],
    ]
    assert (len(steps), caption) == (201, "After 200 observations")


def test_groups(bayes):
    rows = "shop,outcome\na|b,vanilla\n1/2,chocolate\n"
    table = page(bayes, "run", bayes.write(COOKIE), "--by", "shop", "--exact", stdin=rows)[0]
    assert sorted(table[1:]) == [
        ["1/2", "1", r"$\frac{1}{3}$", r"$\frac{2}{3}$"],
        ["a|b", "1", r"$\frac{3}{5}$", r"$\frac{2}{5}$"],
    ]


def test_a_tree(bayes):
    assert page(bayes, "tree", bayes.write(COOKIE), "chocolate", "--depth", 1)[0][1:] == [
        ["prior", "", "0.5000", "0.5000"],
        ["├── vanilla", "0.6250", "0.6000", "0.4000"],
        ["└── chocolate  ◀ observed", "0.3750", "0.3333", "0.6667"],
    ]


def test_compared_paths_are_text(bayes):
    paths = [bayes.write(COIN + "observations: [heads]", name) for name in ("_a_.yaml", "[b](c).yaml")]
    assert [row[:4] for row in page(bayes, "compare", *paths)[0][1:]] == [
        [path, "-0.69", "1.0000", "0.5000"] for path in paths
    ]


@pytest.mark.parametrize("name", ["euro", "world-cup", "normal-mean", "monty-hall"])
def test_the_window_and_colour_have_no_say(bayes, monkeypatch, name):
    arguments = ("run", PROBLEMS / f"{name}.yaml", "--format", "markdown")
    plain = bayes(*arguments).out
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert bayes(*arguments).out == plain
    assert blocks(plain)
    assert plain.replace("\n", "").isprintable()


def test_it_is_utf8_whatever_the_locale(bayes):
    path = bayes.write(COOKIE.replace("Bowl 1", "ボウル"))
    process = start("run", path, "vanilla", "--format", "markdown", env=environment(PYTHONIOENCODING="ascii"))
    assert "| ボウル | 0.5000 |" in process.communicate()[0].decode()


@pytest.mark.parametrize("label", ODD)
def test_a_label_is_text_in_every_place(bayes, label):
    title, caption, table, answers, *notes = page(bayes, "run", bayes.write(problem_with(label)), "--exact")
    assert (title, caption, table[1][0], answers[1][1]) == (label, f"1. {label}", label, label)
    assert notes[-1] == f"Counts are divided by 4 ({label}), 2 (the rival)."


def test_a_line_break_is_spelt_out(bayes):
    assert page(bayes, "run", bayes.write(problem_with("a\n\n# b")))[2][1][0] == r"a\n\n# b"


@given(LABELS)
def test_any_label_survives(label):
    def report(terminal):
        text = terminal.text(label)
        table = lay_out(terminal, Column(text, [text]), [Column("n", [terminal.text(text)])])
        terminal.write([terminal.styled(text, "bold"), *table, *note_lines(terminal, [label])])

    assert blocks(as_markdown(report)) == [label, [[label, "n"], [label, label]], label]


@pytest.mark.parametrize("trigger", ["$x$", ":smile:", "@", "www.", "://"])
def test_what_github_finds_after_the_escapes_is_code(trigger):
    assert as_markdown(lambda terminal: terminal.write(terminal.wrapped(f"a{trigger}b"))) == f"a`{trigger}`b\n"
