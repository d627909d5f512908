GROUP = "parameters:\n  w: {values: [1], for: 1..70}\nlikelihood:\n  y: Normal(%s, 1)"


def test_many_unknowns_with_one_value_each_are_solved_apart(bayes):
    assert bayes.ask(GROUP % "w[1]", "mean(w[70])", "2") == 1


def test_they_do_not_fit_in_one_grid(bayes):
    assert bayes.run(GROUP % "sum(w[i], i, 1, 70)", "2").refuses("limit of 28")


def test_nor_do_as_many_nested_sums(bayes):
    nested = "sum(" * 40 + "".join(f"i{n} * " for n in range(40)) + "1" + "".join(f", i{n}, 1, 1)" for n in range(40))
    assert bayes.run(GROUP % nested, "2").refuses("limit of 28")
