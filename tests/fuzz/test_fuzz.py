import pytest

from bayescli.model.errors import InputError
from tests.fuzz.campaign import Campaign, replayed
from tests.fuzz.running import Case, run_case
from tests.fuzz.targets import TARGETS
from tests.support import COIN


def campaign_of(target, count, folder):
    campaign = Campaign(target, 0, folder, folder / "faults")
    return campaign, list(campaign.run(lambda: campaign.executions < count))


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run_gets_past_the_parser_and_finds_no_fault(target, tmp_path):
    campaign, news = campaign_of(target, 60, tmp_path)
    assert news == []
    assert 0.03 < campaign.accepted < 0.9


def test_a_planted_fault_is_reported_once_and_saved_to_run_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("bayescli.parse.queries._parsed", lambda *_: 1 / 0)
        campaign, news = campaign_of("queries", 20, tmp_path)
        ((place, count),) = campaign.faults.items()
        assert place.startswith("ZeroDivisionError in parse/queries.py:")
        assert count > len(news) == 1
        (saved,) = (tmp_path / "faults" / "queries").iterdir()
        assert replayed(saved, tmp_path).fault.place == place
    assert replayed(saved, tmp_path).fault is None


def spin(*_, **__):
    while True:
        pass


def refuse(*_, **__):
    raise InputError("no")


@pytest.mark.parametrize(
    ("planted", "kind"), [(spin, "hang"), (lambda *_, **__: bytearray(1 << 60), "MemoryError"), (refuse, None)]
)
def test_hangs_and_want_of_memory_are_faults_and_refusals_are_not(planted, kind, tmp_path, monkeypatch):
    monkeypatch.setattr("bayescli.api.loading.read_problem", planted)
    fault = run_case(Case({"p.yaml": COIN.encode()}, ["run", "p.yaml"]), tmp_path, hang=0.5).fault
    assert (fault and fault.place.split()[0]) == kind
