title: Does type O blood at the scene point to Oliver?
description: >
  Two people left blood at a crime scene, of types O (60% of people) and AB (1%).
  Oliver has type O. The match is, surprisingly, evidence that he was not there.
source: MacKay, Information Theory, Inference, and Learning Algorithms, section 3.4
constants: {type_o: 60%, type_ab: 1%}
hypotheses: [present, absent]
observations:
  - note: traces of types O and AB
    likelihood:
      present: type_ab                  # one stranger left the AB
      absent: 2 * type_o * type_ab      # two strangers, in either order
queries:
  - bayes_factor(present)
expect:
  bayes_factor(present): 5/6
