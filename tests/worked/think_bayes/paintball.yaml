title: Paintball
description: Someone hidden in a room 30 feet by 50 fires at random angles, and hits one wall five times. Where are they?
source: after Downey, Think Bayes 2, with made-up data
parameters:
  across: Uniform(0, 30)
  away: Uniform(1, 50)
likelihood:
  hit: Cauchy(across, away)
observations: [7, 11, 12, 14, 22]
queries: [mean(across), mean(away), P(away < 10), P(10 < hit < 20)]
