# One study for each kind of question, on the sample data:
#     snakemake -j8 --configfile examples/questions.yaml
run: [next_week, barrier, volatility, own_label, other_data, signals, overfitting]
studies:
  next_week: &quick
    task: direction
    selectors: [all]
    models: [logistic]
    label: {kind: return, horizon: 5}
  barrier:
    <<: *quick
    label: {kind: barrier, horizon: 10, take_profit: 2, stop_loss: 1}
  volatility:
    <<: *quick
    label: {kind: volatility, horizon: 21}
  own_label:
    <<: *quick
    label: {function: examples/ideas.py:new_high, horizon: 5}
  other_data:
    <<: *quick
    extra: {quarter: {file: examples/quarter_ends.csv, lag: 0}}
    features: [technical, technical+quarter]
  signals:
    <<: *quick
    features: []
    signals: [momentum, reversal]
  overfitting:
    <<: *quick
    selectors: [all, pca_2, pca_4]
    protocols: [holdout, cpcv]
