# shops.json, with --by shop. North: y = sin(9 x) at x = 0, 0.001, ... 2.999. South: x=2,y=1 twice; x=1,y>3; and
# evidence 1 + m.
parameters: {s: [2, 1], m: 0..1}
likelihood:
  y: Normal(m * x, s)
