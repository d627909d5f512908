title: An adaptive test
description: Each question has four choices, so a guess is right one time in four. Which question would tell more?
source: after Downey, Think Bayes 2, with made-up data
parameters:
  ability: Normal(500, 100)
likelihood:
  correct: 0.25 + 0.75 * logistic((ability - difficulty) / 100)
observations:
  difficulty: [500, 560, 620, 580]
  correct: [yes, yes, no, yes]
queries:
  - mean(ability)
  - sd(ability)
  - P(correct, difficulty=600)
  - information(correct, difficulty=500)
  - information(correct, difficulty=700)
