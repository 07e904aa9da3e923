"""Two prompts as a study, in a folder that later comparisons share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wordtrial.analysis.cases.scope import default_scope, why_cases
from wordtrial.assembly import ItemOptions
from wordtrial.assembly.sources import HUB_PREFIX, user_path
from wordtrial.conditions import Arm, Condition, load_arm
from wordtrial.conditions.arm import stack
from wordtrial.conditions.condition import (
    builtin_condition,
    builtin_names,
    model_condition,
    read_prompt_file,
)
from wordtrial.errors import InputError
from wordtrial.files import (
    as_list,
    as_yaml,
    read_bytes,
    read_text,
    read_yaml,
    recording_reads,
    validated,
)
from wordtrial.records import STUDY_RECORD_FILE, Scope, content_hash
from wordtrial.spec.building import build_study
from wordtrial.spec.file import PASSED_ON, StudyFile
from wordtrial.spec.study import Study
from wordtrial.store.folder import REPORT, Location
from wordtrial.store.locks import locked
from wordtrial.store.plan import check_folder, read_record
from wordtrial.store.workflow import (
    read_workflow,
    relative_hashes,
    relative_path,
    update_workflow,
)
from wordtrial.terminal import Terminal
from wordtrial.workflows.options import (
    FILE_OPTIONS,
    SortedOptions,
    items_source,
    sorted_options,
)
from wordtrial.workflows.result import Result
from wordtrial.workflows.study import content_of, loading_for, local_base, run_and_report

STUDY, PROMPTS, EARLIER = "study.yaml", "prompts", "earlier"
_SHELVED_PLAN = "plan.json"  # as study.json, it would make its folder look like a study's
_COMMENT = """\
# Written by `wordtrial compare`, and yours to edit. The next comparison here keeps your edits,
# except to what its command states. To run it: wordtrial run THIS_FILE --log-dir THIS_FOLDER
"""


@dataclass(frozen=True)
class Pair:
    """The two arms of a comparison."""

    old: Arm
    new: Arm

    @property
    def files(self) -> dict[str, str]:
        """Copies of the user's conditions, by their paths in the folder.

        The originals may be a pipe, a checkout that is gone tomorrow, or edited for the next try.
        """
        parts = (*self.old.parts, *self.new.parts)
        return {_spec(part): _text(part) for part in parts if not _is_builtin(part)}

    @property
    def arms(self) -> dict[str, Arm]:
        """The arms, by the text that stands for each in the folder's study file."""
        return {stack(map(_spec, arm.parts)): arm for arm in (self.old, self.new)}

    @property
    def hash(self) -> str:
        """Names the pair's plan and reports under `earlier/`."""
        return content_hash(list(self.arms), self.files)


def run_comparison(
    old: str,
    new: str,
    *,
    new_model: str | None,
    items: object,
    folder: Location,
    given: Mapping[str, Any],
    terminal: Terminal,
    responses: bool = False,
) -> Result:
    """Build the study of two arms, save it in the folder for the user to edit, and run it."""
    last = _last_request(folder)
    with local_base(folder) as base:
        with loading_for(folder) as inputs, locked(folder):
            with recording_reads() as originals:
                pair = load_pair(old, new, new_model)
            options = sorted_options({**given, "items": items_source(items, base)}, folder)
            stated = _stated(pair, options, base)
            found = _saved_study(folder)
            defaults = {"format": 1, "name": folder.name, "temperatures": [0]}
            content = _merged(defaults, last.get("stated", {}), found, stated)
            study = build_study(validated(StudyFile, content, "The comparison"), base, pair.arms)
            is_default = (
                "temperatures" not in stated and content["temperatures"] == defaults["temperatures"]
            )
            study = replace(study, has_default_temperatures=is_default)

            terminal.say(f"Comparing {pair.new.name} with {pair.old.name}: {folder / STUDY}")
            if kept := [key for key in content if content[key] != (defaults | stated).get(key)]:
                terminal.say(f"Your edits to it still hold: {', '.join(kept)}.")
            _switch_plan(folder, last.get("pair", pair.hash), pair.hash)
            if "scope" not in content and (scope := _chosen_scope(study, folder, terminal)):
                stated["scope"] = content["scope"] = scope
                study = replace(study, file=study.file.model_copy(update={"scope": scope}))
            files = pair.files | {STUDY: _COMMENT + as_yaml(content)}
            written = last.get("written", {}) | {name: content_hash(files[name]) for name in files}
            update_workflow(
                folder,
                command="compare",
                request={"pair": pair.hash, "stated": stated, "written": written},
                originals=relative_hashes(folder, originals),
                pending=True,
            )
            if content == found:  # so the user's comments stay
                del files[STUDY]
            _save(folder, files, last.get("written", {}), terminal)
            for name in (*pair.files, STUDY) if folder.is_local else ():
                read_bytes(base / name)  # so that the gate notices a later edit to it
        inputs.files.update(originals)
        running = replace(options.running, side_by_side=True)
        return run_and_report(study, inputs, running, terminal, responses=responses)


