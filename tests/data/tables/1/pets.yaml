title: pet, learnt from pets.csv
description: Pooled and weighted naive Bayes, from 120 rows.
target: pet
hypotheses: {cat: 60, dog: 60}
weights:
  size: 1
  room: 1
likelihood:
  size:
    pooling: 0.5
    bins: [2, 3, 4]
    counts:
      cat: [21, 21, 18, 0]
      dog: [0, 15, 15, 30]
  room:
    pooling: 3
    file: pets.tables.json
    digest: 653274ad9cf05a6e
