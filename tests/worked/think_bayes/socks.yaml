title: Socks from two drawers
description: From a drawer picked at random, you take two black socks. Which drawer is it, and what comes next?
source: after Downey, Think Bayes 2, with made-up data
hypotheses: [top, bottom]
likelihood:
  sock:
    top: {black: 4, white: 4}
    bottom: {red: 2, green: 2, black: 2}
without_replacement: [sock]
observations: [black, black]
queries: [P(top), P(black), P(top | next red), evidence]
