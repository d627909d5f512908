"""Every limit of size and nesting. docs/limits.md states them, and a test keeps it true."""

FILE_BYTES = 64_000_000
YAML_DEPTH = 50
YAML_VALUES = 10_000_000  # with aliases expanded
LINE_CHARACTERS = 16_000_000
NUMBER_DIGITS = 4_000  # an exponent counts as that many digits
FORMULA_CHARACTERS = 10_000
FORMULA_DEPTH = 50
OBSERVATIONS = 10**15  # counts stay exact in a float
URN_ITEMS = 10**15
LOG_LIKELIHOOD = 10**15
EXACT_DIGITS = 20_000
EXACT_TOTAL_DIGITS = 5_000_000
TREE_NODES = 100_000
TREE_DEPTH = 200
TREE_PROBABILITIES = 5_000_000
FORMULA_PARTS = 50_000  # with definitions and sums over parameters written out
SUM_TERMS = 10_000_000  # nested sums multiply
SUM_WORK = 5_000_000_000  # terms times cells
CONSTANT_EXPONENT = 1_000_000
GRID_CELLS = 50_000_000
EXACT_CELLS = 300_000
QUERY_POINTS = 2_000_000_000
GROUPS = 100_000
SAMPLES = 1_000_000_000
