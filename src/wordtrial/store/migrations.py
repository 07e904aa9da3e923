"""Formats 1 and 2, which releases 0.1.0 and 0.2.0 wrote. No other module knows of them.

Reading changes nothing on disk: a plan, a log's header and each sample are upgraded in memory.
A run also writes the upgrades back, one file at a time, after it has kept the original. Each
step is atomic and can be repeated, so the next run finishes an upgrade that was interrupted.

Inspect is imported where it is used, since reading a plan or a table must not wait for it.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import yaml

from wordtrial.errors import InputError
from wordtrial.files import check_format, file_hash
from wordtrial.records import (
    ARM_KEY,
    ATTEMPTS_KEY,
    FORMAT,
    MODEL_HASH_KEY,
    RETRY_FAILED_KEY,
    STUDY_RECORD_FILE,
    ArmRecord,
    CallRecord,
    content_hash,
)
from wordtrial.store.folder import Location

if TYPE_CHECKING:
    from inspect_ai.event import ModelEvent
    from inspect_ai.log import EvalLog, EvalSample

_EARLIER_FORMATS = (1, 2)
_FIRST_FORMAT_KEY = "wordtrial:first_format"  # in the metadata of a log that was upgraded
_SCREEN_NAME = "Screening only, not a result"  # in format 1, all that marked a screening study
_WORKFLOW_RECORDS = {
    "compare": "comparison.json",
    "ablate": "ablation.json",
    "suggest": "search.yaml",
}
# Format 1 took these for credentials, and so left `stop_token` and its like out of a model's hash.
_FORMAT_1_CREDENTIAL = re.compile(
    r"key(_id)?$|secret|password|authorization|(?<!bos_)(?<!eos_)(?<!pad_)token(_bedrock)?$",
    re.IGNORECASE,
)


class Model(Protocol):
    """A model as a study names it today."""

    @property
    def model(self) -> str:
        """Its provider and name."""

    @property
    def label(self) -> str:
        """Its name in the study."""

    @property
    def args(self) -> dict[str, Any]:
        """The arguments for its provider."""

    @property
    def reply_settings(self) -> dict[str, Any]:
        """The settings that shape replies."""

    @property
    def hash(self) -> str:
        """Of all that shapes its replies."""


ArmAtSize = Callable[[ArmRecord, int | None, int], ArmRecord | None]
"""Today's arm with a logged arm's names, had it this many samples and trials of each."""


# Reading


def upgraded_plan(content: dict[str, Any]) -> dict[str, Any]:
    """The content of a `study.json`, in today's format."""
    if content["format"] not in _EARLIER_FORMATS:
        return content
    is_screen = content["format"] == 1 and is_screening_name(content.get("name"))
    return content | {"format": FORMAT} | ({"screening": True} if is_screen else {})


def is_screening_name(name: object) -> bool:
    """Whether a study without the key `screening` is a screen, as `suggest` once wrote them."""
    return name == _SCREEN_NAME


def earlier_workflow(folder: Location) -> dict[str, Any] | None:
    """What `workflow.json` would hold, from the record that each workflow used to have."""
    for command, name in _WORKFLOW_RECORDS.items():
        if not (file := folder / name).exists():
            continue
        try:
            content = dict((yaml.safe_load if command == "suggest" else json.loads)(file.read()))
            check_format(content.pop("format", 1), 1, file)
        except (ValueError, TypeError, yaml.YAMLError) as error:
            raise InputError(f"Cannot read {file}: {error}") from error
        originals = {
            path: _todays_file_hash(Path(folder.url, path), old)
            for path, old in content.pop("originals", {}).items()
        }
        request = content.pop("request", {}) | content
        if command == "ablate":  # what makes today's ablation ask for the trials that are stored
            request |= {"scope": "general", "by_paragraph": True, "follow_up": 0}
        return {"command": command, "request": request, "originals": originals}
    return None


def _todays_file_hash(file: Path, old: str) -> str:
    """Files are hashed in another way now. One that has changed keeps a hash that cannot match."""
    data = file.read_bytes() if file.is_file() else b""
    return file_hash(data) if content_hash(data.hex()) == old else old


