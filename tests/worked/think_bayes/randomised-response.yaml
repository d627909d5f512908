title: Randomised response
description: Each person tosses a coin in private. On heads they say yes, and on tails they say truly whether they cheat.
source: after Downey, Think Bayes 2, with made-up data
constants: {heads: 1/2}
parameters:
  cheat: Beta(1, 1)
likelihood:
  answer: {yes: heads + (1 - heads) * cheat, no: rest}
observations: {yes: 39, no: 21}
queries: [mean(cheat), mode(cheat), interval(cheat), P(cheat > 0.5), P(yes)]
