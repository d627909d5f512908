"""The problem as plain data, and the numbers it is computed in."""
