"""States, progress and memory, in real processes."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import COMMAND, COOKIE, bowls, read_until, send, start

pty = pytest.importorskip("pty")
S = ("--state", "s.json")


def held(bayes):
    """The counts in the state, read as any JSON is."""
    path = bayes.folder / "s.json"
    groups = json.loads(path.read_text())["state"]["groups"] if path.exists() else []
    return {fact["outcome"]: fact["count"] for group in groups for fact in group["facts"]}


def wait_for(condition):
    while not condition():
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("output", ["table", "jsonl"])
def test_a_signal_saves_the_whole_lines_of_a_live_stream(bayes, number, output):
    with start("run", bayes.write(COOKIE), *S, "--format", output) as process:
        send(process, "id,outcome\n1,vanilla\n")
        read_until(process.stdout, "0.6")
        send(process, "2,chocolate\n3,vanilla\n4,vani")
        process.send_signal(number)
        assert process.wait() == 128 + number
        assert b"3 observations of this run, up to line 4" in process.communicate()[1]
    assert bayes.exact(COOKIE, *S) == bowls(2, 1)


def test_a_live_stream_is_saved_as_it_goes_beside_other_runs_and_a_failure_says_how_far(bayes):
    with start("run", bayes.write(COOKIE), *S, "--format", "json") as process:
        send(process, "vanilla\nvanilla\n")
        wait_for(lambda: held(bayes) == {"vanilla": 2})
        assert bayes.exact(COOKIE, *S, "chocolate") == bowls(2, 1)
        send(process, "vanilla\n")
        wait_for(lambda: held(bayes) == {"vanilla": 3, "chocolate": 1})
        _, err = process.communicate(b"vanilla\nvanila\n")
    assert (process.returncode, b"<stdin>:5:" in err, b"3 observations of this run, up to line 3" in err) == (
        2,
        True,
        True,
    )
    assert bayes.exact(COOKIE, *S) == bowls(3, 1)


def test_a_signal_in_the_middle_of_a_file_saves_none_of_it(bayes):
    os.mkfifo("slow.gz")  # compressed, it is read as a file is
    with start("run", bayes.write(COOKIE), *S, "--data", "slow.gz") as process, open("slow.gz", "wb") as slow:
        slow.write(gzip.compress(b"vanilla\n" * 500_000, compresslevel=0))
        process.terminate()
        assert b"as it was" in process.communicate()[1]
    assert (process.returncode, held(bayes)) == (143, {})


def test_runs_at_once_lose_nothing_and_take_a_file_once(bayes):
    problem, data = bayes.write(COOKIE), bayes.write("chocolate\n", "a.txt")
    processes = [start("run", problem, *S, *source) for source in [["vanilla"], ["vanilla"], ["--data", data]] * 3]
    for process in processes:
        process.communicate()
    assert sorted(process.returncode for process in processes) == [0] * 7 + [2] * 2
    assert held(bayes) == {"vanilla": 6, "chocolate": 1}


# It saves after every few lines, so that many of the kills land in the middle of a save.
HASTY = """
import sys
from bayescli.answers import keeping
from bayescli.data import blocks, stdin
from bayescli.cli.exits import exit_status
keeping._SAVE_SECONDS, keeping._MOST_SAVING_SHARE, stdin.CHUNK_BYTES, blocks.HEAD_BYTES = 0, 1e9, 64, 1
exit_status(sys.argv[1:])
"""


def test_killed_a_hundred_times_it_always_leaves_a_prefix(bayes):
    randomly = random.Random(4)
    lines = randomly.choices(["vanilla", "chocolate"], k=5000)
    problem, delays = bayes.write(COOKIE), [randomly.uniform(0, 0.03) for _ in range(100)]

    def killed(at):
        path = bayes.folder / f"{at}.json"
        command = [sys.executable, "-c", HASTY, "run", problem, "--state", path, "--format", "json"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            send(process, "".join(f"{line}\n" for line in lines))
            wait_for(lambda: path.exists() or process.poll() is not None)
            time.sleep(delays[at])
            process.kill()
        return path

    with ThreadPoolExecutor(2) as pool:
        paths = list(pool.map(killed, range(100)))
    lengths = set()
    for path in paths:
        result = bayes.result(COOKIE, "--state", path, "--exact", "chocolate")  # the next run can save, too
        prefix = lines[: result["observations"] - 1]
        assert list(result["posterior"]["hypothesis"].values()) == bowls(
            prefix.count("vanilla"), prefix.count("chocolate") + 1
        )
        lengths.add(len(prefix))
    assert len(lengths) > 3


def test_progress_is_shown_on_a_terminal_and_then_erased(bayes):
    screen, terminal = pty.openpty()
    with start("run", bayes.write(COOKIE), "--format", "json", stderr=terminal) as process:
        send(process, "vanilla\n" * 1234)
        read_until(screen, "1,234 observations read")
        out, _ = process.communicate()
        read_until(screen, " \r")
    os.close(screen)
    os.close(terminal)
    assert json.loads(out)["observations"] == 1234


PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1], shell=True, check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.parametrize("source", ["yes 3 | head -n {}", "(echo roll,id; yes 3,abcdefghij | head -n {})"])
def test_memory_does_not_grow_with_the_stream(bayes, source):
    problem = bayes.write("parameters: {N: [4, 6]}\nlikelihood: {roll: DiscreteUniform(1, N)}")

    def peak(lines):
        command = f"{source.format(lines)} | {subprocess.list2cmdline(COMMAND)} run {problem} --state s.json"
        return int(subprocess.run([sys.executable, "-c", PEAK, command], check=True, capture_output=True).stdout)

    assert peak(24_000_000) < 1.35 * peak(6_000_000)  # a float for each line would double it


def test_a_pause_cannot_change_how_a_number_is_read(bayes):
    problem = bayes.write("parameters: {m: [0, 1]}\nlikelihood: {x: Normal(m, 100)}")
    with start("run", problem, "--format", "jsonl") as process:
        send(process, "x\n1.234\n")
        read_until(process.stdout, "1.234")
        _, err = process.communicate(b"2.500,5\n")
    assert (process.returncode, b"<stdin>:3:" in err, b"decimals or thousands" in err) == (2, True, True)


@pytest.mark.parametrize("path", ["/dev/stdin", "fifo"])
def test_a_pipe_with_a_path_is_saved_as_it_goes_and_on_a_signal(bayes, path):
    os.mkfifo("fifo")
    files = [bayes.write("chocolate\n", name) for name in ("before.txt", "after.txt")]
    sources = ["--data", files[0], "--data", path, "--data", files[1]]
    with start("run", bayes.write(COOKIE), *S, *sources, "--format", "jsonl") as process:
        with open(path if path == "fifo" else os.dup(process.stdin.fileno()), "wb", buffering=0) as pipe:
            pipe.write(b"id,outcome\n1,vanilla\n")
            wait_for(lambda: held(bayes) == {"vanilla": 1, "chocolate": 1})
            pipe.write(b"2,vanilla\n3,vani")
            process.terminate()
            assert process.wait() == 143
        assert b"3 observations of this run, up to line 3" in process.communicate()[1]
    assert bayes.run(COOKIE, *S, "--data", files[0]).refuses("already taken in")
    assert bayes.exact(COOKIE, *S, "--data", files[1]) == bowls(2, 2)


def test_a_live_pipe_is_classified_row_by_row(bayes):
    with start("predict", bayes.write(COOKIE), "-", "--keep", "id", "--jobs", 2) as process:
        send(process, "id,outcome\nfirst,vanilla\n")
        assert read_until(process.stdout, "0.4\n") == "id,Bowl 1,Bowl 2\nfirst,0.6,0.4\n"
        send(process, "second,chocolate\n")
        assert read_until(process.stdout, "\n") == "second,0.333333,0.666667\n"
        assert process.communicate() == (b"", b"")
