"""--jobs, and --cluster against a real scheduler and workers on loopback."""

import json
import random
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client
from scipy import stats

from tests.support import COOKIE, LINE, PROBLEMS, csv_text, environment, labelled, line_evidence, start

# Each row costs the whole grid, so the workers work out likelihoods, and do not only count.
HEAVY = LINE.replace("Normal(slope * x, sd)", "{formula: 'pdf(Cauchy(slope * x, sd), y)'}")


def write_parts(bayes, count, length):
    randomly = random.Random(2)
    parts = [[(randomly.random(), randomly.gauss(0, 2)) for _ in range(length)] for _ in range(count)]
    for at, rows in enumerate(parts):
        bayes.write("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows), f"part{at}.csv")
    return [row for rows in parts for row in rows]


@pytest.mark.parametrize(("problem", "family"), [(LINE, stats.norm), (HEAVY, stats.cauchy)])
def test_the_number_of_jobs_changes_no_byte(bayes, problem, family):
    rows = write_parts(bayes, 5, 2500)
    results = [bayes.run(problem, "--data", "part*", "--format", "json", "--jobs", jobs) for jobs in (1, 2, 7)]
    assert results[0].json["log_evidence"] == line_evidence(rows, family=family)
    assert results[0] == results[1] == results[2]


def test_checks_come_in_order_however_many_jobs(bayes):
    bayes.write(COOKIE + "expect: {P(Bowl 1): 0.9}", "wrong.yaml")

    def check(jobs):
        with start("check", PROBLEMS, "wrong.yaml", "missing.yaml", "--jobs", jobs) as process:
            return *process.communicate(), process.returncode

    assert check(1) == check(3)
    assert check(3)[2] == 2
    assert bayes("check", "wrong.yaml", "--jobs", 0).refuses("--jobs")


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at.json")
        self.client = Client(scheduler_file=str(folder / "at.json"), set_as_default=False)
        self.address = self.client.scheduler.address

    def dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment(), **quiet))
        return self.processes[-1]

    def workers(self, count):
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0", "--local-directory", "."]
        workers = {f"w{at}": self.dask("worker", self.address, *options, "--name", f"w{at}") for at in range(count)}
        self.client.wait_for_workers(count)
        found = self.client.scheduler_info()["workers"]
        return {address: workers[worker["name"]] for address, worker in found.items()}

    def kill_one_at_work(self, workers, process):
        while process.poll() is None:
            for address, tasks in self.client.processing().items():
                if len(tasks) > 1:  # the first task, which only asks for the version, comes alone
                    workers[address].kill()
                    return
            time.sleep(0.005)
        raise AssertionError("the run ended before a worker could be killed")


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("elsewhere"))
    yield cluster
    cluster.client.close()
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_bytes_even_if_a_worker_is_killed(bayes, cluster):
    workers = cluster.workers(2)
    rows = write_parts(bayes, 16, 4000)
    arguments = ["run", bayes.write(HEAVY), "--data", "part*", "--format", "json"]
    local = bayes(*arguments)
    assert local.json["log_evidence"] == line_evidence(rows, family=stats.cauchy)
    with start(*arguments, "--cluster", cluster.address) as process:
        cluster.kill_one_at_work(workers, process)
        out, err = process.communicate()
    assert (process.returncode, out.decode(), err) == (0, local.out, b"")
    assert len(cluster.client.nthreads()) == 1

    bayes.write("x,y\n1,2\n1,two\n", "part9.csv")
    bayes.write("outcome\nvanilla\n", "lessons/a.csv")
    bayes.write(COOKIE + "observations: {file: a.csv}\nexpect: {P(Bowl 1): 3/5}", "lessons/own.yaml")
    for command in (arguments, ["check", PROBLEMS, "lessons"]):
        with start(*command, "--cluster", cluster.address) as process:
            out, err = process.communicate()
        assert (process.returncode, out.decode(), err.decode()) == bayes(*command, "--jobs", 1)


def test_a_cluster_needs_no_samples_file(bayes, cluster):
    cluster.workers(1)
    write_parts(bayes, 3, 4000)
    bayes.write("e\n-1\n0\n3\n", "e.csv")
    problem = "samples: {e: {file: e.csv}}\nparameters: {m: [0, 0.01]}\nlikelihood: {y: 'pdf(KDE(e), y - m)'}\n"
    paths = [bayes.write(problem + "expect: {mean(m): 0.005}", f"{name}.yaml") for name in "abc"]
    for command in (["run", paths[0], "--data", "part*", "--format", "json"], ["check", *paths]):
        with start(*command, "--cluster", cluster.address) as process:
            out, err = process.communicate()
        assert (process.returncode, out.decode(), b"cluster failed" in err) == (0, bayes(*command).out, False)


def test_with_its_last_worker_gone_the_rest_is_done_here(bayes, cluster):
    workers = cluster.workers(1)
    rows = write_parts(bayes, 12, 4000)
    with start(
        "run", bayes.write(HEAVY), "--data", "part*", "--format", "json", "--cluster", cluster.address
    ) as process:
        cluster.kill_one_at_work(workers, process)
        out, err = process.communicate()
    assert json.loads(out)["log_evidence"] == line_evidence(rows, family=stats.cauchy)
    assert b"the rest was done here" in err


def test_a_cluster_learns_and_predicts_the_same_bytes(bayes, cluster):
    cluster.workers(1)
    for at in range(4):
        bayes.write(csv_text(**labelled(300, at)), f"part{at}.csv")
    files = [bayes.folder / name for name in ("model.yaml", "model.tables.json")]
    learn = ["learn", "part*", "--target", "label", "-o", "model.yaml", "--feature", "street,size,at"]
    learn += ["--feature", "late=hour(at) > 12"]
    local, written = bayes(*learn, "--jobs", 1), [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    with start(*learn, "--cluster", cluster.address) as process:
        out, err = process.communicate()
    assert (process.returncode, out.decode(), err.decode()) == local
    assert [file.read_bytes() for file in files] == written
    assert cluster.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 1
    predict = ["predict", "model.yaml", "part*"]
    with start(*predict, "--cluster", cluster.address) as process:
        out, err = process.communicate()
    assert (process.returncode, out.decode()) == bayes(*predict, "--jobs", 1)[:2]
    assert out.count(b"\n") == 1201


def test_a_cluster_that_cannot_be_used(bayes, monkeypatch):
    monkeypatch.setattr("bayescli.answers.cluster._PATIENCE_SECONDS", 0.2)
    with socket.socket() as ours:  # bound, so that no other program has the port, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert bayes.run(COOKIE, "--cluster", address).refuses("cannot reach", address)
    assert bayes.run(COOKIE, "--cluster", "").refuses("cannot reach")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert bayes.run(COOKIE, "--cluster", address).refuses("pip install '.[cluster]'")
