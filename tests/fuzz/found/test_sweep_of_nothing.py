def test_a_sweep_with_no_unknown_to_show_says_so(bayes):
    problem = "constants: {c: 1}\nparameters: {m: {values: 0..1, for: g}}\nlikelihood:\n  y: Normal(0, c)"
    assert bayes("sweep", bayes.write(problem), "c=1,2").refuses("no unknown to show")
