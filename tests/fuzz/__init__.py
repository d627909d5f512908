"""Seeded fuzzing of the five parsers, and of all that lies behind them: `python -m tests.fuzz --help`."""
