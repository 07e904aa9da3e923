"""What was run and with which software: the facts of the report's methods section."""

import platform
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version

import pandas as pd

from wordtrial.analysis.loading import Loaded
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
    tables: dict[str, pd.DataFrame]  # by title
    arms: list[ArmMethods]


def methods(loaded: Loaded) -> Methods:
    design = loaded.design
    order = sorted(
        {record.condition for record in design.records},
        key=lambda name: (name != design.baseline, name),
    )
    return Methods(
        {"Models": _models(loaded), "Tasks": _tasks(loaded), "Software": _software(loaded)},
        [_arm(name, design.arms[name].records) for name in order],
    )


def _joined(values: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(values))


def _models(loaded: Loaded) -> pd.DataFrame:
    trials = loaded.trials.groupby("model")
    table = trials.size().to_frame("trials")
    names = {label: name for label, name in loaded.models.items() if label != name}
    table.insert(0, "run_as", table.index.map(names))
    settings = {label: "; ".join(used) for label, used in loaded.settings.items() if used}
    table.insert(1, "settings", table.index.map(settings))
    if "started" in loaded.trials:
        for name, times in (("first", trials["started"].min()), ("last", trials["started"].max())):
            table[f"{name}_trial"] = times.dt.strftime("%Y-%m-%d %H:%M UTC")
    return table.reset_index()


def _tasks(loaded: Loaded) -> pd.DataFrame:
    table = loaded.trials.groupby("task").agg(
        items=("item", "nunique"), clusters=("cluster", "nunique"), trials=("item", "size")
    )
    records = loaded.design.records
    table["items_hash"] = [
        _joined(record.items_hash for record in records if record.task == task)
        for task in table.index
    ]
    return table.reset_index()


def _software(loaded: Loaded) -> pd.DataFrame:
    rows = [(name, _joined(loaded.versions.get(name, ())), version(name)) for name in PACKAGES]
    rows.append(("Python", "", platform.python_version()))
    return pd.DataFrame(rows, columns=["package", "ran_the_trials", "made_this_report"])


def _arm(condition: str, records: tuple[ArmRecord, ...]) -> ArmMethods:
    settings = dict.fromkeys(line for record in records for line in _settings(record))
    texts = {
        "System prompt": [record.system_prompt for record in records],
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
