"""The plan as first run, and what has changed since."""

import json
from collections import defaultdict
from collections.abc import Iterator

from wordtrial.errors import InputError
from wordtrial.files import check_format, validated
from wordtrial.records import (
    FORMAT,
    STUDY_RECORD_FILE,
    CellRecord,
    LooksRecord,
    PlanRecord,
    StudyRecord,
)
from wordtrial.store.folder import Location
from wordtrial.store.migrations import upgraded_plan

_BY_ORDER = {"fingerprint", "items_hash"}  # what a cell's order of items changes
_ANALYSIS_FIELDS = {
    "factors": "factors",
    "baseline": "baseline",
    "margin_pp": "equivalence margin",
    "scope": "scope",
    "rounds": "repeats",
    "allow_broken": "number of cases that may break",
    "primary": "primary contrasts",
    "predictions": "predictions",
    "depth_order": "depth order",
    "tiers": "tiers",
    "families": "families",
}


def check_folder(folder: Location) -> None:
    """Refuse a folder above another study's, since a run moves and reports every log below it."""
    if folder.is_local and any(path.is_file() for path in (folder.path, *folder.path.parents)):
        raise InputError(f"Cannot use {folder} as a folder, since a file is in the way.")
    try:
        names = folder.files()
    except OSError:
        raise
    except Exception as error:  # an unknown kind of URL, or a store's client without credentials
        raise InputError(f"Cannot use {folder}: {error}") from error
    for name in names:
        inner, _, file = name.rpartition("/")
        if inner and file == STUDY_RECORD_FILE:
            raise InputError(
                f"{folder} holds another study, in {inner}. Give this one a --log-dir of its own."
            )


def read_record(folder: Location) -> StudyRecord | None:
    """The folder's `study.json`, or None if it has none."""
    location = folder / STUDY_RECORD_FILE
    if not location.exists():
        return None
    try:
        content = json.loads(location.read())
        check_format(content.get("format"), FORMAT, location)
    except (json.JSONDecodeError, UnicodeDecodeError, AttributeError) as error:
        raise InputError(
            f"{location} is damaged. Restore it, or delete it and lose the first plan."
        ) from error
    return validated(StudyRecord, upgraded_plan(content), location)


def write_record(folder: Location, record: StudyRecord) -> None:
    """Replace the folder's `study.json`."""
    (folder / STUDY_RECORD_FILE).write(record.model_dump_json(indent=1).encode())


def mark_reported(folder: Location) -> None:
    """Note that results have been seen, so that a later change of plan is known as one."""
    if (record := read_record(folder)) and not record.reported:
        write_record(folder, record.model_copy(update={"reported": True}))


def revised(record: StudyRecord, plan: PlanRecord, looks: LooksRecord | None = None) -> StudyRecord:
    """The record with `plan` as its current plan, and each departure noted."""
    before = _reordered(record.current, plan)
    changes = list(_changes(before, plan))
    if looks and record.looks and looks.given_up and not record.looks.given_up:
        changes.append(looks.given_up)
    if not changes:
        plan = plan.model_copy(update={"recorded": record.current.recorded})
    extended = record.reported and not _identities(plan) <= _identities(before)
    # Another number of repeats is another look at the same claim.
    is_same_claim = (plan.scope == "cases") == (record.current.scope == "cases")
    looks_again = record.reported and is_same_claim and plan.rounds != record.current.rounds
    return record.model_copy(
        update={
            "current": plan,
            "repeats_changed": record.repeats_changed + looks_again,
            "looks": looks or record.looks,
            "changes": record.changes + [f"{plan.recorded[:10]}: {text}" for text in changes],
            "extended_after_report": record.extended_after_report or extended,
        }
    )


def has_same_trials(one: PlanRecord, other: PlanRecord) -> bool:
    """Whether two plans ask the same models the same things, and score them alike."""
    return _identities(one) == _identities(other)


def _main_cells(plan: PlanRecord) -> dict[tuple[str, ...], CellRecord]:
    """Validation cells follow from the results, so they are no departure from a plan."""
    main = (cell for cell in plan.cells if cell.stage == "main")
    return {(cell.model, cell.task, cell.condition, cell.translator): cell for cell in main}


def _identities(plan: PlanRecord) -> set[tuple[str, ...]]:
    cells = _main_cells(plan).values()
    return {(c.model, c.model_hash, c.fingerprint, str(c.score), str(c.grading)) for c in cells}


def _reordered(old: PlanRecord, new: PlanRecord) -> PlanRecord:
    """`old`, with its items in the order of `new`. That is no change of plan."""
    now = {cell.unordered_hash: cell for cell in new.cells if cell.unordered_hash}
    cells = [
        cell.model_copy(update=now[cell.unordered_hash].model_dump(include=_BY_ORDER))
        if cell.unordered_hash in now
        else cell
        for cell in old.cells
    ]
    return old.model_copy(update={"cells": cells})


def _changes(old: PlanRecord, new: PlanRecord) -> Iterator[str]:
    before, after = _main_cells(old), _main_cells(new)
    listed = []
    for place, factor in enumerate(("model", "task", "condition", "translator")):
        was, now = ({key[place] for key in cells} - {""} for cells in (before, after))
        listed += [f"Added the {factor} {name}." for name in sorted(now - was)]
        listed += [f"Removed the {factor} {name}." for name in sorted(was - now)]
    if not listed and before.keys() != after.keys():
        listed.append(f"The study went from {len(before)} cells to {len(after)}.")
    yield from listed

    edits = defaultdict(set)
    for key in before.keys() & after.keys():
        for what, name in _edits(before[key], after[key]):
            edits[what].add(name)
    for what in sorted(edits):
        yield f"Changed {what} {', '.join(sorted(edits[what]))}."

    for field, words in _ANALYSIS_FIELDS.items():
        earlier, later = getattr(old, field), getattr(new, field)
        if earlier != later:
            yield f"Changed the {words} from {_in_words(earlier)} to {_in_words(later)}."


def _edits(old: CellRecord, new: CellRecord) -> Iterator[tuple[str, str]]:
    if not (old.trials and new.trials):  # an arm that waited for its rewrites
        return
    if old.model_hash != new.model_hash:
        yield "the name or settings of", new.model
    if old.items_hash != new.items_hash:
        yield "the items of", new.task
    if old.prompt_hash != new.prompt_hash:
        yield "the prompt of", new.condition
    if (old.score, old.score_range) != (new.score, new.score_range):
        yield "the score that is analysed for", new.task
    if old.grading != new.grading and old.items_hash == new.items_hash:
        yield "the grader or the grading of", new.task
    same_texts = (old.items_hash, old.prompt_hash) == (new.items_hash, new.prompt_hash)
    if same_texts and old.fingerprint != new.fingerprint:
        rewrites = "rewrites, " if new.translator else ""
        yield f"the {rewrites}temperatures, token cap, retries or checks of", new.condition


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{key} ({_in_words(inner)})" for key, inner in value.items()]
    if isinstance(value, tuple):
        return " against ".join(value)
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "none"
    return "none" if value is None else str(value)
