# A study of each task with few fits, for the install, version and Slurm checks.
run: [market_cap, direction, stocks]
studies:
  market_cap: {features: [complex_5, raw], baselines: [volatility], sweep: {terms: []}, protocols: [unseen]}
  direction: {selectors: [all, pca_4], models: [linear_svm], splits: {cv_splits: 3}}
  stocks: {task: ranking, every: 21, features: [momentum+reversal], models: [xgboost_regressor], signals: [momentum, falls]}
features:
  falls: {formula: "-delta(close, {n})", grid: {n: [2, 5, 10]}}
models:
  xgboost: {params: {n_estimators: 10}}
