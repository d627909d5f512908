title: Prison sentences
description: >-
  A court gives one, two or three years in the ratios 6:3:1, 1:1:1 or 1:3:6. A visitor meets prisoners
  in proportion to how long they stay, so each count is multiplied by its years.
source: after Downey, Think Bayes 2, with made-up data
hypotheses: [lenient, even, harsh]
likelihood:
  years:
    lenient: {1: 6 * 1, 2: 3 * 2, 3: 1 * 3}
    even: {1: 1 * 1, 2: 1 * 2, 3: 1 * 3}
    harsh: {1: 1 * 1, 2: 3 * 2, 3: 6 * 3}
observations: [3, 2, 3, 1]
queries: [P(harsh), bayes_factor(even), mean(years)]
