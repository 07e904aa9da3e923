"""Another package's task under one of our arms."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspect_ai import Epochs, Task, task_with
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.util import registry_create, registry_info

from wordtrial.assembly.options import TrialSettings
from wordtrial.assembly.samples import rewrite_metadata, variant_id
from wordtrial.assembly.sources import draw, user_path
from wordtrial.assembly.task import (
    checked_rewrites,
    describe_arm,
    log_name,
    overlay_of,
    rewrite_fields,
    rules_json,
    task_version,
    wording_numbers,
)
from wordtrial.conditions import Arm
from wordtrial.datasets.item import DEFAULT_SEED, Item
from wordtrial.errors import InputError, unknown
from wordtrial.files import read_text
from wordtrial.messages import prompt_templates
from wordtrial.providers import with_guarded_graders
from wordtrial.records import ARM_KEY, FOREIGN_PREFIX, WORDING_KEY, content_hash, our_metadata
from wordtrial.scorers import compliance_scorer
from wordtrial.solvers import under_condition
from wordtrial.solvers.foreign import in_its_wording, question_of
from wordtrial.store.trials import foreign_hash
from wordtrial.templates import KEEP_LITERAL

if TYPE_CHECKING:
    from wordtrial.datasets.rewrites import RewrittenItems


def foreign_task(
    spec: str,
    arm: Arm,
    settings: TrialSettings,
    *,
    base: Path,
    args: Mapping[str, Any] | None = None,
    score: str | None = None,
    score_range: tuple[float, float] = (0, 1),
    name: str | None = None,
    count: int | None = None,
    seed: int = DEFAULT_SEED,
    rewrites: "RewrittenItems | None" = None,
) -> Task:
    """The task that `spec` names, with its own solver and scorer, under `arm`.

    Args:
        spec: `package/task` or `file.py@task`.
        arm: Any that neither retries nor has an answer request.
        settings: The task keeps its own temperature, epochs and token cap unless they are set here.
        base: The folder that a relative file starts from.
        args: The task's arguments.
        score: The scorer to analyse, or `scorer.key` for one that gives several values.
        score_range: That score's worst value and its best.
        name: The task's name in the trial table.
        count: How many of its samples to draw, with `seed`. By default all.
        rewrites: For an arm that rewrites: those of `foreign_items`.
    """
    _refuse_what_cannot_apply(spec, arm, settings)
    task, code = _create(spec, base, dict(args or {}))
    name = name or short_name(spec)
    chosen = _choose_score(spec, task, score)
    originals = _drawn(task, count, seed)
    if arm.template:
        _require_plain_text(spec, originals, f"the template of {arm.name}")
    rewrites = checked_rewrites(arm, rewrites)
    samples = _rewritten(originals, rewrites) if rewrites else originals

    config, epochs = task.config, task.epochs or 1
    if "temperatures" in settings.model_fields_set:
        config = config.merge(GenerateConfig(temperature=settings.temperatures[0]))
        epochs = len(settings.temperatures)
    if "max_tokens" in settings.model_fields_set:
        config = config.merge(GenerateConfig(max_tokens=settings.max_tokens))

    shared = settings.shared_prompt or ""
    texts = [one.system_prompt(settings.protocol, shared) for one in arm.each_wording]
    numbers = wording_numbers(arm, settings, [(name, str(sample.id)) for sample in originals])
    if arm.wordings:
        samples = _with_wordings(
            samples, dict(zip((str(s.id) for s in originals), numbers, strict=True))
        )
    settled = config.model_dump(exclude_none=True)
    record = describe_arm(
        name,
        arm,
        settings,
        system_prompt=texts[0],
        items_hash=content_hash(sorted((str(s.id), foreign_hash(s)) for s in originals)),
        inputs=[code, task.version, args or {}, epochs, settled]
        + [row.record for row in (rewrites.samples if rewrites else ())]
        + (numbers if arm.wordings else []),
        task_hash=content_hash(code, task.version, args or {}, settled),
        answer_request="",
        temperatures=[],
        score=chosen,
        score_range=score_range,
        **rewrite_fields(arm, rewrites),
    )
    solvers = [
        under_condition(
            task.solver, text, rules_json(arm), overlay_of(record) | {"template": one.template}
        )
        for one, text in zip(arm.each_wording, texts, strict=True)
    ]
    task_with(
        task,
        name=log_name(name),
        version=task_version(task.version, record),
        dataset=MemoryDataset(samples, name=task.dataset.name, location=task.dataset.location),
        solver=in_its_wording(solvers) if arm.wordings else solvers[0],
        config=config,
        epochs=Epochs(epochs, task.epochs_reducer if epochs == task.epochs else None),
        metadata={**(task.metadata or {}), ARM_KEY: record.model_dump(mode="json")},
    )
    task.scorer = [*map(with_guarded_graders, task.scorer or []), compliance_scorer()]
    return task


def foreign_items(
    spec: str, *, base: Path, args: Mapping[str, Any], name: str, count: int | None, seed: int
) -> list[Item]:
    """The samples that `foreign_task` would run, as items to rewrite."""
    samples = _drawn(_create(spec, base, dict(args))[0], count, seed)
    _require_plain_text(spec, samples, "a rewrite")
    return [
        Item(
            id=str(sample.id),
            task=name,
            kind="text",
            question=question_of(sample.input),
            choices=tuple(sample.choices or ()),
            answer="",  # the task's own scorer holds the key
        )
        for sample in samples
    ]


def short_name(spec: str) -> str:
    """A task's name without its package or file."""
    return spec.replace("@", "/").rpartition("/")[2]


