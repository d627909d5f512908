"""The Bayesian calculator for the command line."""

__version__ = "0.3.0"
