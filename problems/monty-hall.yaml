title: The Monty Hall problem
description: >
  A car is behind one of three doors, and you hold door 1. The host always opens
  another door with no car behind it, and now opens door 3. Should you switch?
  Try --set habit=1 for a host who opens door 3 whenever he can.
source: Downey, Think Bayes 2, chapter 2
constants:
  habit: 1/2              # how often he opens door 3 when he has the choice
hypotheses: [door 1, door 2, door 3]
likelihood:
  host:
    door 1: {opens 2: rest, opens 3: habit}
    door 2: {opens 3: 1}
    door 3: {opens 2: 1}
observations: [opens 3]
expect:
  P(door 1): 1/3
  P(door 2): 2/3
