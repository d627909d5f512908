"""The queries, as constants vary."""