def upgrade_header(header: "EvalLog") -> bool:
    """Give a log's header today's format, in place. Returns whether it had an earlier one.

    The caller must then pass each sample to `upgrade_sample`, and score it again.
    """
    metadata = header.eval.metadata or {}
    arm = metadata.get(ARM_KEY)
    if not (isinstance(arm, dict) and arm.get("format") in _EARLIER_FORMATS):
        return False
    metadata[_FIRST_FORMAT_KEY] = arm["format"]
    metadata[ARM_KEY] = arm | {"format": FORMAT, "scored_by": version("wordtrial")}
    header.metadata = metadata
    return True


def earlier_journal(log: Location) -> Location:
    """Where format 2 kept an open log's samples."""
    return Location(f"{log.url}.journal")


def upgrade_sample(sample: "EvalSample", model: str, arm: ArmRecord) -> bool:
    """Sort the calls of a format 1 trial as today's are sorted, in place.

    Format 1 scored some failures as replies: such a trial loses its scores and gets an error. One
    whose only fault was a failed retry loses its error. Returns whether a scored trial had failed.
    """
    from inspect_ai.event import ModelEvent
    from inspect_ai.log import EvalError

    from wordtrial.providers import failure_in, reply_in

    attempts: list[dict[str, Any]] = sample.store.get(ATTEMPTS_KEY, [])
    if not attempts or "state" in attempts[0]:
        return False
    if fault := failure_in(sample, in_any_call=bool(arm.score)):
        was_scored = sample.error is None
        sample.scores, sample.error = {}, EvalError(message=fault, traceback="", traceback_ansi="")
        del sample.store[ATTEMPTS_KEY]  # or else `inspect score` would score it again
        return was_scored
    events = [e for e in sample.events if isinstance(e, ModelEvent) and e.model == model]
    calls = [event for event in events if not (event.error or event.role)]
    if not calls:
        return False
    if arm.score:
        sample.store[ATTEMPTS_KEY] = [_upgraded_attempt(attempts[0], calls)]
        return False
    kept = []
    for attempt, call in zip(attempts, calls, strict=False):
        if reply_in(call).fault:
            break
        kept.append(_upgraded_attempt(attempt, [call]))
    sample.store[ATTEMPTS_KEY] = kept
    if len(kept) < len(attempts) or (sample.error and events[-1].error):
        sample.store[RETRY_FAILED_KEY], sample.error = True, None
    return False


def _upgraded_attempt(attempt: dict[str, Any], calls: list["ModelEvent"]) -> dict[str, Any]:
    from wordtrial.solvers.attempt import attempt_record

    today = dict(attempt_record(calls[-1].output, calls, attempt["temperature"]))
    from_the_call = (*CallRecord.__annotations__, "cut_off", "temperature_status")
    return attempt | {key: today.get(key) for key in from_the_call} | {"endpoint": None}


def earlier_question(sample: "EvalSample", message: Callable[[str], str]) -> str:
    """Format 1 kept only the user message. `message` makes that message from a question."""
    question = str(sample.input).removesuffix(message("?")[1:])
    if message(question) != sample.input:
        raise InputError(
            f"Item {sample.id} was not asked as this wordtrial asks it. Run the control again, and "
            "name its logs."
        )
    return question


def stored_hashes(model: Model) -> tuple[str, ...]:
    """Each hash by which a rewrite file may name the model, with today's first."""
    return model.hash, _format_1_hash(model)


def _format_1_hash(model: Model) -> str:
    shaping = (model.args, model.reply_settings)
    return content_hash(model.model, *map(_without_format_1_credentials, shaping))


# Writing back


