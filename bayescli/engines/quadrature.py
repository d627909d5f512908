"""How finely an observed variable is integrated over, by the rule in `model/quadrature.py`."""

LEVELS = range(7)
