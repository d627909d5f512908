"""MCMC: the log density as a graph, NUTS on it, and the checks of what comes out."""
