title: What to bid for the showcase
description: >-
  You win the prizes if your bid is not over their price, and your rival's is over it or further below.
  The rival bids too low by 4,000, give or take 5,000.
source: after Downey, Think Bayes 2, with made-up data
parameters:
  price: Normal(30000, 5000)
likelihood:
  guess: Normal(price, 4000)
observations: [24000]
decision:
  options: {bid: 15000..35000 step 500}
  utility: price * (bid <= price) * (cdf(Normal(4000, 5000), 0) + sf(Normal(4000, 5000), price - bid))
queries: [mean(price), best_option, utility(20000), utility(26000)]
