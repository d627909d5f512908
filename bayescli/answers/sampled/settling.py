"""Running the chains on until every answer comes from the same draws, and expectations can be decided."""

from collections.abc import Callable, Sequence

from bayescli.answers.expectations import judge
from bayescli.answers.values import Values
from bayescli.engines.continuous.engine import solutions_of
from bayescli.engines.posterior import Posterior
from bayescli.model.queries import Expectation

_MOST_LENGTHENINGS = 2  # each of which halves the errors
_WORTH_TRYING = 0.3  # standard errors from the edge of an expectation


def settled(
    posterior: Posterior, answered: Callable[[], dict[str, Values]], expectations: Sequence[Expectation]
) -> dict[str, Values]:
    chains, lengthenings = solutions_of(posterior)[0].chains, 0
    while True:
        size, answers = chains.size, answered()
        if chains.size == size:
            pairs = [(one, answers[one.query.text]) for one in expectations]
            is_near = any(not judge(*pair).is_decided and judge(*pair, _WORTH_TRYING).is_decided for pair in pairs)
            if not (is_near and lengthenings < _MOST_LENGTHENINGS and chains.extend(4)):
                return answers
            lengthenings += 1
