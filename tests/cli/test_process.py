"""What only a real process shows: pipes, terminals, signals, encodings and imports."""

import os
import signal
import subprocess
import sys

import pytest

from bayescli import __version__
from tests.support import COOKIE, PROBLEMS, environment, read_until, send, start, strict_json

pty = pytest.importorskip("pty")
FILE = PROBLEMS / "cookie.yaml"


@pytest.mark.parametrize("output", ["table", "jsonl", "csv"])
def test_a_live_pipe_is_answered_line_by_line(output):
    with start("run", FILE, "--format", output, "--exact") as process:
        for count in range(1, 12):
            send(process, "vanilla\n")
            read_until(process.stdout, f"{3**count}/{3**count + 2**count}")
        process.communicate()
    assert process.returncode == 0


def test_a_live_pipe_is_answered_after_a_burst_and_summed_up_at_the_end():
    with start("run", FILE) as process:
        send(process, "vanilla\n" * 400)
        read_until(process.stdout, "400  vanilla")
        send(process, "chocolate\n")
        read_until(process.stdout, "401  chocolate")
        out, _ = process.communicate(b"chocolate\n" * 1000)
    assert b"After 1,401 observations" in out


def test_output_does_not_depend_on_how_the_input_was_cut(bayes):
    lines = ["vanilla\n", "chocolate\n", "vanilla*3\n", "chocolate\n"] * 10
    with start("run", FILE, "--format", "jsonl") as process:
        piecemeal = ""
        for line in lines:
            send(process, line)
            piecemeal += read_until(process.stdout, "\n")
        process.communicate()
    assert piecemeal == bayes("run", FILE, "--format", "jsonl", stdin="".join(lines)).out


def test_a_silent_pipe_earns_a_hint_and_ctrl_c_ends_it_quietly():
    with start("run", FILE) as process:
        assert "--no-stdin" in read_until(process.stderr, "\n")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.communicate() == (b"", b"")


def test_a_person_who_is_typing_is_answered_and_forgiven():
    keyboard, terminal = pty.openpty()
    with start("run", PROBLEMS / "monty-hall.yaml", "-", "--set", "habit=0", stdin=terminal) as process:
        read_until(process.stderr, "Ctrl-D")
        os.write(keyboard, b"opns 3\n")
        read_until(process.stderr, "did you mean")
        os.write(keyboard, b"opens 2\n")
        read_until(process.stdout, "0.5000")
        os.write(keyboard, b"opens 3\n")
        read_until(process.stderr, "impossible")
        os.write(keyboard, b"\x04")
        out, _ = process.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, b"1 observation from standard input" in out) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", FILE, "vanilla*1000000", "--every", 1],
        ["tree", FILE],
        ["check", PROBLEMS],
        ["example", "dice"],
        ["--help"],
    ],
)
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*arguments, stdin=subprocess.DEVNULL, stdout=writer) as process:
        _, err = process.communicate()
    os.close(writer)
    assert (process.returncode, err) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_and_not_a_failed_expectation():
    with open("/dev/full", "w") as full, start("run", FILE, "vanilla", stdout=full) as process:
        _, err = process.communicate()
    assert (process.returncode, b"No space left" in err, b"Traceback" in err) == (2, True, False)


@pytest.mark.parametrize(
    ("settings", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_on_a_terminal(settings, has_colour):
    screen, terminal = pty.openpty()
    with start(
        "run", FILE, stdin=terminal, stdout=terminal, env=environment(**{"TERM": "xterm", **settings})
    ) as process:
        out = read_until(screen, "their total")
        process.communicate()
    os.close(screen)
    os.close(terminal)
    assert ("\x1b[" in out) == has_colour


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp932"])
def test_a_console_that_is_not_utf_8(bayes, encoding):
    path = bayes.write(COOKIE.replace("vanilla", "バニラ").replace("Bowl 1", "ボウル"))

    def output(*arguments):
        with start(*arguments, path, env=environment(PYTHONIOENCODING=encoding)) as process:
            out, err = process.communicate("バニラ\n".encode())
        assert (process.returncode, err) == (0, b"")
        return out

    assert "0.6000  ####" in output("run").decode(encoding)
    assert "|-- " in output("tree").decode(encoding)
    assert strict_json(output("run", "--format", "json"))["posterior"]["hypothesis"]["ボウル"] == 0.6
    assert "ボウル" in output("run", "--format", "csv").decode()


def test_the_cookie_problem_loads_only_what_it_needs():
    script = (
        "import sys; before = set(sys.modules); from bayescli.cli.exits import exit_status; "
        f"exit_status(['run', {str(FILE)!r}, '--no-stdin']); print(*set(sys.modules) - before, file=sys.stderr)"
    )
    modules = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.split())
    libraries = {name.partition(".")[0] for name in modules if not name.startswith("_")} - sys.stdlib_module_names
    typers_own = {"annotated_doc", "click", "shellingham", "typing_extensions"}
    assert libraries - typers_own - {"cython_runtime"} == {"bayescli", "numpy", "rich", "typer", "yaml"}
    assert modules.isdisjoint(["rich.console", "numpy.random", "bayescli.model.families", "bayescli.answers.queries"])


@pytest.mark.parametrize(
    ("words", "offered"),
    [("ru", "run"), ("example mon", "monty-hall"), (f"run {FILE} cho", "chocolate"), ("run x --format c", "csv")],
)
def test_shell_completion(words, offered):
    typed = {"_BAYES_COMPLETE": "complete_bash", "COMP_WORDS": f"bayes {words}", "COMP_CWORD": str(len(words.split()))}
    with start(env=environment(**typed)) as process:
        assert process.communicate()[0].decode().split() == [offered]


def test_version_and_help(bayes):
    assert bayes("--version").out == f"bayes {__version__}\n"
    for command in ("run", "tree", "check", "example"):
        assert f"  bayes {command} " in bayes(command, "--help").out
    assert bayes("run", FILE, "--formt", "json").refuses("--format")


@pytest.mark.parametrize("text", ["RESOURCE_EXHAUSTED: Out of memory allocating 8 bytes.", "can't start new thread"])
def test_want_of_memory_is_no_fault_of_ours(bayes, monkeypatch, text):
    def fail(*_):
        raise RuntimeError(text)

    monkeypatch.setattr("bayescli.cli.run.run_problem", fail)
    assert bayes("run", FILE).refuses("out of memory")
