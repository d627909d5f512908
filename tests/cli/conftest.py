import signal

import pytest


@pytest.fixture(autouse=True)
def _fail_instead_of_hanging():
    def fail(*_):
        raise TimeoutError("the command did not answer")

    before = signal.signal(signal.SIGALRM, fail)
    signal.alarm(120)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)
