# A SIMULATED series. `momentum` is the share of each day's return that carries over to the next.
days: 800
momentum: 0.0
