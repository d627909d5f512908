title: Which die is being rolled?
description: >
  A box holds dice with 4, 6, 8, 12 and 20 sides. One is rolled seven times.
  Which is it, and could the next roll be above 8?
source: Downey, Think Bayes 1, chapter 3
parameters:
  sides: [4, 6, 8, 12, 20]
likelihood:
  roll: DiscreteUniform(1, sides)
observations: [6, 6, 8, 7, 7, 5, 4]
queries:
  - P(roll > 8)
expect:
  P(sides == 8): 0.9432
  P(sides == 6): 0
