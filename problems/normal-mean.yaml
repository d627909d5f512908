title: The true weight of a parcel
description: >
  The label says 500 g, give or take 6. Four made-up readings come from scales that err by
  4 g. Precisions add: 1/36 for the label and 4/16 for the readings, whose mean is 510.
source: the normal model with a known spread; worked by hand
parameters:
  weight: Normal(500, 6)
likelihood:
  reading: Normal(weight, 4)
observations: [507, 514, 508, 511]
queries:
  - P(weight > 505)
expect:
  mean(weight): 509
  sd(weight): 1.897367    # the root of 3.6
  sd(reading): 4.427189   # the root of 3.6 + 16
