"""Formulas drawn at random, as a program that mines factors draws them.

python benchmarks/random_formulas.py 1000 > random.txt
"""

import random
import sys

FIELDS = ("open", "high", "low", "close", "volume", "returns")
WINDOWS = (3, 5, 10, 15, 20, 30, 60)
OVER_TIME = ("delay", "delta", "sum", "mean", "stddev", "ts_min", "ts_max", "ts_rank", "ts_argmax", "decay_linear")
OF_TWO = ("correlation", "covariance")
# How often each kind of step is taken.
STEPS = {"over time": 40, "arithmetic": 30, "rank": 15, "of two": 12, "abs": 3}


def _term(rng, depth, fields, steps):
    if depth == 0:
        return rng.choice(fields)
    # One branch goes to the full depth, and the other to any.
    first = _term(rng, depth - 1, fields, steps)
    second = _term(rng, rng.randrange(depth), fields, steps)
    (step,) = rng.choices(list(steps), list(steps.values()))
    if step == "over time":
        return f"{rng.choice(OVER_TIME)}({first}, {rng.choice(WINDOWS)})"
    if step == "of two":
        return f"{rng.choice(OF_TWO)}({first}, {second}, {rng.choice(WINDOWS)})"
    if step == "arithmetic":
        return f"({first} {rng.choice('+-*/')} {second})"
    return f"{step}({first})"


def random_formulas(count, seed, fields=FIELDS, across_stocks=True):
    """Returns so many different formulas by name, each two to four steps deep and of either sign."""
    rng = random.Random(seed)
    steps = {step: weight for step, weight in STEPS.items() if across_stocks or step != "rank"}
    formulas = {}
    while len(formulas) < count:
        formulas[rng.choice(["", "-"]) + _term(rng, rng.randint(2, 4), fields, steps)] = None
    return {f"r{number:04}": formula for number, formula in enumerate(formulas)}


if __name__ == "__main__":
    for name, formula in random_formulas(int(sys.argv[1]), seed=0).items():
        print(f"{name} = {formula}")
