title: The ten coins I looked at show heads
description: >
  Eleven fair coins are tossed, and you uncover ten at random: all heads. That says nothing
  about the last coin, because a lone tail would probably have been found. Compare
  at-least-ten-heads.
source: a classic puzzle; worked by hand
parameters:
  heads: {values: 0..11, prior: Binomial(11, 1/2)}
likelihood:
  seen: Hypergeometric(11, heads, 10)
observations: [10]
queries:
  - P(heads == 11)
expect:
  P(heads == 11): 1/2
