"""What the shell offers on Tab."""

import typer

from bayescli.model.errors import InputError


def complete_example(incomplete: str) -> list[str]:
    from bayescli.parse.files import shipped_problems

    return [name for name in shipped_problems() if name.startswith(incomplete)]


def complete_observation(context: typer.Context, incomplete: str) -> list[str]:
    from bayescli.api.loading import load_problem
    from bayescli.parse.vocabulary import Vocabulary

    try:
        words = Vocabulary(load_problem(context.params.get("file") or "", ()).model.variables).words.names
    except InputError:
        return []
    # Shells paste a completion as it is, so a label that would need quotes is not offered.
    return [word for word in words if word.startswith(incomplete) and word.replace("-", "").replace("_", "").isalnum()]
