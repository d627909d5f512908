"""Answers about continuous unknowns."""
