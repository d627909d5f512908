"""A forecast that is as good as the eye can tell. One to six digits can take longer than the run."""

import numpy as np

from bayescli.answers.cloud import Cloud, Detail, Fields
from bayescli.answers.forecast import Forecast
from bayescli.answers.thinning import sampled
from bayescli.engines.continuous.coordinates import Spots, taken
from bayescli.engines.continuous.marginals import Blended
from bayescli.engines.continuous.solution import Solution
from bayescli.engines.posterior import Posterior
from bayescli.model.axes import Axis
from bayescli.model.problem import YES
from bayescli.model.weights import Floats

_DETAIL = Detail(1e-6, 1500)


class _SmallCloud(Cloud):
    def _points(
        self, solution: Solution | None, posterior: Posterior, detail: Detail, focus: Axis | None
    ) -> tuple[Spots, Floats]:
        spots, logs = super()._points(solution, posterior, detail, focus)
        if len(logs) <= detail.most_nodes:
            return spots, logs
        chosen, logs, _ = sampled(logs, detail.most_nodes)
        return taken(spots, chosen), logs


class RoughForecast(Forecast):
    def at(self, fields: Fields) -> Floats:
        """An event's interval is that of its probability, since the event's own would be 0 to 1."""
        cloud = _SmallCloud(self._engine, self._posterior, self._law, _DETAIL)
        if not self._variable.is_event:
            return self._table(cloud, fields)
        law = cloud.predictive(fields)
        assert isinstance(law, Blended)
        each, weights = np.broadcast_arrays(law.parts.chance_of(frozenset([YES])).plain(), np.exp(law.log_weights))
        mean = (each * weights).sum(1)
        ends = np.quantile(each, self._levels[:, 0], 1, weights=weights, method="inverted_cdf")
        return np.array([mean, np.sqrt(mean * (1 - mean)), *ends])
