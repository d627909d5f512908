"""Answers from draws, each with its Monte Carlo error."""
