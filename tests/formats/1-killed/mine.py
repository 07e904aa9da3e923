from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match


@task
def theirs():
    samples = [Sample(f"What is {n} plus 1?", target=str(n + 1)) for n in range(100, 106)]
    return Task(samples, scorer=match(numeric=True))