def _refuse_what_cannot_apply(spec: str, arm: Arm, settings: TrialSettings) -> None:
    fault = None
    if arm.answer_request is not None:
        fault = f"{arm.name} cannot replace its answer request. Use a `template`"
    elif arm.tools:
        fault = f"{arm.name} cannot offer tools"
    elif any(
        one.names for text in arm.texts(settings.shared_prompt) for one in prompt_templates(text)
    ):
        fault = f"{arm.name} has no variables to fill. {KEEP_LITERAL.rstrip('.')}"
    elif arm.retries:
        fault = f"{arm.name} cannot retry. Set `retries: 0`"
    elif "temperatures" in settings.model_fields_set and len(set(settings.temperatures)) > 1:
        fault = "its trials cannot mix temperatures. Give one, as in `temperatures: [0.7, 0.7]`"
    if fault:
        raise InputError(f"{spec} keeps its own solver, so {fault}.")


def _drawn(task: Task, count: int | None, seed: int) -> list[Sample]:
    samples = list(task.dataset)
    for place, sample in enumerate(samples, 1):
        sample.id = place if sample.id is None else sample.id
    return draw(samples, count, seed)


def _require_plain_text(spec: str, samples: Sequence[Sample], change: str) -> None:
    """Plain text is a string, or one message of the user that only system messages precede."""
    for sample in samples:
        if isinstance(sample.input, str):
            fault = None if sample.input.strip() else "is empty"
        elif [m.role for m in dropwhile(lambda m: m.role == "system", sample.input)] != ["user"]:
            fault = "is a conversation"
        else:
            kinds = sorted({part.type for part in sample.input[-1].content_list} - {"text"})
            fault = f"holds {' and '.join(kinds)} content" if kinds else None
        if fault:
            raise InputError(
                f"{spec} cannot run under {change}, which needs an input of plain text: "
                f"that of sample {sample.id} {fault}."
            )


def _rewritten(originals: Sequence[Sample], rewrites: "RewrittenItems") -> list[Sample]:
    by_id = {str(sample.id): sample for sample in originals}
    samples = []
    for row in rewrites.samples:
        original = by_id[row.item.id]
        ours = {"item": row.item.id, **rewrite_metadata(row.item, row.text, row.record)}
        metadata = (original.metadata or {}) | {FOREIGN_PREFIX + k: v for k, v in ours.items()}
        update = {"id": variant_id(original, row.record), "metadata": metadata}
        samples.append(original.model_copy(update=update))
    return samples


def _with_wordings(samples: Sequence[Sample], numbers: Mapping[str, int]) -> list[Sample]:
    worded = []
    for sample in samples:
        metadata = sample.metadata or {}
        number = numbers[our_metadata(metadata).get("item", str(sample.id))]
        named = {FOREIGN_PREFIX + WORDING_KEY: str(number + 1)}
        worded.append(sample.model_copy(update={"metadata": metadata | named}))
    return worded


def _create(spec: str, base: Path, args: dict[str, Any]) -> tuple[Task, str]:
    """The task, and the code of its file if it is a local one."""
    file, _, function = spec.rpartition("@")
    try:
        if not file:
            return registry_create("task", spec, **args), ""
        path = user_path(base, file).resolve()
        code = read_text(path)
        with chdir(path.parent):  # as Inspect does, so that the task finds its data
            return _task_function(path, code, function)(**args), code
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot create the task {spec!r}: {error} "
            "(Name an installed task as package/task, or a local one as file.py@task.)"
        ) from error


@cache
def _task_function(path: Path, code: str, name: str) -> Callable[..., Task]:
    module_spec = importlib.util.spec_from_file_location(f"task_{content_hash(code)}", path)
    if module_spec is None or module_spec.loader is None:
        raise InputError(f"{path} is not a Python file.")
    module = sys.modules[module_spec.name] = importlib.util.module_from_spec(module_spec)
    sys.path.append(str(path.parent))
    module_spec.loader.exec_module(module)
    functions: dict[str, Callable[..., Task]] = {
        key: value
        for key, value in inspect.getmembers(module, inspect.isfunction)
        if value.__module__ == module.__name__
    }
    if name not in functions:
        raise unknown(f"task in {path.name}", name, functions)
    return functions[name]


def _choose_score(spec: str, task: Task, score: str | None) -> str:
    names: list[str] = []
    for scorer in task.scorer or []:
        own = registry_info(scorer).name.rpartition("/")[2]
        repeats = sum(name.rstrip("0123456789") == own for name in names)
        names.append(f"{own}{repeats}" if own in names else own)  # as the log names them
    if not names:
        raise InputError(f"{spec} has no scorer, so its arms cannot be compared.")
    if score is None and len(names) > 1:
        raise InputError(f"{spec} has several scores. Pick one with `score`: {', '.join(names)}.")
    if score is not None and score.partition(".")[0] not in names:
        raise unknown(f"score of {spec}", score, names)
    return score or names[0]
