# Both default studies with few fits, for the install, version and Slurm checks.
studies:
  market_cap: {features: [complex_5, raw], baselines: [volatility], sweep: {terms: []}, protocols: [unseen]}
  direction: {selectors: [all, pca_4], models: [linear_svm], splits: {cv_splits: 3}}
models:
  xgboost: {params: {n_estimators: 10}}
