"""Every file that is written, on a disk that is full or read-only."""

import os
import subprocess
import sys

import pytest

from tests.support import COMMAND, COOKIE, LINE, Outcome, csv_text, environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and Linux's capabilities")

LEARN = "learn rows.csv --target label -o out/model.yaml"
# The file, and the command that writes it.
WRITERS = {
    "out/a.state": "run cookie.yaml vanilla --state out/a.state",
    "out/sum.state": "merge a.state out/sum.state -o out/sum.state",
    "out/model.yaml": LEARN,
    "out/report.xml": "check cookie.yaml --junit out/report.xml",
    **{f"out/p.{kind}": f"predict line.yaml x.csv -o out/p.{kind}" for kind in ("csv", "csv.gz", "parquet")},
    **{f"out/a.{kind}": f"run cookie.yaml --plot out/a.{kind}" for kind in ("png", "svg", "pdf")},
}
PRINTERS = [
    "--help",
    "run cookie.yaml vanilla --state out/a.state",
    "tree cookie.yaml",
    "sample cookie.yaml",
    "predict line.yaml x.csv",
    "compare seen.yaml same.yaml",
    "sweep seen.yaml k=1,2",
    "calc 1,1 1/2,1/3",
    "check cookie.yaml --format json",
    "schema",
    "example dice",
]
# Root's next program is bound by permissions too, once PR_CAPBSET_DROP (24) has taken CAP_DAC_OVERRIDE (1) away.
RESTRICTED = """
import ctypes, os, resource, sys
assert os.geteuid() or ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.execv(sys.argv[2], sys.argv[2:])
"""


@pytest.fixture
def out(bayes):
    """A folder with an earlier version of every file."""
    seen = (
        "constants: {k: 1}\n" + COOKIE.replace("[Bowl 1, Bowl 2]", "{Bowl 1: k, Bowl 2: 1}") + "observations: [vanilla]"
    )
    inputs = {"cookie.yaml": COOKIE, "line.yaml": LINE, "seen.yaml": seen, "same.yaml": seen, "x.csv": "x\n1\n2\n3\n"}
    inputs["rows.csv"] = csv_text(label=["a", "b"] * 300, street=[f"street {at % 200}" for at in range(600)])
    for name, content in (inputs | dict.fromkeys([*WRITERS, "out/model.tables.json"], "old")).items():
        bayes.write("" if name.endswith(".state") else content, name)
    for name in ("a.state", "out/a.state", "out/sum.state"):
        assert bayes("run", "cookie.yaml", "vanilla", "--state", name).status == 0
    yield bayes.folder / "out"
    (bayes.folder / "out").chmod(0o700)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run(command, room=10**8, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start=COMMAND, **settings):
    """As one whom permissions bind, and whose files can have only `room` bytes."""
    env = environment(PYTHONDONTWRITEBYTECODE="1", **settings)  # Python would keep bytecode that was cut short
    streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
    done = subprocess.run(
        [sys.executable, "-Sc", RESTRICTED, str(room), *start, *command.split()], env=env, text=True, **streams
    )
    return Outcome(done.returncode, done.stdout or "", done.stderr or "")


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (path, fault)
        for path in WRITERS
        for fault in ("fills", "full", "folder is read-only", "it is read-only")
        if fault == "fills" or not path.endswith(("gz", "parquet", "png", "pdf"))  # those are refused as their like are
    ],
)
def test_a_file_that_cannot_be_written(out, path, fault):
    before = contents(out)
    if "read-only" in fault:
        (out if "folder" in fault else out.parent / path).chmod(0o555)
    outcome = run(WRITERS[path], {"fills": 20, "full": 0}.get(fault, 10**8))
    assert outcome.refuses(f"error: {path}: cannot ", fault if "read-only" in fault else "File too large")
    assert outcome.err.count("error:") == 1
    assert contents(out) == before
    assert fault == "fills" or outcome.out == "", "it was known before the work"


def test_a_lock_that_cannot_be_taken_is_named(bayes, out, monkeypatch):
    from filelock import FileLock

    monkeypatch.setattr("bayescli.data.state_file._LOCK_SECONDS", 0)
    with FileLock(out / ".a.state.lock"):
        assert bayes(*WRITERS["out/a.state"].split()).refuses("another run has held its lock", "as it was")
    (out / ".a.state.lock").chmod(0)
    assert run(WRITERS["out/a.state"]).refuses(".a.state.lock: Permission denied", "as it was")


