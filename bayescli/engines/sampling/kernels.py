"""The two programs that JAX compiles for a graph: one evaluation, and a run of BlackJAX's NUTS."""

from collections.abc import Callable
from typing import Any

import blackjax
import jax
import jax.numpy as jnp
from blackjax.mcmc import metrics

from bayescli.engines.sampling.graph import Graph
from bayescli.engines.sampling.operations import evaluated

# A step size that varies a little cannot fall in with the period of a normal posterior.
_JITTER = (0.85, 1.15)


def evaluation(graph: Graph) -> Callable[..., Any]:
    def evaluate(z: Any, inputs: Any, data: Any) -> Any:
        def log_density(z: Any) -> Any:
            outputs = evaluated(graph, {"z": z, **inputs}, data, ["log_density", "values", "centres", "widths"])
            return outputs["log_density"], outputs

        gradient, outputs = jax.grad(log_density, has_aux=True)(z)
        return {**outputs, "gradient": gradient}

    return evaluate


def run(graph: Graph, most_draws: int) -> Callable[..., Any]:
    """Its coordinates are whitened by the metric, so NUTS itself needs none."""
    kept = [name for name in graph.outputs if name not in ("log_density", "centres", "widths")]

    def draws(seed: Any, start: Any, count: Any, stride: Any, metric: Any, inputs: Any, data: Any) -> Any:
        (origin, scales, directions, stretches), (step_size, turn) = metric, stride
        plain = metrics.default_metric(jnp.ones(start.shape))

        def has_turned(left: Any, right: Any, *others: Any, **named: Any) -> Any:
            """Or has swung so far that the cosine between its ends' momenta is about `turn`."""
            return plain.check_turning(left, right, *others, **named) | (left @ right < turn * len(start))

        def at(position: Any, names: list[str]) -> Any:
            z = origin + scales * (position + ((directions @ position) * (stretches - 1)) @ directions)
            return evaluated(graph, {"z": z, **inputs}, data, names)

        def log_density(position: Any) -> Any:
            value = at(position, ["log_density"])["log_density"]
            return jnp.where(value < jnp.inf, value, -jnp.inf)

        def record(state: Any, steps: Any, acceptance: Any, is_divergent: Any) -> Any:
            own = {"position": state.position, "gradient": state.logdensity_grad, "log_density": state.logdensity}
            return {
                **own,
                "steps": steps,
                "acceptance": acceptance,
                "is_divergent": is_divergent,
                **at(state.position, kept),
            }

        def draw(index: Any, carried: Any) -> Any:
            state, records = carried
            size = step_size * jitters[index]
            state, info = kernel(keys[index], state, log_density, size, plain._replace(check_turning=has_turned))
            new = record(state, info.num_integration_steps, info.acceptance_rate, info.is_divergent)
            return state, jax.tree.map(lambda all, one: all.at[index].set(one), records, new)

        key = jax.random.wrap_key_data(seed, impl="threefry2x32")  # the default is the user's to set
        kernel, keys = blackjax.nuts.build_kernel(), jax.random.split(key, most_draws + 1)
        jitters = jax.random.uniform(keys[-1], (most_draws,), minval=_JITTER[0], maxval=_JITTER[1])
        state = blackjax.nuts.init(start, log_density)
        shapes = jax.eval_shape(record, state, 0, 0.0, False)
        empty = jax.tree.map(lambda one: jnp.zeros((most_draws, *one.shape), one.dtype), shapes)
        return jax.lax.fori_loop(0, count, draw, (state, empty))[1]

    return draws
