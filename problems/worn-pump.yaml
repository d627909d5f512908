title: Repair, run on, or inspect first?
description: >
  A pump may be worn. Repairs cost the same either way, and a worn pump that is left fails at great cost.
  Try the observation noisy, --break-even, or bayes sweep with chance=5%..40% step 5%.
source: arithmetic
constants: {chance: 15%, repair: 400, failure: 2000}
hypotheses: {worn: chance, sound: rest}
likelihood:
  listening:
    worn: {noisy: 70%, quiet: 30%}
    sound: {noisy: 20%, quiet: 80%}
  oil sample:
    worn: {metal: 95%, clean: 5%}
    sound: {metal: 5%, clean: 95%}
decision:
  utility:
    repair: -repair
    run on: {worn: -failure, sound: 0}
expect:
  best_option: run on
  utility(run on): -300
  value_of(listening): 100
  value_of(oil sample): 211
