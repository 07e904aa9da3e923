"""Running one task of the rewriting stage through `eval_set`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inspect_ai import Task, eval_set
from inspect_ai.log import read_eval_log

from wordtrial.records import content_hash
from wordtrial.study.providers import WatchedModel
from wordtrial.study.rewriting.tasks import RESULT_KEY

_DEFAULTS: dict[str, Any] = {
    "max_retries": 6,  # Inspect's default is to retry for ever
    "retry_attempts": 1,
    "fail_on_error": True,  # with the next, errored samples are the ones that a resume reruns
    "continue_on_fail": True,
    "log_dir_allow_dirty": True,
    "ctl_server": False,
}


@dataclass(frozen=True)
class Batch:
    results: dict[str, Any]  # by sample id, for the samples that finished
    error: str | None  # why the others did not; None if all did


def run_batch(task: Task, model: WatchedModel, log_dir: str, options: Mapping[str, Any]) -> Batch:
    """Run the task, or resume it if the same work was started in `log_dir` before."""
    work = content_hash(task.version, model.entry.hash)
    folder = f"{log_dir.rstrip('/')}/{task.name.rpartition('/')[2]}-{work}"
    _, headers = eval_set(task, model=model.model, log_dir=folder, **(_DEFAULTS | dict(options)))
    if not headers or headers[0].status == "cancelled":
        raise KeyboardInterrupt  # Inspect absorbs it, and the caller must not carry on
    log = read_eval_log(headers[0].location, resolve_attachments=True, exclude_fields={"events"})
    samples = log.samples or []
    results = {
        str(sample.id): sample.store[RESULT_KEY]
        for sample in samples
        if not sample.error and RESULT_KEY in sample.store
    }
    if len(results) == len(task.dataset):
        return Batch(results, None)
    errors = [error.message for error in (*(s.error for s in samples), log.error) if error]
    logged = model.describe(RuntimeError(errors[0] if errors else log.status))
    # Once its retries run out, Inspect's own message no longer has the provider's words.
    return Batch(results, model.refusal or model.last_failure or logged)