def test_no_lock_is_made_for_what_is_no_file(bayes, out):
    os.mkfifo(out / "pipe")
    assert bayes("merge", "a.state", "-o", "out/pipe").refuses("not a file")
    assert not (out / ".pipe.lock").exists()


def test_a_model_is_kept_if_its_tables_cannot_be_written(out):
    before = contents(out)
    assert run(LEARN, room=1000).refuses("out/model.tables.json: cannot write it: File too large")
    (out / "model.tables.json").chmod(0o444)
    assert run(LEARN.replace("label", "unread")).refuses("out/model.tables.json: cannot write it: it is read-only")
    assert contents(out) == before


@pytest.mark.parametrize("has_tables", [True, False])
@pytest.mark.parametrize("busy", ["model.yaml", "model.tables.json"])
def test_a_model_and_its_tables_are_replaced_together(bayes, out, monkeypatch, busy, has_tables):
    def replace(source, target, replace=os.replace):
        if source.endswith(".tmp") and target.endswith(busy):
            raise OSError(16, "Device or resource busy")
        replace(source, target)

    if not has_tables:
        (out / "model.tables.json").unlink()
    before = contents(out)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        assert bayes(*LEARN.split()).refuses(f"{busy}: cannot write it: Device or resource busy")
    assert contents(out) == before
    assert bayes(*LEARN.split()).status == bayes("predict", "out/model.yaml", "rows.csv").status == 0
    assert set(contents(out)) == {*before, "model.tables.json"}


def test_a_spool_that_fills(out):
    script = (
        "from bayescli.data.training import spool; spool._IN_MEMORY_BYTES = 0; import bayescli.__main__ as m; m.main()"
    )
    before = contents(out)
    outcome = run(LEARN, room=100, start=[sys.executable, "-c", script], TMPDIR=str(out))
    assert outcome.refuses(f"a temporary file in {out}: File too large", "TMPDIR")
    assert contents(out) == before


@pytest.mark.parametrize("command", PRINTERS)
def test_standard_output_that_is_full(out, command):
    before = contents(out)
    with open("/dev/full", "w") as full:
        assert run(command, stdout=full).refuses("cannot write standard output: No space left")
    assert contents(out) == before


@pytest.mark.parametrize("path", ["out/sum.state", "out/model.yaml"])
def test_a_summary_that_fails_says_that_the_file_was_written(out, path):
    before = (out.parent / path).read_bytes()
    with open("/dev/full", "w") as full:
        assert run(WRITERS[path], stdout=full).refuses("standard output", f"{path} was written all the same")
    assert (out.parent / path).read_bytes() != before


@pytest.mark.parametrize("command", ["schema", "example dice"])
def test_unbuffered_output_that_is_cut_short(tmp_path, command):
    with open(tmp_path / "output", "w") as file:
        assert run(command, 20, file, PYTHONUNBUFFERED="1").refuses("standard output: File too large")


@pytest.mark.usefixtures("out")
@pytest.mark.parametrize("command", ["run cookie.yaml", "run absent.yaml", "run --absent"])
def test_a_message_that_cannot_be_written_is_no_failed_expectation(command):
    with open("/dev/full", "w") as full:
        assert run(command, stdout=full, stderr=full).status == 2


def test_an_early_end_of_file_is_no_failed_expectation(bayes, monkeypatch):
    def fail():
        raise EOFError("marshal data too short")

    monkeypatch.setattr("bayescli.cli.schema.print_schema", fail)
    outcome = bayes("schema")
    assert (outcome.status, "unexpected EOFError" in outcome.err) == (3, True)


def test_a_picture_from_a_read_only_home_leaves_nothing_behind(out, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    out.chmod(0o555)
    outcome = run("run cookie.yaml --plot a.svg", MPLCONFIGDIR=str(out), TMPDIR=str(temporary))
    assert (outcome.status, outcome.err, list(temporary.iterdir())) == (0, "", [])


@pytest.mark.usefixtures("out")
@pytest.mark.parametrize(("path", "words"), [("absent/p.csv", "folder does not exist"), ("p.xlsx", "as .xlsx")])
def test_predictions_are_refused_before_the_fit(bayes, path, words):
    unread = bayes.write("x,y\n1,no number\n", "unread.csv")
    assert bayes("predict", "line.yaml", "x.csv", "--data", unread, "-o", path).refuses(words)
