"""Deciding from their headers which logs hold trials to analyse."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig

from wordtrial.analysis.loading.notes import file_name, note_adjustment, note_conflict
from wordtrial.analysis.loading.sources import Found, LogFile
from wordtrial.findings import Finding, note
from wordtrial.phrasing import counted, some
from wordtrial.records import ArmRecord, StudyRecord
from wordtrial.store.folder import Location
from wordtrial.store.index import TrialIndex
from wordtrial.store.logs import Log
from wordtrial.store.trials import CellKey

# Of Inspect's generation settings, those that move accuracy. Others may hold credentials.
REPLY_SETTINGS = (
    "max_tokens",
    "temperature",
    "top_p",
    "top_k",
    "frequency_penalty",
    "presence_penalty",
    "stop_seqs",
    "reasoning_effort",
    "reasoning_tokens",
    "effort",
    "verbosity",
)


@dataclass(frozen=True, kw_only=True)
class Header:
    """A log of trials, and what its header says of them."""

    file: LogFile
    log: Log
    arm: ArmRecord
    cell: CellKey
    model: str
    settings: str  # in words
    reasoning: str | None  # "on" or "off", where a setting says which
    inspect_version: str | None
    created: datetime
    eval_id: str  # shared by copies of a log, rescored or not
    task_id: str  # shared by the logs of a run and of its resumptions
    finished: bool
    index: TrialIndex | None = None  # its study's, which says which of its trials count

    @property
    def name(self) -> str:
        """The log's file name."""
        return file_name(self.file.location)

    @property
    def label(self) -> str:
        """The model's label."""
        return self.cell.model


def note_unreadable(location: object, error: Exception) -> None:
    """Note a damaged file. Its trials may be those that show a loss, so it withholds the pass."""
    reason = str(error).partition("\n")[0][:120] or type(error).__name__
    message = f"{location} was left out: it is corrupt, half-written or not an Inspect log"
    advice = "Restore it, or move it out of the folder and run its trials again."
    note(Finding("corrupt_log", f"{message} ({reason}).", advice=advice))


def read_headers(found: Found, advance: Callable[[], None]) -> list[Header]:
    """The headers of this project's logs, newest first."""
    headers, foreign = [], []
    for file in found.logs.values():
        try:
            log = Log.open(Location(file.location))
        except Exception as error:  # a damaged archive fails in many ways
            note_unreadable(file.location, error)
        else:
            if arm := log.arm:
                if arm.stage != "pilot":  # which only chose the difficulty
                    headers.append(_header(file, log, arm))
            else:
                foreign.append(file_name(file.location))
        advance()
    if foreign:
        note_adjustment(
            f"Left out {counted(len(foreign), 'log')} that no wordtrial task wrote: "
            f"{some(foreign)}."
        )
    return newest_first(headers)


def newest_first(headers: list[Header]) -> list[Header]:
    """The order in which logs are read. Of two copies, the one that was saved later is newer."""
    return sorted(
        headers, key=lambda h: (h.created, h.file.modified, h.file.location), reverse=True
    )


def _header(file: LogFile, log: Log, arm: ArmRecord) -> Header:
    spec = log.header.eval
    config = spec.model_generate_config.merge(log.header.plan.config)
    return Header(
        file=file,
        log=log,
        arm=arm.model_copy(update={"temperatures": _temperatures_run(arm, log.header)}),
        cell=CellKey.logged(log.header, arm),
        model=spec.model,
        settings=_settings(config),
        reasoning=_reasoning(config),
        inspect_version=spec.packages.get("inspect_ai"),
        created=log.created,
        eval_id=spec.eval_id,
        task_id=spec.task_id,
        finished=log.header.status == "success",
    )


def _temperatures_run(arm: ArmRecord, log: EvalLog) -> list[float]:
    """The task's schedule as Inspect's `--epochs` and `--temperature` changed it."""
    if not arm.temperatures:
        return []
    override = log.eval.model_generate_config.temperature
    listed = arm.temperatures if override is None else [override]
    trials = log.eval.config.epochs or len(arm.temperatures)
    return [listed[min(trial, len(listed) - 1)] for trial in range(trials)]


def _reasoning(config: GenerateConfig) -> str | None:
    given = {config.reasoning_effort, config.reasoning_tokens} - {None}
    if not given:
        return None
    return "off" if given <= {"none", 0} else "on"


def _settings(config: GenerateConfig) -> str:
    values = {name: getattr(config, name) for name in REPLY_SETTINGS}
    return ", ".join(f"{name} {value}" for name, value in values.items() if value is not None)


def in_current_plan(headers: list[Header], folder: str, study: StudyRecord) -> list[Header]:
    """For each of the study's cells, the logs that hold trials which the index counts for it."""
    own = {one.log.location: one for one in headers if one.file.study_folder == folder}
    index = TrialIndex(Location(folder))
    index.refresh(header.log for header in own.values())
    kept = []
    for key, cell in {CellKey.planned(cell): cell for cell in study.current.cells}.items():
        chosen = cell.model_dump(include={"score", "score_range"}) if cell.score else {}
        chosen |= cell.model_dump(include={"placebo", "tags"}, exclude_none=True)
        reused = index.reused(key)
        for header in (own[log.location] for log in index.logs_of(key)):
            arm = reused.arm if reused and header.cell != key else header.arm
            kept.append(replace(header, arm=arm.model_copy(update=chosen), cell=key, index=index))
    for location, error in index.damaged.items():
        note_unreadable(location, error)
    stale = (own[location] for location in own.keys() - {header.log.location for header in kept})
    if names := sorted({f"{h.arm.condition} on {h.arm.task} with {h.label}" for h in stale}):
        note_adjustment(
            f"Left out the trials that the study no longer asks for, since it was edited or run "
            f"again after they ran: {some(names)}."
        )
    return kept


def with_newest_prompts(headers: list[Header]) -> list[Header]:
    """Without the logs that ran an earlier prompt under the same condition's name."""
    newest: dict[tuple[str, str, str, str], str] = {}
    kept, earlier = [], defaultdict(list)
    for header in headers:
        arm = header.arm
        place = arm.task, arm.condition, arm.stage, arm.translator
        if newest.setdefault(place, arm.prompt_hash) == arm.prompt_hash:
            kept.append(header)
        else:
            earlier[arm.condition].append(header.name)
    for condition, names in earlier.items():
        note_conflict(f"{condition} ran with different prompts, and only the newest counts")
        note_adjustment(
            f"Left out {counted(len(names), 'log')} that ran {condition} with an earlier, "
            f"different prompt: {some(names)}."
        )
    return kept
