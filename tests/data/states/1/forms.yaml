# forms.json: the one observation g=a,k=1,side=up,mood=calm,die>1,t=1/2,size=3,day=2020-03-01,ball=red.
# It has each kind of law and formula, since a state is tied to its likelihood by a digest of them.
constants: {c: 2}
hypotheses: [one, two]
parameters:
  p: {values: [1/4, 1/2], for: g}
  w: {values: [1, 2], for: 0..1}
  kind: [calm, wild]
define: {big: size > c}
likelihood:
  k: {one: "Binomial(2, p[g])", two: Poisson(c)}
  side: {up: "w[0] / 4", down: rest}
  mood: {formula: "3/4 if mood == kind else 1/4", values: [calm, wild]}
  die: {1: 1/2, 2: 1/4, 3: 1/4}
  t: {formula: "sum(w[i], i, 0, 1) * t^(w[0] + w[1] - 1)", range: [0, 1]}
  big: Bernoulli(1/2 if side == up and g != "b" else sum(1, j, 1, month(day)) / 12)
  ball: {one: {red: 1, blue: 1}, two: {red: 1, blue: 3}}
without_replacement: [ball]
