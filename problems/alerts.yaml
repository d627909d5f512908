title: What is failing, given the alerts?
description: >
  Each alert is a yes-or-no event, with a chance of firing under each cause.
  An alert that stays quiet is evidence too.
source: invented figures; worked by hand
hypotheses: {database: 10%, network: 10%, nothing: rest}
likelihood:
  latency: {database: 90%, network: 60%, nothing: 5%}
  errors: {database: 70%, network: 20%, nothing: 1%}
observations: [latency, not errors]
queries:
  - P(database or network)
expect:
  P(database): 45/191     # 270 against 480 and 396, in ten thousand
  P(database or network): 125/191
