"""Labelled rows, read once and kept column by column."""
