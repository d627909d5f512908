from tests.fuzz.running import Case, run_case


def test_rounding_noise_does_not_cut_an_hdi_into_ever_more_pieces(tmp_path):
    problem = b"parameters: {p: 'Beta(1, 1)', q: 'Beta(1, 1)'}\nlikelihood:\n  y: Bernoulli(q)"
    result = run_case(Case({"p.yaml": problem}, ["run", "p.yaml", "-q", "hdi(p, 50% | next y == 1)"]), tmp_path, 20)
    assert result.fault is None
    assert "too flat" in result.output
