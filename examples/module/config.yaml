learnable:
  run: [direction]
  studies:
    direction:
      prices: made/TOY.csv   # the output of the rule make_prices
      selectors: [all]
      models: [logistic]
      splits: {cv_splits: 3}
