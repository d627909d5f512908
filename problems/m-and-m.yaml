title: Which bag of M&M's is from 1994?
description: >
  The mix of colours changed in 1995. You have a bag from 1994 and a bag from 1996,
  but cannot tell which is which. The first gives a yellow, and the second a green.
source: Downey, Think Bayes 2, chapter 2
hypotheses: [first is 1994, first is 1996]
likelihood:
  first:
    first is 1994: &old {brown: 30%, yellow: 20%, red: 20%, green: 10%, orange: 10%, tan: 10%}
    first is 1996: &new {blue: 24%, green: 20%, orange: 16%, yellow: 14%, red: 13%, brown: 13%}
  second:
    first is 1994: *new
    first is 1996: *old
observations:
  - {first: yellow, second: green}
expect:
  P(first is 1994): 20/27   # 0.2 x 0.2 against 0.14 x 0.1
