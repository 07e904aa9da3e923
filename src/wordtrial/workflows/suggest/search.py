"""The suggest workflow: candidate bans, screened on half of the items and confirmed on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wordtrial.analysis.layout.tables import interval, points
from wordtrial.analysis.loading import load
from wordtrial.analysis.screening import SCREEN_NAME, confirmation, screen_winner
from wordtrial.assembly import ItemOptions
from wordtrial.conditions import load_arm
from wordtrial.conditions.arm import PLACEBO_PREFIX, parts_of, stack
from wordtrial.datasets.item import Item
from wordtrial.datasets.order import halves
from wordtrial.errors import InputError
from wordtrial.files import as_yaml, home_expanded, read_yaml, validated
from wordtrial.records import CONTROL
from wordtrial.spec.building import load_study
from wordtrial.spec.file import PASSED_ON
from wordtrial.store.folder import Location
from wordtrial.store.workflow import CONFIRM, SCREEN, WORKFLOW_FILE, read_workflow, update_workflow
from wordtrial.terminal import Terminal
from wordtrial.workflows.result import Result
from wordtrial.workflows.study import run_file
from wordtrial.workflows.suggest.candidates import CandidateBan, find_candidates
from wordtrial.workflows.suggest.source import (
    ControlReplies,
    as_jsonl,
    check_unchanged,
    read_source,
)

DEFAULT_OUT, DEFAULT_WORDS, DEFAULT_SEED = Path("suggested"), 10, 42
PROMPT = "system-prompt.txt"
_SCREEN_COMMENT = """\
# Stage 1 picks a candidate. The largest of several gains is too large, so none here is a result.
# `wordtrial suggest THIS_FOLDER --run` runs it, then writes and runs confirm.yaml.
"""
_CONFIRM_COMMENT = "# Stage 2 tests the screen's winner, on items that the screen did not use.\n"


class SearchRequest(BaseModel):
    """What a search was made from, so that the same command finds it again."""

    logs: list[str]
    model: str | None
    words: int
    seed: int


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """How a search ended."""

    problems: Sequence[str] = ()  # of the screen
    confirmation: Result | None = None
    verdict: Sequence[str] = ()  # in words


@dataclass(frozen=True)
class SearchFolder:
    """The candidates, the two halves of the items, and a study file for each half."""

    path: Path

    def study(self, stage: str) -> Path:
        """The stage's study file."""
        return self.path / f"{stage}.yaml"

    def logs(self, stage: str) -> Path:
        """The folder that the stage runs into."""
        return self.path / stage

    def request(self) -> SearchRequest | None:
        """None unless the folder holds a search."""
        stored = self._stored()
        return validated(SearchRequest, stored, self.path / WORKFLOW_FILE) if stored else None

    def _stored(self) -> dict[str, Any]:
        record = read_workflow(Location.of(self.path)) if self.path.is_dir() else None
        return record.request if record and record.command == "suggest" else {}

    def write(
        self, request: SearchRequest, source: ControlReplies, candidates: Sequence[CandidateBan]
    ) -> None:
        """Write all that the screen needs, and the items of the confirmation."""
        to_screen, to_confirm = halves(source.items, request.seed)
        files = {f"conditions/{one.name}.yaml": _condition(one) for one in candidates}
        screen = {
            "format": 1,
            "name": SCREEN_NAME,
            "screening": True,
            **source.settings,
            "conditions": [CONTROL, *files],
            "tasks": [_task(SCREEN, to_screen)],
            "seed": request.seed,
        }
        if source.shared_prompt is not None:
            files[PROMPT], screen["system_prompt"] = source.shared_prompt, PROMPT
        files[_items_file(SCREEN)] = as_jsonl(to_screen)
        files[_items_file(CONFIRM)] = as_jsonl(to_confirm)
        files[self.study(SCREEN).name] = _SCREEN_COMMENT + as_yaml(screen)
        stored = request.model_dump() | {"confirm_on": _task(CONFIRM, to_confirm)}
        for name in (*files, WORKFLOW_FILE, self.study(CONFIRM).name, SCREEN, CONFIRM):
            if (self.path / name).exists():
                raise InputError(f"{self.path / name} is in the way. Give another folder as --out.")
        for name, text in files.items():
            self._write(name, text)
        # Last, since it marks the folder as complete.
        update_workflow(Location.of(self.path), command="suggest", request=stored)

    def write_confirmation(self, winner: str) -> None:
        """The screen's study, with the user's edits, on the other half. `winner` is as it lists."""
        placebo = stack(PLACEBO_PREFIX + part for part in parts_of(winner))
        screen = read_yaml(self.study(SCREEN), passed_on=PASSED_ON)
        confirm = screen | {
            "name": f"Confirmation of {load_arm(winner, self.path).name}",
            "screening": False,
            "conditions": [CONTROL, winner, placebo],
            "tasks": [self._stored()["confirm_on"]],
            "primary": [winner, [winner, placebo]],
        }
        self._write(self.study(CONFIRM).name, _CONFIRM_COMMENT + as_yaml(confirm))

    def _write(self, name: str, text: str) -> None:
        try:
            Location.of(self.path / name).write(text.encode())
        except OSError as error:
            raise InputError(f"Cannot write {self.path / name}: {error.strerror}.") from error


