"""Running a task in this process against the scripted server."""

import os

from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log


def evaluate(task, log_dir, model="openai/gpt-4o", **options):
    """The task's finished log, read back from its file."""
    # Inspect reuses a model unless its arguments differ, and each test's server has its own port.
    options |= {"model_base_url": os.environ.get("OPENAI_BASE_URL"), "max_retries": 0}
    (log,) = inspect_eval(task, model=model, log_dir=str(log_dir), display="none", **options)
    return read_eval_log(log.location)


def records(log):
    """Each sample's TrialRecord."""
    return [list(sample.scores.values())[-1].metadata for sample in log.samples]
