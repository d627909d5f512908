import sys

import pytest

from bayescli.answers.workers import Spread, Workers


def test_more_jobs_than_cores_take_no_more_tasks_ahead(monkeypatch):
    monkeypatch.setattr("bayescli.model.threads.cores", lambda: 10)
    tasks = iter(range(5000))
    with Workers(Spread(1024)) as workers:
        assert next(workers.in_order(str, tasks)) == (0, "0")
    assert next(tasks) == 2 * 10 + 1


@pytest.mark.parametrize(("platform", "jobs"), [("win32", 61), ("linux", 100)])
def test_windows_gets_no_more_processes_than_python_allows_it(monkeypatch, platform, jobs):
    monkeypatch.setattr("bayescli.model.threads.cores", lambda: 128)
    monkeypatch.setattr(sys, "platform", platform)
    assert Workers(Spread(100), in_processes=True).jobs == jobs
