title: Lions, tigers, bears, and what else?
description: >-
  You see three lions, two tigers and a bear. The species' shares have a flat Dirichlet prior, and are integrated out
  by hand. Given their number, the next animal is of a new one with chance (species - 3) / (species + 6).
source: after Downey, Think Bayes 2, with made-up data
parameters:
  species: 3..10
observations:
  - likelihood: choose(species, 3) * gamma(species) / gamma(species + 6)
queries: [P(species == 3), mean(species), mean((species - 3) / (species + 6))]
