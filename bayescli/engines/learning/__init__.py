"""Likelihoods and their weights, estimated from labelled rows."""
