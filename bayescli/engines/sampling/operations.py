"""A graph's steps in JAX, which supplies their gradients."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.scipy import special

from bayescli.engines.sampling.graph import Graph, Step

_NUDGE = 1e-6


# The branch of a `where` that is not taken has a gradient of 0 times its slope, which may be infinite.
_guarded = jax.custom_vjp(lambda x: x)
_guarded.defvjp(lambda x: (x, None), lambda _, slope: (jnp.where(jnp.isnan(slope), 0, slope),))


def _beta_share_slope(at: Sequence[Any], moves: Sequence[Any]) -> Any:
    """JAX has none for the shapes. One that is a little off costs the sampler nothing but a few rejections."""
    (a, b, x), share = at, special.betainc(*at)
    by_a = (special.betainc(a * (1 + _NUDGE), b, x) - share) / (a * _NUDGE)
    by_b = (special.betainc(a, b * (1 + _NUDGE), x) - share) / (b * _NUDGE)
    by_x = jnp.exp((a - 1) * jnp.log(x) + (b - 1) * jnp.log1p(-x) - special.betaln(a, b))
    return share, by_a * moves[0] + by_b * moves[1] + by_x * moves[2]


_beta_share = jax.custom_jvp(lambda a, b, x: special.betainc(a, b, x))
_beta_share.defjvp(_beta_share_slope)
_SPECIAL: dict[str, Callable[..., Any]] = {
    "logistic": jax.nn.sigmoid,
    "log_gamma": special.gammaln,
    "log_rising": lambda first, count: special.gammaln(first + count) - special.gammaln(first),
    "log_normal_cdf": special.log_ndtr,
    "log_gamma_above": lambda shape, x: jnp.log(special.gammaincc(shape, x)),
    "log_gamma_below": lambda shape, x: jnp.log(special.gammainc(shape, x)),
    "log_beta_tail": lambda a, b, log_x, _: jnp.log(_beta_share(*jnp.broadcast_arrays(a, b, jnp.exp(log_x)))),
    "erf": special.erf,
    "as_float": lambda x: x.astype(float),
    "take": lambda x, positions: x.at[positions].get(mode="promise_in_bounds"),
    "concatenate": lambda *parts: jnp.concatenate(parts),
}
_OVER_AXES: dict[str, Callable[..., Any]] = {"sum": jnp.sum, "max": jnp.max, "logsumexp": special.logsumexp}


def evaluated(graph: Graph, inputs: Mapping[str, Any], data: Sequence[Any], names: Sequence[str]) -> dict[str, Any]:
    """Only the steps that these outputs need are taken."""
    needed = {graph.outputs[name] for name in names}
    for at in reversed(range(len(graph.steps))):
        needed.update(graph.steps[at].args if at in needed else ())
    values: dict[int, Any] = {}
    for at in sorted(needed):
        step = graph.steps[at]
        args = [values[arg] for arg in step.args]
        if step.is_guarded:
            is_whole = step.op not in (*_OVER_AXES, "dot", "interp")
            args = [
                _guarded(jnp.broadcast_to(arg, step.shape) if is_whole else arg) if graph.steps[source].args else arg
                for arg, source in zip(args, step.args, strict=True)
            ]
        values[at] = _taken(step, args, inputs, data)
    return {name: values[graph.outputs[name]] for name in names}


def _taken(step: Step, args: list[Any], inputs: Mapping[str, Any], data: Sequence[Any]) -> Any:
    match step.op:
        case "input":
            return inputs[step.setting]
        case "literal" | "scalar":
            return jnp.full(step.shape, data[0][step.setting] if step.op == "scalar" else step.setting)
        case "array":
            return data[step.setting]
        case "index":
            return args[0][step.setting]
        case "reshape" | "broadcast_to":
            return getattr(jnp, step.op)(args[0], step.shape)
        case "add_at":
            return jnp.zeros(step.shape).at[args[1]].add(args[0], mode="promise_in_bounds")
        case op if op in _OVER_AXES:
            return _OVER_AXES[op](args[0], axis=step.setting, keepdims=True)
    return (_SPECIAL.get(step.op) or getattr(jnp, step.op))(*args)
