title: Faults at ten sites
description: >
  Made-up counts of faults, from sites that have run for a few weeks or for years. Each site has its
  own rate, and all are drawn from one distribution, so a new site borrows from the old ones.
source: the rates integrated out as negative binomials, then a sum over typical and shape
parameters:
  typical: LogNormal(-3, 1)
  shape: Gamma(2, 0.2)
  rate: {prior: Gamma(shape, shape / typical), for: site}
likelihood:
  faults: Poisson(rate[site] * weeks)
observations:
  - {site: Alder, weeks: 12, faults: 1}
  - {site: Birch, weeks: 340, faults: 30}
  - {site: Cedar, weeks: 95, faults: 5}
  - {site: Elm, weeks: 20, faults: 1}
  - {site: Fir, weeks: 210, faults: 13}
  - {site: Hazel, weeks: 58, faults: 4}
  - {site: Larch, weeks: 5, faults: 0}
  - {site: Maple, weeks: 150, faults: 5}
  - {site: Oak, weeks: 33, faults: 2}
  - {site: Pine, weeks: 480, faults: 22}
queries:
  - P(rate[Birch] > rate[Pine])
expect:
  mean(typical): 0.0593 +- 0.002
  mean(rate[Larch]): 0.0574 +- 0.004
  mean(rate[Birch]): 0.0772 +- 0.003
  P(rate[Birch] > rate[Pine]): 0.971 +- 0.03