def upgrade_folder(
    folder: Location, headers: Iterable["EvalLog"], models: Sequence[Model], arm_at_size: ArmAtSize
) -> None:
    """Write the folder's plan in today's format, and give format 1's headers today's hashes.

    `headers` are those that `upgrade_header` changed. The caller then writes their logs.
    """
    renamed = {}
    for header in headers:
        metadata = header.eval.metadata or {}
        if metadata[_FIRST_FORMAT_KEY] == 1:
            arm, then = ArmRecord.model_validate(metadata[ARM_KEY]), metadata.get(MODEL_HASH_KEY)
            now = metadata[MODEL_HASH_KEY] = _model_hash(header, arm, models)
            renamed[arm.model_label, then, arm.fingerprint] = now
            metadata[ARM_KEY]["task_hash"] = _task_hash(header, arm, arm_at_size)
    file = folder / STUDY_RECORD_FILE
    stored = file.read() if file.exists() else b""
    with suppress(ValueError, KeyError, TypeError):  # the plan's reader says how it is damaged
        content = json.loads(stored)
        if content["format"] in _EARLIER_FORMATS:
            for cell in (*content["first"]["cells"], *content["current"]["cells"]):
                key = cell["model"], cell["model_hash"], cell["fingerprint"]
                cell["model_hash"] = renamed.get(key) or _unrun_hash(cell, models)
            (folder / f"{STUDY_RECORD_FILE}.original").write(stored)
            file.write(json.dumps(upgraded_plan(content), indent=1).encode())


def keep_original(log: Location, header: "EvalLog") -> None:
    """Copy a log that is about to be rewritten. The copy's name keeps it from being read."""
    from inspect_ai.log import RecoveryNotAvailable, recover_eval_log

    original = Location(f"{log.url}.set-aside")
    if not original.exists():
        original.write(log.read())
    if header.status == "started" and header.eval.config.log_realtime is not False:
        # Format 1 kept a large log's newest trials in Inspect's database, on this machine only.
        with suppress(RecoveryNotAvailable):
            recover_eval_log(log.url, overwrite=True, status="cancelled", trust_log=True)


def keep_earlier_journal(log: Location) -> None:
    """Once a log has been rewritten with its journal's samples, put that journal aside."""
    journal = earlier_journal(log)
    for name in journal.files():
        (journal / name).move(Location(f"{log.url}.kept") / name)
    journal.remove()


def _model_hash(header: "EvalLog", arm: ArmRecord, models: Sequence[Model]) -> str:
    """Today's hash for a format 1 log's model. The header shows what the old hash left out."""
    logged = str((header.eval.metadata or {}).get(MODEL_HASH_KEY, ""))
    config = header.eval.model_generate_config.merge(header.plan.config)
    missed = _missed({"args": header.eval.model_args, "settings": config.model_dump(mode="json")})
    for model in models:
        is_named = (model.label, _format_1_hash(model)) == (arm.model_label, logged)
        if is_named and missed == _missed({"args": model.args, "settings": model.reply_settings}):
            return model.hash
    return content_hash(logged, missed) if missed else logged


def _unrun_hash(cell: Mapping[str, Any], models: Sequence[Model]) -> str:
    """For a planned cell with no log, so that a model that is unchanged does not look edited."""
    today = {(model.label, _format_1_hash(model)): model.hash for model in models}
    return str(today.get((cell["model"], cell["model_hash"]), cell["model_hash"]))


def _task_hash(header: "EvalLog", arm: ArmRecord, arm_at_size: ArmAtSize) -> str | None:
    """Format 1 has only the fingerprint, which the same task gives again at its earlier size."""
    if not arm.score:
        return None
    today = arm_at_size(arm, header.eval.dataset.samples, header.eval.config.epochs or 1)
    return today.task_hash if today and today.fingerprint == arm.fingerprint else arm.fingerprint


def _missed(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, at any depth, that shape replies but that format 1 took for credentials."""
    from wordtrial.providers import is_credential

    missed = {}
    for name, value in values.items():
        if is_credential(str(name)):
            continue
        if _FORMAT_1_CREDENTIAL.search(str(name)):
            missed[name] = value
        elif isinstance(value, dict) and (inner := _missed(value)):
            missed[name] = inner
    return missed


def _without_format_1_credentials(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _without_format_1_credentials(value) if isinstance(value, dict) else value
        for name, value in values.items()
        if not _FORMAT_1_CREDENTIAL.search(str(name))
    }
