title: France 4, Croatia 2
description: >
  Each team scores at its own unknown rate. How sure is it that France is the better
  team, and who would win a rematch?
source: Downey, Think Bayes 2, chapter 8; the rematch is summed over every score
parameters:
  france: {values: linspace(0, 10, 101), prior: Gamma(1.4, 1)}
  croatia: {values: linspace(0, 10, 101), prior: Gamma(1.4, 1)}
likelihood:
  scored: Poisson(france)
  conceded: Poisson(croatia)
observations:
  - {scored: 4, conceded: 2}
queries:
  - P(france > croatia)
  - P(scored > conceded)
expect:
  P(france > croatia): 0.7499
  P(scored > conceded): 0.5710