def _chosen_scope(study: Study, folder: Location, terminal: Terminal) -> Scope | None:
    """The scope where the user named none. A pair that began without one goes on as it was."""
    stored, file = read_record(folder), study.file
    if stored and not (stored.current.scope or stored.untried):
        return None
    is_sequential = file.stop_early or file.validation or (stored and stored.looks)
    is_large = default_scope(study.clusters, file.margin_pp) == "general"
    if is_sequential or is_large or study.has_wordings or study.factors:
        if file.allow_broken:
            raise InputError("--allow-broken needs --scope cases.")
        return "general"
    terminal.say(why_cases(study.clusters, file.margin_pp))
    return "cases"


def _last_request(folder: Location) -> dict[str, Any]:
    """What the last comparison stated and wrote. Any departure from that is the user's edit."""
    check_folder(folder)
    record = read_workflow(folder)
    if record and record.command == "compare":
        return record.request
    is_search = record is not None and record.command != "run"
    if is_search or (folder / STUDY).exists() or (folder / STUDY_RECORD_FILE).exists():
        raise InputError(f"{folder} holds another study. Give this one a --log-dir of its own.")
    return {}


def load_pair(old: str, new: str, new_model: str | None) -> Pair:
    """The arms that the user named. The old one's name never depends on the new one."""
    before = _load(old)
    # A pipe can be read only once.
    after = before if new == old else _load(new, before.system_prompt())
    if content_of(before) == content_of(after):
        after = before
    if new_model:
        after = Arm((*after.parts, model_condition(new_model)))
    if content_of(before) == content_of(after):
        raise InputError(f"{old} and {new} hold the same prompt, so there is nothing to compare.")
    # Some disks ignore case, so names that differ only in case would share a file.
    taken = {part.name.casefold() for part in before.parts}
    parts = [
        part.model_copy(update={"name": f"{part.name}_new"})
        if part.name.casefold() in taken and part not in before.parts
        else part
        for part in after.parts
    ]
    return Pair(before, replace(after, parts=tuple(parts)))


def _load(spec: str, baseline: str | None = None) -> Arm:
    """A file of any kind but YAML is a prompt, since real ones are also named .j2 or .prompt."""
    path = user_path(Path.cwd(), spec)
    # Path.exists raises on a text too long for a name, such as a prompt pasted in.
    is_file = os.path.exists(path) and not path.is_dir()  # noqa: PTH110
    if is_file and path.suffix.lower() not in (".yaml", ".yml"):
        return Arm((read_prompt_file(path),))
    return load_arm(spec, baseline=baseline)


def _is_builtin(part: Condition) -> bool:
    return part.name in builtin_names() and part == builtin_condition(part.name)


def _is_prompt(part: Condition) -> bool:
    return bool(part.system_prompt) and part.model_fields_set == {"name", "system_prompt"}


def _spec(part: Condition) -> str:
    if _is_builtin(part):
        return part.name
    return f"{PROMPTS}/{part.name}.{'txt' if _is_prompt(part) else 'yaml'}"


