title: At least ten of eleven coins show heads
description: >
  A friend tosses eleven fair coins, looks at all of them, and truthfully answers yes to
  "are there at least ten heads?". There are eleven ways to have one tail and only one to
  have none, so all heads is unlikely. Compare ten-drawn-heads.
source: a classic puzzle; worked by hand
parameters:
  heads: {values: 0..11, prior: Binomial(11, 1/2)}
observations:
  - likelihood: heads >= 10
queries:
  - P(heads == 11)
expect:
  P(heads == 11): 1/12
