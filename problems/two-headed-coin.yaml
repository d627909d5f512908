title: Is it the two-headed coin?
description: >
  One coin in a jar of 1,000 has two heads. You take a coin and toss ten heads in a row.
source: a classic puzzle; worked by hand
hypotheses: {two-headed: 1, fair: 999}
likelihood:
  toss:
    two-headed: {heads: 1, tails: 0}
    fair: {heads: 1/2, tails: 1/2}
observations: [heads*10]
queries:
  - P(heads)
expect:
  P(two-headed): 1024/2023    # 2^10 against 999
  P(heads): 3047/4046