def _text(part: Condition) -> str:
    if _is_prompt(part):
        return f"{part.system_prompt}\n"
    return as_yaml(part.model_dump(mode="json", exclude_defaults=True))


def _stated(pair: Pair, options: SortedOptions, base: Path) -> dict[str, Any]:
    """The keys of the study that the command decides."""
    checked = validated(ItemOptions, options.task, "Item option")
    task = checked.model_dump(mode="json", exclude_unset=True)
    if not task["items"].startswith(HUB_PREFIX) and not Path(task["items"]).is_absolute():
        raise InputError(
            f"--items names {user_path(Path.cwd(), task['items'])}, which does not exist."
        )
    return {
        "models": [],
        "conditions": list(pair.arms),
        "baseline": pair.old.name,
        "primary": [pair.new.name],
        "tasks": [{"task": "custom", **_seen_from(base, task)}],
        **_seen_from(base, options.keys),
    }


def _seen_from(base: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with the paths inside a project relative, so that the study moves with it."""
    project = Path.cwd() if base.is_relative_to(Path.cwd()) else base
    return {
        name: relative_path(Path(value), base)
        if name in FILE_OPTIONS and isinstance(value, str) and Path(value).is_relative_to(project)
        else value
        for name, value in options.items()
    }


def _saved_study(folder: Location) -> dict[str, Any]:
    if not (folder / STUDY).exists():
        return {}
    with (folder / STUDY).on_local_disk() as path, recording_reads():
        return read_yaml(path, passed_on=PASSED_ON)


def _merged(
    defaults: dict[str, Any], last: dict[str, Any], found: dict[str, Any], stated: dict[str, Any]
) -> dict[str, Any]:
    """The command's keys over the user's edits, over the defaults. So too within the first task."""
    content = defaults | stated | _edits(last, found) | stated
    tasks = found.get("tasks")
    if last and isinstance(tasks, list) and tasks and isinstance(tasks[0], dict):
        (task,) = stated["tasks"]
        content["tasks"] = [task | _edits(last["tasks"][0], tasks[0]) | task, *tasks[1:]]
    # As under `run --model`, a model that the user has given settings in the file keeps them.
    models: Any = as_list(found.get("models"))
    edited = [one for one in models if isinstance(one, dict) and one not in last.get("models", ())]
    content["models"] = [
        next((entry for entry in edited if name in (entry.get("label"), entry.get("model"))), name)
        for name in stated["models"]
    ]
    return content


def _edits(stated: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in found.items() if value != stated.get(key)}


def _switch_plan(folder: Location, earlier: str, now: str) -> None:
    """Each pair of prompts has a plan of its own, and gets it back if it is compared again.

    So a third prompt is a planned contrast, but more items for a pair once reported are not.
    """
    if earlier == now:
        return
    shelf = folder / EARLIER
    for name in (folder / REPORT).files():  # or it could pass for the new pair's
        (folder / REPORT / name).move(shelf / earlier / REPORT / name)
    if (folder / STUDY_RECORD_FILE).exists():
        (folder / STUDY_RECORD_FILE).move(shelf / earlier / _SHELVED_PLAN)
    if (shelf / now / _SHELVED_PLAN).exists():
        (shelf / now / _SHELVED_PLAN).move(folder / STUDY_RECORD_FILE)


def _save(
    folder: Location, files: Mapping[str, str], written: Mapping[str, str], terminal: Terminal
) -> None:
    """Write the files. One that is not as it was last `written` is the user's work, and is kept."""
    for name, text in files.items():
        file = folder / name
        if file.exists():
            with file.on_local_disk() as path, recording_reads():
                found = content_hash(read_text(path))
            if found not in (written.get(name), content_hash(text)):
                copy = folder / EARLIER / f"{found[:6]}-{file.name}"
                copy.write(file.read())
                terminal.say(f"A file that you edited was replaced. Yours is now {copy}")
        file.write(text.encode())
