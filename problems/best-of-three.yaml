title: Is the die loaded, if you hear only the best of three?
description: >
  A player rolls a die three times and calls out the highest. It is either fair, or shows a 6 three times as
  often as any other face. The calls are 6, 5 and 6.
source: arithmetic
hypotheses: [fair, loaded]
likelihood:
  roll:
    fair: {1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1}
    loaded: {1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 3}
  best: Max(roll, 3)
observations: {best: [6, 5, 6]}
queries:
  - P(best == 6)
  - mean(best)
expect:
  # Of 6^3 fair throws, 6^3 - 5^3 = 91 have a best of 6, and 5^3 - 4^3 = 61 of 5. Of 8^3 loaded ones, 387 and 61.
  odds(loaded): (387/512)^2 * (61/512) / ((91/216)^2 * (61/216))
  P(best == 6 | fair): 91/216
  mean(best): 5.30515
