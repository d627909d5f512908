title: Milk energy by clade
description: >
  An index variable gives each clade its own mean of standardised milk energy. The figures are
  made up. What matters is the contrast between two clades, not whether their intervals overlap.
source: after McElreath, Statistical Rethinking, chapter 5
parameters:
  a: {prior: Normal(0, 0.5), for: clade}
  sigma: Exponential(1)
likelihood:
  energy: Normal(a[clade], sigma)
observations:
  clade: [Ape, Ape, Ape, New World, New World, New World, Old World, Old World, Lemur, Lemur]
  energy: [-0.9, -0.4, -0.6, 0.3, 1.0, 0.1, 1.4, 0.6, -1.0, -0.5]
queries:
  - mean(a[Ape] - a[New World])
  - interval(a[Ape] - a[New World], 0.89)
  - P(a[Old World] > a[New World])
  - interval(energy, clade=Ape)
  - log_evidence
