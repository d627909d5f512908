title: Which of three dice showed a 1?
description: >
  A box holds dice with 6, 8 and 12 sides. One is picked at random and rolled.
source: Downey, Think Bayes 2, chapter 2
hypotheses: [6 sides, 8 sides, 12 sides]
likelihood:
  roll:
    6 sides: &six {1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1}
    8 sides: &eight {<<: *six, 7: 1, 8: 1}
    12 sides: {<<: *eight, 9: 1, 10: 1, 11: 1, 12: 1}
observations: [1]
queries:
  - P(roll > 6)
expect:
  P(6 sides): 4/9
  P(8 sides): 1/3
  P(roll > 6): 7/36       # 1/3 x 2/8 + 2/9 x 6/12
