import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayescli.model.special import log_rising, precise_log_falling
from bayescli.model.weights import Logs, log_of


@given(spare=st.integers(0, 10**14) | st.integers(0, 100), k=st.integers(1, 300))
def test_falling_factorials_agree_with_whole_numbers(spare, k):
    n = spare + k
    with localcontext(prec=50):
        wanted = Decimal(math.perm(n, k)).ln()
        assert abs(precise_log_falling(n, k) - wanted) < Decimal("1e-18")
    assert log_rising(np.array([spare + 1]), np.array([k]))[0] == pytest.approx(float(wanted), rel=1e-14, abs=1e-13)


def test_logs_of_fractions_that_no_float_holds():
    assert log_of(Fraction(1, 10**1000)) == pytest.approx(-1000 * math.log(10))
    assert log_of(1 - Fraction(1, 10**30)) == pytest.approx(-1e-30, abs=0)
    assert log_of(1 - Fraction(1, 10**1000)) < 0


@given(st.lists(st.integers(0, 50), min_size=1, max_size=60).filter(any))
def test_normalised_logs_agree_with_fractions(counts):
    shares = np.exp(Logs.of(map(Fraction, counts)).normalised().data)
    assert shares == pytest.approx([count / sum(counts) for count in counts], rel=1e-13, abs=0)


def test_only_certainty_has_a_log_of_zero():
    assert Logs(np.array([0.0, -np.inf])).normalised().data[0] == 0
    assert Logs(np.array([0.0, -1e6])).normalised().data[0] < 0