def prepare_search(
    logs: Sequence[str],
    *,
    out: Path | None,
    model: str | None,
    words: int | None,
    seed: int | None,
    terminal: Terminal,
) -> SearchFolder:
    """The folder of a search from these logs, or the one that `logs` names. Calls no model."""
    folder = SearchFolder(home_expanded(logs[0]))
    if len(logs) > 1 or folder.request() is None:
        folder = SearchFolder(home_expanded(out or DEFAULT_OUT))
        request = SearchRequest(
            logs=sorted(_absolute(source) for source in logs),
            model=model,
            words=words or DEFAULT_WORDS,
            seed=DEFAULT_SEED if seed is None else seed,
        )
        _set_up(folder, request, terminal)
    elif any(option is not None for option in (out, model, words, seed)):
        raise InputError(f"{folder.path} holds a finished set-up, so only --run applies to it.")
    return folder


def run_search(folder: SearchFolder, terminal: Terminal) -> SearchResult:
    """Screen the candidates, and confirm the best."""
    # Once chosen, the winner stays: a second try on the same items would not be a confirmation.
    if not folder.study(CONFIRM).exists():
        terminal.say("Stage 1: screening the candidates on half of the items.")
        screen = run_file(folder.study(SCREEN), folder.logs(SCREEN), {}, terminal, report=False)
        if screen.problems:
            return SearchResult(problems=screen.problems)
        if (winner := _winner(folder)) is None:
            verdict = "Not confirmed: no candidate was ahead of the control, so none is tested."
            return SearchResult(verdict=[verdict])
        folder.write_confirmation(winner)
    terminal.say("Stage 2: testing the screen's winner on the other half of the items.")
    result = run_file(folder.study(CONFIRM), folder.logs(CONFIRM), {}, terminal)
    return SearchResult(confirmation=result, verdict=() if result.problems else _verdict(folder))


def _absolute(source: str) -> str:
    return source if "://" in source else str(home_expanded(source).resolve())


def _set_up(folder: SearchFolder, request: SearchRequest, terminal: Terminal) -> None:
    if (earlier := folder.request()) is not None:
        if earlier != request:
            raise InputError(
                f"{folder.path} holds a search from other logs or options. "
                "Give another folder as --out."
            )
        terminal.say(f"{folder.path} already holds this search, and is kept as it is.")
        return
    source = read_source(request.logs, request.model, request.seed)
    for note in source.notes:
        terminal.say(note)
    questions = [" ".join([item.context, item.question, *item.choices]) for item in source.items]
    candidates = find_candidates(source.replies, questions, request.words)
    if not candidates:
        raise InputError(
            f"The {len(source.replies):,} control replies use too few light English words for a "
            "ban. Are they long enough to hold any reasoning?"
        )
    folder.write(request, source, candidates)
    terminal.say(f"Candidates from {len(source.replies):,} control replies:")
    for candidate in candidates:
        listed = ", ".join(candidate.words)
        terminal.say(f"  {candidate.name} (in {candidate.load:.1%} of sentences): {listed}")
    terminal.say(
        f"Wrote them to {folder.path}, with half of the {len(source.items):,} items per stage."
    )


def _winner(folder: SearchFolder) -> str | None:
    """The best condition of a finished screen, as its study file lists it."""
    study, loaded = load_study(folder.study(SCREEN)), load(folder.logs(SCREEN))
    winner = screen_winner(loaded.trials, loaded.design)
    specs = {arm.name: spec for arm, spec in zip(study.arms, study.file.conditions, strict=True)}
    return None if winner is None else specs[winner]


def _verdict(folder: SearchFolder) -> list[str]:
    """Judged by the plan of the first run, which must still hold."""
    loaded = load(folder.logs(CONFIRM))
    record = loaded.design.study
    if record is None or len(record.first.primary) != 2:
        raise InputError(
            f"{folder.study(CONFIRM)} must have two primary contrasts: the winner against the "
            "control, and against its placebo."
        )
    if record.changes or record.extended_after_report:
        raise InputError(
            f"{folder.study(CONFIRM)} changed after its first trials, so it confirms nothing. "
            "Its report is exploratory."
        )
    winner, placebo = record.first.primary[1]
    verdict, contrasts = confirmation(loaded.trials, loaded.design, winner, placebo)
    claim = "beats" if verdict == "confirmed" else "was not shown to beat"
    return [
        f"{verdict.capitalize()}: {winner} {claim} both the control and its placebo.",
        *(
            f"  against {row['reference']}: {points(row['effect_pp'])} points (95% interval "
            f"{interval(row['low_pp'], row['high_pp'])}), {row['verdict']}"
            for row in contrasts.to_dict("records")
        ),
    ]


def _items_file(stage: str) -> str:
    return f"items/{stage}.jsonl"


def _task(stage: str, items: Sequence[Item]) -> dict[str, str]:
    # A key such as B is a letter even where an option reads "B".
    style = {"answers": "letter"} if any(item.choices for item in items) else {}
    check_unchanged(items, ItemOptions.model_validate(style))
    return {"task": "custom", "items": _items_file(stage)} | style


def _condition(candidate: CandidateBan) -> str:
    content = {
        "format": 1,
        "description": f"Words found in {candidate.load:.1%} of the control's sentences.",
        "ban": list(candidate.words),
        "tags": {"frequency": "frequent", "meaning": "light"},
    }
    placebo = f"{PLACEBO_PREFIX}conditions/{candidate.name}.yaml"
    return f"# Its placebo is the condition {placebo}\n{as_yaml(content)}"
