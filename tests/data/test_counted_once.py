"""A file's observations count once, whichever ways it comes in."""

from tests.support import COOKIE, bowls

S = ("--state", "s.json")
OWN = COOKIE + "observations: {file: a.csv}"


def test_the_problems_own_file_cannot_be_appended_to_itself(bayes):
    bayes.write("outcome\nvanilla\n", "a.csv")
    bayes.write("outcome\nchocolate\n", "b.csv")
    for path in ("./a.csv", "*.csv"):
        assert bayes.run(OWN, "--data", path, "--append").refuses("a.csv", "count twice")
    assert bayes.exact(OWN, "--data", "a.csv") == bowls(1, 0)
    assert bayes.exact(OWN, "--data", "b.csv", "--append") == bowls(1, 1)


def test_nor_to_a_state_that_holds_it(bayes):
    bayes.write("outcome\nvanilla\n", "a.csv")
    assert bayes.exact(OWN, "--data", "a.csv", *S) == bowls(1, 0)
    assert bayes.run(OWN, *S, "--append").refuses("a.csv", "already taken in", "--append")
    assert bayes("sample", "problem.yaml", *S, "--append").refuses("already taken in")
    bayes.write("outcome\nvanilla\nvanilla\n", "a.csv")
    assert bayes.run(OWN, *S, "--append").refuses("already taken in", "--append")
    bayes.write("outcome\nchocolate\n", "a.csv")
    assert bayes.exact(OWN, *S, "--append") == bowls(1, 1)


def test_a_file_that_gave_nothing_is_read_once_it_has_grown(bayes):
    bayes.write("outcome\nchocolate\n", "b.csv")
    assert bayes.exact(COOKIE, "--data", bayes.write("outcome\n", "a.csv"), "--data", "b.csv", *S) == bowls(0, 1)
    assert bayes.exact(COOKIE, "--data", bayes.write("outcome\nvanilla\n", "a.csv"), *S) == bowls(1, 1)
    for name in ("a.csv", "b.csv"):
        assert bayes.run(COOKIE, "--data", name, *S).refuses("already taken in")
