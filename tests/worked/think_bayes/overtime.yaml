title: Hockey, with sudden death
description: >-
  Two teams have played four games. A tie in the fifth goes to whichever scores first,
  which each does in proportion to its rate.
source: after Downey, Think Bayes 2, with made-up data
parameters:
  rate: {prior: "Gamma(9, 3)", for: [home, away]}
define:
  scores_first: rate[home] / (rate[home] + rate[away])
likelihood:
  scored: Poisson(rate[home])
  conceded: Poisson(rate[away])
observations:
  scored: [1, 2, 6, 5]
  conceded: [2, 1, 2, 0]
queries:
  - P(rate[home] > rate[away])
  - mean(scores_first)
  - mean(scores_first if scored == conceded else scored > conceded)
