title: Which species of panda?
description: >
  Two species look alike, but have twins at different rates. A mother has twins and then
  a single cub, and an imperfect genetic test says that she is of species A.
source: McElreath, Statistical Rethinking, 2nd edition, exercises 2H1 to 2H4
hypotheses: [A, B]
likelihood:
  birth:
    A: {twins: 10%, single: rest}
    B: {twins: 20%, single: rest}
  test:
    A: {says A: 80%, says B: rest}
    B: {says A: rest, says B: 65%}
observations: [twins, single, says A]
expect:
  P(A): 9/16              # 0.1 x 0.9 x 0.8 against 0.2 x 0.8 x 0.35
