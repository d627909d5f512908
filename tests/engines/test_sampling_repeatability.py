"""The seed settles the draws. Threads, other queries and the cache do not."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.sampled import COUNTS, MCMC, POISSON, X, Y, observations, sampled
from tests.support import COMMAND, environment

MARKED = np.append(X[:-1], 1.6180339887)
PRIVATE = POISSON + observations(x=MARKED, y=Y)


@pytest.mark.parametrize(
    "command", [("run", "--format", "json", "--ppc", "-q", "mean(y, x=1)"), ("sample", "--at", "x=1")]
)
def test_the_same_seed_gives_the_same_bytes_whatever_the_jobs(bayes, command):
    def output(*options):
        outcome = bayes(command[0], bayes.write(COUNTS), *command[1:], *MCMC, *options)
        assert outcome.status == 0
        return outcome.out

    assert output("--seed", 7) == output("--seed", 7, "--jobs", 1) == output("--seed", 7, "--jobs", 4)


def test_another_seed_gives_other_draws_and_so_does_each_chain(bayes):
    draws = np.concatenate(
        [bayes("sample", bayes.write(COUNTS), *MCMC, "-n", 4, "--seed", seed).numbers for seed in (1, 2)]
    )
    assert len(set(draws[:, 2])) == 8


def test_the_order_of_the_queries_changes_no_answer(bayes):
    queries = ["mean(y, x=1)", "mean(a | b > 1.3)", "P(y == 0, x=0)"]
    one, other = [sampled(bayes, COUNTS, own) for own in (queries, queries[::-1])]
    assert one["queries"] == other["queries"]


def run_apart(folder, problem=PRIVATE, **settings):
    """In a new process, since one that has compiled a model does not look in the cache again."""
    (folder / "problem.yaml").write_text(problem)
    env = {name: value for name, value in environment().items() if name != "BAYES_CACHE"}
    env |= {"XDG_CACHE_HOME": str(folder / "home"), **{name: str(value) for name, value in settings.items()}}
    done = subprocess.run(
        [*COMMAND, "sample", "problem.yaml", *MCMC, "--at", "x=1"], capture_output=True, cwd=folder, env=env
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The draws of a run that began with no cache, and the cache that it left in the usual place."""
    folder = tmp_path_factory.mktemp("first")
    draws, cache = run_apart(folder), folder / "home" / "bayescli"
    assert files(cache)
    return draws, cache


@pytest.fixture
def cache(first, tmp_path):
    return shutil.copytree(first[1], tmp_path / "cache")


def test_the_cache_serves_other_data_and_holds_none(first, tmp_path):
    draws, cache = first
    before = {path: path.stat().st_mtime_ns for path in cache.glob("*.traced")}
    names = files(cache)
    assert run_apart(tmp_path, COUNTS, BAYES_CACHE=cache) != draws
    assert run_apart(tmp_path, BAYES_CACHE=cache) == draws
    assert files(cache) == names
    assert before
    assert before == {path: path.stat().st_mtime_ns for path in before}
    # The compiled programs are compressed, but they are made from the traced ones, which are not.
    for content in (path.read_bytes() for path in names):
        assert MARKED[-1].tobytes() not in content
        assert b"1.618033" not in content


def test_only_its_owner_can_use_the_cache(first):
    assert first[1].stat().st_mode & 0o077 == 0


def test_the_users_settings_of_jax_change_no_draw(first, tmp_path):
    assert run_apart(tmp_path, BAYES_CACHE="", JAX_DEFAULT_PRNG_IMPL="rbg", JAX_THREEFRY_PARTITIONABLE=0) == first[0]


def test_a_corrupt_cache_changes_nothing(first, cache, tmp_path):
    for path in files(cache):
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
    assert run_apart(tmp_path, BAYES_CACHE=cache) == first[0]


def test_a_cache_that_cannot_be_written_changes_nothing(first, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir(0o500)
    if os.access(cache, os.W_OK):  # root can write anywhere, but not inside a file
        cache = tmp_path / "problem.yaml" / "cache"
    assert run_apart(tmp_path, BAYES_CACHE=cache) == first[0]


def test_a_cache_that_is_turned_off_changes_nothing_and_writes_nothing(first, tmp_path):
    assert run_apart(tmp_path, BAYES_CACHE="") == first[0]
    assert [path.name for path in tmp_path.iterdir()] == ["problem.yaml"]


def test_an_entry_that_a_full_disk_cut_short_is_made_again(first, cache, tmp_path):
    for path in cache.glob("compiled/*"):
        path.write_bytes(b"cut") if path.name.endswith("-cache") else path.unlink()
    assert run_apart(tmp_path, BAYES_CACHE=cache) == first[0]
    assert min(path.stat().st_size for path in cache.glob("compiled/*-cache")) > len(b"cut")
