# cookie.json: monday.txt, which is the line vanilla*3; then, with --exact, chocolate and evidence of 3 to 2.
hypotheses: [Bowl 1, Bowl 2]
likelihood:
  Bowl 1: {vanilla: 30, chocolate: 10}
  Bowl 2: {vanilla: 20, chocolate: 20}
