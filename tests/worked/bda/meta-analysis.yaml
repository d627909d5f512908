title: A meta-analysis of seven trials
description: >
  Deaths among the treated and the controls give each trial a log odds ratio and its standard
  error. The counts are made up. What is the typical effect, and would a new trial show a benefit?
source: after Gelman and others, Bayesian Data Analysis, chapter 5
parameters:
  mu: Flat()
  tau: {range: [0, inf]}
  theta: {prior: Normal(mu, tau), for: trial}
define:
  effect: logit(died / treated) - logit(controls_died / controls)
  error: sqrt(1/died + 1/(treated - died) + 1/controls_died + 1/(controls - controls_died))
likelihood:
  effect: Normal(theta[trial], error)
observations:
  trial: [1, 2, 3, 4, 5, 6, 7]
  died: [4, 9, 6, 85, 31, 5, 70]
  treated: [45, 130, 80, 1200, 340, 66, 800]
  controls_died: [5, 17, 12, 104, 26, 8, 118]
  controls: [44, 125, 90, 1190, 350, 60, 810]
queries:
  - interval(exp(mu), 0.95)
  - mean(tau)
  - mean(theta[5])
  - P(theta[new] < 0)
