import contextlib
import io
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from bayescli.cli.exits import exit_status
from tests.support import AMBIENT, Outcome

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Bayes:
    """The command, run in this process and in an empty folder."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, stdin=None):
        source = os.devnull if stdin is None else self.write(stdin, "stdin.txt")
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
        with open(source) as stream, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            before, sys.stdin = sys.stdin, stream
            try:
                status = exit_status([str(argument) for argument in arguments])
            finally:
                sys.stdin = before
        return Outcome(status, *(stream.detach().getvalue().decode() for stream in (out, err)))

    def write(self, content, name="problem.yaml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def run(self, problem, *arguments, stdin=None):
        return self("run", self.write(problem), *arguments, stdin=stdin)

    def exact(self, problem, *arguments, stdin=None):
        """The posterior, as fractions in the order of the hypotheses."""
        result = self.run(problem, "--exact", "--format", "json", *arguments, stdin=stdin).json
        return list(result["posterior"]["hypothesis"].values())

    def result(self, problem, *arguments, stdin=None):
        return self.run(problem, "--format", "json", *arguments, stdin=stdin).json

    def ask(self, problem, query, *arguments):
        return self.run(problem, "--format", "json", "-q", query, *arguments).json["queries"][query]

    def answers(self, problem, queries, *arguments, stdin=None):
        asked = [word for query in queries for word in ("-q", query)]
        answers = self.run(problem, "--format", "json", *asked, *arguments, stdin=stdin).json["queries"]
        return [answers[query] for query in queries]

    def learn(self, rows, *arguments):
        """From the column `label`, into model.yaml."""
        data = self.write(rows, "old.csv")
        return self("learn", data, "--target", "label", "-o", "model.yaml", "--format", "json", *arguments)

    def predict(self, rows, *arguments, problem=None):
        path = "model.yaml" if problem is None else self.write(problem)
        return self("predict", path, self.write(rows, "new.csv"), *arguments)


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """Unless one is named, which makes a second run of the tests quicker."""
    os.environ.setdefault("BAYES_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def small_blocks(monkeypatch):
    """A few lines make a block, and every block is long enough for the paths that large inputs take."""
    for name, value in {
        "files._CHUNK_BYTES": 97,
        "stdin.CHUNK_BYTES": 128,
        "blocks.HEAD_BYTES": 150,
        "parquet._ROWS": 7,
        "reader._LONG_SOURCE_BYTES": 0,
        "reader._LONG_BLOCK_BYTES": 0,
    }.items():
        monkeypatch.setattr(f"bayescli.data.{name}", value)


@pytest.fixture
def bayes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in AMBIENT:
        monkeypatch.delenv(name, raising=False)
    return Bayes(tmp_path)
