"""What was run and with which software: the facts of the report's methods section."""

import platform
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version

from wordtrial.analysis.design import has
from wordtrial.analysis.layout.cells import natural
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.loading.notes import counted
from wordtrial.analysis.report.headline import served_models
from wordtrial.analysis.report.rules import example_text
from wordtrial.language import Ban
from wordtrial.records import ArmRecord

PACKAGES = ("wordtrial", "inspect_ai", "numpy", "pandas", "scipy", "statsmodels")


@dataclass(frozen=True)
class Prompt:
    title: str
    text: str


@dataclass(frozen=True)
class ArmMethods:
    condition: str
    settings: list[str]
    prompts: list[Prompt]


@dataclass(frozen=True)
class Methods:
    facts: dict[str, dict[str, str]]  # by title, then by name
    arms: list[ArmMethods]


def methods(loaded: Loaded) -> Methods:
    design = loaded.design
    recorded = [name for name, arm in design.arms.items() if arm.records]
    order = sorted(recorded, key=lambda name: (name != design.baseline, natural(name)))
    return Methods(
        {"Models": _models(loaded), "Tasks": _tasks(loaded), "Software": _software(loaded)},
        [_arm(name, design.arms[name].records) for name in order],
    )


def _joined(values: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(values))


def _models(loaded: Loaded) -> dict[str, str]:
    described = {}
    for label, served in served_models(loaded.trials).items():
        trials = loaded.trials[loaded.trials["model"] == label]
        facts = [counted(len(trials), "trial")]
        if loaded.models.get(label, label) != label:
            facts.append(f"run as {loaded.models[label]}")
        if served:
            facts.append(f"answered by {_joined(served)}")
        if has(trials, "started"):
            times = trials["started"]
            facts.append(f"from {times.min():%Y-%m-%d %H:%M} to {times.max():%Y-%m-%d %H:%M} UTC")
        described[label] = "; ".join([*facts, *loaded.settings.get(label, ())])
    return described


def _tasks(loaded: Loaded) -> dict[str, str]:
    described = {}
    for task, trials in loaded.trials[["task", "item", "cluster"]].groupby("task"):
        items, clusters = (counted(trials[name].nunique(), name) for name in ("item", "cluster"))
        hashes = _joined(one.items_hash for one in loaded.design.records if one.task == task)
        described[str(task)] = f"{items} in {clusters}" + (f"; hash {hashes}" if hashes else "")
    return {task: described[task] for task in sorted(described, key=natural)}


def _software(loaded: Loaded) -> dict[str, str]:
    ran = (f"{name} {one}" for name, versions in loaded.versions.items() for one in versions)
    now = [*(f"{name} {version(name)}" for name in PACKAGES), f"Python {platform.python_version()}"]
    lines = {"Ran the trials": _joined(ran), "Made this report": _joined(now)}
    return {title: line for title, line in lines.items() if line}


def _arm(condition: str, records: tuple[ArmRecord, ...]) -> ArmMethods:
    settings = dict.fromkeys(line for record in records for line in _settings(record))
    texts = {
        "System prompt": [record.system_prompt for record in records],
        "Examples": [example_text(record) for record in records],
        "Template": [record.template or "" for record in records],
        "End of each user message": [record.answer_request for record in records],
        "The translator's prompt": [record.rewrite_prompt or "" for record in records],
        "Ban": ["\n\n".join(map(_ban_text, record.bans)) for record in records],
    }
    prompts = []
    for title, by_record in texts.items():
        variants = dict.fromkeys(by_record)
        for text in filter(None, variants):
            tasks = (r.task for r, own in zip(records, by_record, strict=True) if own == text)
            scope = f" ({_joined(tasks)})" if len(variants) > 1 else ""
            prompts.append(Prompt(title + scope, text))
    return ArmMethods(condition, list(settings), prompts)


def _settings(record: ArmRecord) -> Iterator[str]:
    yield f"{record.protocol} protocol"
    if record.temperatures:
        yield "temperatures " + ", ".join(f"{value:g}" for value in record.temperatures)
    yield from (f"{name} {value}" for name, value in record.settings.items())
    if record.max_retries:
        yield f"retries after a violation: at most {record.max_retries}"
    if record.placebo:
        yield "placebo"
    if record.translator:
        yield f"rewritten by {record.translator}"
    if record.score:
        yield f"{record.task} scored by {record.score}"
    yield f"prompt hash {record.prompt_hash}"


def _ban_text(ban: Ban) -> str:
    fields = ban.model_dump(exclude_defaults=True)
    return "\n".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in fields.items()
    )
