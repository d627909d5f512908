title: What is the bicycle worth?
description: >
  A second-hand shop's last fifteen bicycles went for these prices: most were town bikes, and some were racers.
  You guess 560 for the next one, and your guesses are off by about 90.
source: made-up prices, after the Price is Right problem in Downey, Think Bayes 2
samples:
  prices: [310, 345, 360, 380, 395, 420, 430, 455, 480, 520, 690, 720, 745, 790, 860]
parameters:
  price: {prior: KDE(prices), range: [0, inf]}
likelihood:
  guess: Normal(price, 90)
observations: [560]
queries:
  - P(price > 600)
expect:                   # scipy.stats.gaussian_kde, and Simpson's rule
  mean(price): 539.553
  P(price > 600): 0.24846
