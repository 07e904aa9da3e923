"""Inspect logs that no wordtrial task wrote. Epochs are repeats."""

import json
from collections.abc import Iterable, Iterator, Mapping

from inspect_ai.log import EvalSample, EvalSpec
from inspect_ai.scorer import NOANSWER, Score

from wordtrial.analysis.loading.tools.trials import ToolResult, ToolResults
from wordtrial.errors import InputError, unknown
from wordtrial.providers.prices import input_tokens
from wordtrial.providers.reply import failure_in
from wordtrial.records import content_hash
from wordtrial.store.logs import Log

_STATES = {"max_tokens": "cut_off", "model_length": "cut_off", "content_filter": "refused"}


def read_inspect(logs: Iterable[Log], arm_key: str | None) -> ToolResults:
    """`arm_key` is the task argument or metadata key that names the arm, if one does."""
    oldest_first = sorted(logs, key=lambda log: log.header.eval.created)
    # A retry's log repeats the samples of the one before it.
    runs = {log.header.eval.task_id: log for log in oldest_first}.values()
    return ToolResults(
        [row for log in runs for row in _rows(log, arm_key)],
        unfinished=any(log.header.status != "success" for log in runs),
    )


def _rows(log: Log, arm_key: str | None) -> Iterator[ToolResult]:
    spec, samples = log.header.eval, log.samples()
    if not samples and log.header.status == "success":
        raise InputError(f"{log.location} holds no samples. Run it without --no-log-samples.")
    steps = [(step.solver, step.params) for step in log.header.plan.steps]
    settings = content_hash(json.dumps([spec.task_args, steps], default=str))
    for sample in samples:
        failed = sample.error or sample.invalidation or failure_in(sample, in_any_call=True)
        scores = {} if failed else sample.scores or {}
        yield ToolResult(
            model=spec.model,
            task=spec.task.rpartition("/")[2],
            id=str(sample.id),
            content=_content(sample),
            condition=_arm(spec, sample, arm_key) if arm_key else None,
            fields=sample.metadata,
            failure=(sample.error.message if sample.error else "a failed call") if failed else "",
            scores=dict(_values(scores)),
            settings=f"task arguments and solvers {settings[:6]}",
            columns=_columns(sample),
            by_score={
                name: {"answer": score.answer or None, "target": sample.target}
                | {"answered": bool(score.answer) and score.value != NOANSWER}
                for name, score in scores.items()
                if sample.choices and score.answer is not None and isinstance(sample.target, str)
            },
        )


def _values(scores: Mapping[str, Score]) -> Iterator[tuple[str, object]]:
    for name, score in scores.items():
        if isinstance(score.value, Mapping):
            yield from ((f"{name}.{key}", value) for key, value in score.value.items())
        else:
            yield name, score.value


def _content(sample: EvalSample) -> str:
    """Without any system message or examples, and whatever the order of the options."""
    asked = sample.input
    if not isinstance(asked, str):
        asked = next((turn.text for turn in reversed(asked) if turn.role == "user"), "")
    if sample.choices:
        return content_hash(asked, sorted(sample.choices))
    return content_hash(asked, sample.target)


def _arm(spec: EvalSpec, sample: EvalSample, key: str) -> str:
    known: Mapping[str, object] = {
        "task": spec.task.rpartition("/")[2],
        **sample.metadata,
        **(spec.metadata or {}),
        **spec.task_args,
    }
    if key not in known:
        raise unknown(f"task argument or metadata key of {spec.task}:", key, known)
    value = known[key]
    return value if isinstance(value, str) else json.dumps(value)


def _columns(sample: EvalSample) -> dict[str, object]:
    output = sample.output
    if output.empty:
        return {}
    state = _STATES.get(output.stop_reason, "answered")
    return {
        "response": output.completion,
        "state": state,
        "cut_off": state == "cut_off",
        "stop_reason": output.stop_reason,
        "options": len(sample.choices) if sample.choices else None,
        "input_tokens": output.usage and input_tokens(output.usage),
        "output_tokens": output.usage and output.usage.output_tokens,
        "seconds": output.time,
    }
