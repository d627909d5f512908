title: Three defects in a sample of fifty
description: >
  One lot in ten is bad, with 10% defects where a good one has 1%.
  Only the counts matter, so the observations are a tally.
source: invented figures; worked by hand
hypotheses: [good lot, bad lot]
priors: {good lot: 90%, bad lot: 10%}
likelihood:
  part:
    good lot: {ok: rest, defect: 1%}
    bad lot: {ok: rest, defect: 10%}
observations: {ok: 47, defect: 3}
expect:
  P(bad lot): 55.75%      # odds of 1:9, times 10^3, times (90/99)^47
