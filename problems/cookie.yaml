title: The cookie problem
description: >
  You pick one of two bowls at random, and draw a vanilla cookie from it.
  Which bowl was it?
source: Downey, Think Bayes 2, chapter 2
hypotheses:               # name: prior
  Bowl 1: 1/2
  Bowl 2: 1/2
likelihood:               # whole numbers are counts
  Bowl 1: {vanilla: 30, chocolate: 10}
  Bowl 2: {vanilla: 20, chocolate: 20}
observations: [vanilla]
expect:
  P(Bowl 1): 3/5
