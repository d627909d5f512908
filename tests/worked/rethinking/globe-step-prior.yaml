title: Globe tossing with a step prior
description: >
  A globe is tossed nine times, and lands on water in six. How much of it is water, if we are
  sure beforehand that it is at least half?
source: after McElreath, Statistical Rethinking, chapter 2
parameters:
  p: {range: [0, 1], prior: 0 if p < 0.5 else 2}
likelihood:
  toss: {W: p, L: 1 - p}
observations: [W, L, W, W, W, L, W, L, W]
queries:
  - mean(p)
  - map(p)
  - interval(p, 0.89)
  - hdi(p, 0.89)
  - P(toss == W)
  - log_evidence
