title: How many goblins?
description: Up to four goblins strike in the dark, each for one six-sided die of damage. You lose 11 points.
source: after Downey, Think Bayes 2, with made-up data
parameters:
  goblins: 1..4
  die: {values: 1..6, for: 1..4}
observations:
  - likelihood: sum(die[i], i, 1, goblins) == 11
queries: [P(goblins == 3), mean(goblins), "P(die[1] == 6)", evidence]
