title: Was Elvis an identical twin?
description: >
  Elvis Presley had a twin brother. About a third of twins are identical, and those are
  always of the same sex.
source: Downey, Think Bayes 2, chapter 2
hypotheses: {identical: 1/3, fraternal: 2/3}
likelihood:
  twin:
    identical: {brother: 1}
    fraternal: {brother: 1/2, sister: 1/2}
observations: [brother]
expect:
  P(identical): 1/2
