"""From a tally of observations to a posterior: one file for each method."""
