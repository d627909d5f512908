PROBLEM = """\
hypotheses: [a, b]
likelihood: {y: "StudentT(0, 1, 1)"}
decision: {utility: {go: {a: 4, b: 0}, stay: 1}}
"""


def test_a_decision_stands_where_nothing_can_be_observed(bayes):
    assert bayes.ask(PROBLEM, "utility(go)") == 2
    assert bayes.run(PROBLEM, "-q", "value_of(y)").refuses("no next value")
