title: Light bulbs
description: >-
  Of twelve bulbs, one died unseen between two inspections, and four outlasted the trial.
  How many of 100 new ones will be dead after 1,000 hours?
source: after Downey, Think Bayes 2, with made-up data
parameters:
  shape: Uniform(1, 10)
  scale: Uniform(500, 3000)
likelihood:
  life: Weibull(shape, scale)
  dead: Binomial(100, cdf(Weibull(shape, scale), 1000))
observations:
  - life: [840, 1010, 1150, 1230, 1320, 1410, 1480, 600..800]
  - {life: "> 1500", times: 4}
queries: [mean(shape), mean(life), P(life < 1000), mean(dead), P(dead > 30)]
