title: A positive test for a rare disease
description: >
  One person in a hundred has the disease, and the test is right 95 times in a hundred.
  Most positive results are still false. Try --set prevalence=10%.
source: Downey, Bite Size Bayes, notebook 5
constants:
  prevalence: 1%
  sensitivity: 95%
  specificity: 95%
hypotheses: {sick: prevalence, healthy: rest}
likelihood:
  test:
    sick: {positive: sensitivity, negative: rest}
    healthy: {positive: rest, negative: specificity}
observations: [positive]
queries:
  - bayes_factor(sick)
  - P(sick | next positive)
expect:
  P(sick): 19/118                   # 95 true positives beside 495 false ones
  bayes_factor(sick): 19
  P(sick | next positive): 361/460  # odds of 1:99, times 19 twice
