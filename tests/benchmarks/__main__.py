"""Times `bayes` beside other ways of doing the same jobs: `python3 -m tests.benchmarks [WORD...]`.

It installs the checkout and the peers in an environment of their own, and runs the jobs whose names hold a WORD.
The words `cluster` and `accuracy` print tables of their own, and so does `pairings`, which runs only if named.
Each figure is the median of whole processes, run in turn with the other side's. Nothing else should be running.
"""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import cluster
from tests.benchmarks.jobs import JOBS

ROOT = Path(__file__).parents[2]
ENVIRONMENT = ROOT / ".venv-benchmarks"
PEERS = ["empiricaldist", "numpyro", "openpyxl", "pandas", "pymc", "scikit-learn", "scipy"]
SECONDS_A_JOB = 4
FEWEST_ROUNDS = 3
MOST_SECONDS = 10  # a job this slow varies little


def install():
    if not ENVIRONMENT.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    pip = [ENVIRONMENT / "bin/python", "-m", "pip", "install", "-q"]
    subprocess.run([*pip, f"{ROOT}[cluster,mcmc]", *PEERS], check=True)
    subprocess.run([*pip, "--force-reinstall", "--no-deps", ROOT], check=True)


def measure(command, folder):
    """Seconds; the largest process's peak memory in megabytes; and seconds of processor time."""
    # Settings that users do not have, and that would slow one side or the other.
    unset = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "XLA_FLAGS")
    settings = {name: value for name, value in os.environ.items() if name not in unset}
    settings |= {"PATH": f"{ENVIRONMENT}/bin:{os.environ['PATH']}", "PEERS": str(Path(__file__).parent / "peers")}
    settings |= {"BAYES_CACHE": str(folder / "cache")}
    with open(folder / "output.txt", "wb") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, shell=True, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit {process.returncode}: {command}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), usage.ru_utime + usage.ru_stime


def prepare(folder, commands):
    """In a process of its own, so that the inputs do not count towards the memory of those that are measured."""
    script = f"from tests.benchmarks.inputs import write; write({str(folder)!r}, {commands!r})"
    subprocess.run([ENVIRONMENT / "bin/python", "-c", script], cwd=ROOT, check=True)


def compare(job, folder):
    if job.needs and not job.needs.exists():
        return f"| {job.name} | | | skipped: there is no {job.needs} | | | {job.target} |"
    prepare(folder, f"{job.ours} {job.theirs}")
    answers, first = [], []
    for command in (job.ours, job.theirs):  # also warms the caches
        first += measure(command, folder)
        answers.append(job.answer and job.answer(folder / "output.txt"))
    if job.answer and abs(answers[0] - answers[1]) > job.agree_within * abs(answers[1]):
        sys.exit(f"{job.name}: the two sides disagree: {answers}")
    rounds, began = [], time.perf_counter()
    if first[3] > 2 * MOST_SECONDS:  # cold caches are nothing to it
        rounds, began = [(*measure(job.ours, folder), *first[3:])], began - first[3]
    while (spent := time.perf_counter() - began) < SECONDS_A_JOB or (
        len(rounds) < FEWEST_ROUNDS and spent < MOST_SECONDS
    ):
        rounds.append((*measure(job.ours, folder), *measure(job.theirs, folder)))
    ours, memory, _, theirs, *_ = map(statistics.median, zip(*rounds, strict=True))
    speed = f"{theirs / ours:.1f}× as fast" if job.is_peer else f"{ours / theirs:.2f}× as long"
    return f"| {job.name} | {ours:.2f} | {memory:.0f} | {job.against} | {theirs:.2f} | {speed} | {job.target} |"


def main(words):
    install()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    jobs = [job for job in JOBS if not words or any(word in job.name for word in words)]
    if jobs:
        print("| job | seconds | MB | against | seconds | ratio | target |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for job in jobs:
            print(compare(job, Path(folder)), flush=True)
        if not words or "cluster" in words:
            prepare(Path(folder), " ".join(cluster.JOBS.values()))
            print(*cluster.table(ENVIRONMENT / "bin", Path(folder), measure), sep="\n")
    for name in sorted({"accuracy", "pairings"}.intersection(words or ["accuracy"])):
        print(flush=True)
        subprocess.run([ENVIRONMENT / "bin/python", "-m", f"tests.benchmarks.{name}"], cwd=ROOT, check=True)


main(sys.argv[1:])
