# sums.json: for each i from 0 to 2999, the row x = i / 1000, y = sin(9 x), hours = 1 + x, faults = i mod 5; then t = 1 and t = 4.
parameters:
  a: Normal(0, 2)
  b: Normal(0, 3)
  rate: Gamma(2, 1)
  centre: Normal(0, 5)
likelihood:
  y: Normal(a + b * x, 1)
  faults: Poisson(rate * hours)
  t: Cauchy(centre, 1)
