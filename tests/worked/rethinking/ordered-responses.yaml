title: Ordered categories
description: >
  Eighty made-up ratings, from 1 to 3, of how permissible a story's ending is. Does an action
  in the story lower them? The model is a cumulative logit with two ordered cutpoints.
source: after McElreath, Statistical Rethinking, chapter 12
parameters:
  c1: Normal(0, 1.5)
  c2: Normal(0, 1.5)
  b: Normal(0, 0.5)
joint_prior: c1 < c2
likelihood:
  response:
    1: logistic(c1 - b * action)
    2: logistic(c2 - b * action) - logistic(c1 - b * action)
    3: rest
observations:
  - {action: 0, response: 1, times: 8}
  - {action: 0, response: 2, times: 14}
  - {action: 0, response: 3, times: 18}
  - {action: 1, response: 1, times: 17}
  - {action: 1, response: 2, times: 13}
  - {action: 1, response: 3, times: 10}
queries:
  - mean(b)
  - mean(c2 - c1)
  - P(response == 3, action=1)
