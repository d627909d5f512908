title: Cookies that are not put back
description: >
  The cookie problem again, but each cookie is eaten, so the bowl changes as you draw.
source: a variation on Downey, Think Bayes 2, chapter 2; worked by hand
hypotheses: [Bowl 1, Bowl 2]
likelihood:
  cookie:
    Bowl 1: {vanilla: 30, chocolate: 10}
    Bowl 2: {vanilla: 20, chocolate: 20}
without_replacement: [cookie]
observations: [vanilla, vanilla, chocolate]
expect:
  P(Bowl 1): 87/163       # 30 x 29 x 10 against 20 x 19 x 20
