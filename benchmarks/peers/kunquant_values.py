"""Compiles formulas with KunQuant and runs them, which gives their values and no test. It needs g++."""

import ast
import operator

import numpy as np
from KunQuant import ops
from KunQuant.Driver import KunCompilerConfig
from KunQuant.jit import cfake
from KunQuant.Op import Builder, Input, Output, Rank
from KunQuant.runner import KunRunner
from KunQuant.Stage import Function

CORES = 2
SIGNS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
OPERATORS = {
    "abs": ops.Abs,
    "log": ops.Log,
    "sign": ops.Sign,
    "rank": Rank,
    "delay": ops.BackRef,
    "delta": lambda values, days: values - ops.BackRef(values, days),
    "sum": ops.WindowedSum,
    "mean": ops.WindowedAvg,
    "stddev": ops.WindowedStddev,
    "ts_min": ops.WindowedMin,
    "ts_max": ops.WindowedMax,
    "ts_rank": ops.TsRank,
    "ts_argmax": ops.TsArgMax,
    "decay_linear": ops.DecayLinear,
    "correlation": lambda first, second, days: ops.WindowedCorrelation(first, days, second),
    "covariance": lambda first, second, days: ops.WindowedCovariance(first, days, second),
}


def _built(node, fields):
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return fields[node.id]
    if isinstance(node, ast.UnaryOp):
        return _built(node.operand, fields) * -1.0
    if isinstance(node, ast.BinOp):
        return SIGNS[type(node.op)](_built(node.left, fields), _built(node.right, fields))
    return OPERATORS[node.func.id](*(_built(argument, fields) for argument in node.args))


def compiled(formulas, field_names):
    """Returns the module that computes the formulas, which are by name."""
    builder = Builder()
    with builder:
        fields = {name: Input(name) for name in field_names}
        fields["returns"] = fields["close"] / ops.BackRef(fields["close"], 1) - 1.0
        for name, formula in formulas.items():
            Output(_built(ast.parse(formula, mode="eval").body, fields), name)
    # Several source files let it compile on both cores.
    config = KunCompilerConfig(input_layout="TS", output_layout="TS", split_source=100 * (len(formulas) > 100))
    machine = cfake.CppCompilerConfig(machine=cfake.NativeCPUFlags())
    return cfake.compileit([("formulas", Function(builder.ops), config)], "formulas", machine).getModule("formulas")


def values(module, fields):
    """Returns each formula's (days, stocks), from fields of that shape."""
    inputs = {name: np.ascontiguousarray(field, np.float32) for name, field in fields.items()}
    return KunRunner.runGraph(KunRunner.createMultiThreadExecutor(CORES), module, inputs, 0, len(inputs["close"]))
