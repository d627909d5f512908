"""Unknowns with no list of values: closed forms, linear regression and quadrature."""
