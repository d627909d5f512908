def test_a_tree_with_no_unknown_to_show_says_so(bayes):
    problem = "parameters: {m: {values: 0..1, for: g}}\nlikelihood: {alarm: 1/4}"
    assert bayes("tree", bayes.write(problem)).refuses("no unknown to show")
