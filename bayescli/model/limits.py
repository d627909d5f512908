"""Every limit of size and nesting. docs/limits.md states them, and a test keeps it true."""

FILE_BYTES = 64_000_000
YAML_DEPTH = 50
YAML_VALUES = 10_000_000  # with aliases expanded
LINE_CHARACTERS = 16_000_000
NUMBER_DIGITS = 4_000  # an exponent counts as that many digits
FORMULA_CHARACTERS = 10_000
FORMULA_DEPTH = 50
QUERY_CASES = 20_000
OBSERVATIONS = 10**15  # counts stay exact in a float
URN_ITEMS = 10**15
LOG_LIKELIHOOD = 10**15
EXACT_DIGITS = 20_000
EXACT_TOTAL_DIGITS = 5_000_000
TREE_NODES = 100_000
TREE_DEPTH = 200
TREE_PROBABILITIES = 5_000_000
