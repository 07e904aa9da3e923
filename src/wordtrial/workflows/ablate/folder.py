"""The ablation workflow: a search of the rules, and then a test of the pruned prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wordtrial.analysis.ablation.procedure import Breakage, Procedure
from wordtrial.analysis.ablation.report import AblationFindings
from wordtrial.analysis.report.folder import ReportFolder
from wordtrial.errors import InputError
from wordtrial.files import home_expanded
from wordtrial.messages import is_chat_prompt
from wordtrial.providers import read_prices
from wordtrial.records import STUDY_RECORD_FILE, content_hash
from wordtrial.store.folder import REPORT, Location
from wordtrial.store.index import TrialIndex
from wordtrial.store.spend import Spend
from wordtrial.store.workflow import CONFIRM, SCREEN, read_workflow, update_workflow
from wordtrial.terminal import Terminal
from wordtrial.workflows.ablate.ablation import FOLLOW_UP_SHARE, PRUNED, WHOLE, Ablation
from wordtrial.workflows.ablate.prompt import Prompt, read_prompt, split_prompt
from wordtrial.workflows.ablate.rounds import Rounds
from wordtrial.workflows.options import SortedOptions, items_source, sorted_options
from wordtrial.workflows.result import Result
from wordtrial.workflows.study import loading_for, local_base, remove_summaries, run_and_report

PRUNED_FILE, RECHECK = "pruned.txt", "recheck"


class RuleChoices(NamedTuple):
    """The rules that the user pins, joins and splits, each as in "1,4-6"."""

    pins: Sequence[str]
    joins: Sequence[str]
    splits: Sequence[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class AblationResult:
    """What an ablation gave. If it has `problems`, the same call resumes."""

    folder: str
    screen: Result
    confirmation: Result | None = None
    """The test of the pruned prompt, or None if there was none to test."""
    recheck: Result | None = None
    """In the general scope, the search for cases that the pruned prompt breaks."""
    findings: AblationFindings | None = None
    pruned: str = ""
    """The pruned prompt. `findings.recommended` says whether it was shown to be no worse."""
    summary: str = ""
    """The report's `summary.md`."""

    @property
    def _stages(self) -> list[Result]:
        return list(filter(None, (self.screen, self.confirmation, self.recheck)))

    @property
    def problems(self) -> tuple[str, ...]:
        """What is missing, and why."""
        return self._stages[-1].problems

    @property
    def complete(self) -> bool:
        """Whether every stage ran to its end."""
        return not self.problems

    @property
    def spend(self) -> Spend:
        """Of all stages together."""
        return self._stages[-1].spend

    @property
    def _found(self) -> AblationFindings:
        if self.findings is None:
            raise InputError(f"This ablation has no effects yet. {self!r}")
        return self.findings

    @property
    def effects(self) -> pd.DataFrame:
        """A row for each rule, with the effect of having it."""
        return self._found.rules

    @property
    def rule_cases(self) -> pd.DataFrame:
        """A row for each case that is shown to need a rule."""
        return self._found.rule_cases

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial of all stages."""
        return pd.concat([stage.trials for stage in self._stages], ignore_index=True)

    def __repr__(self) -> str:
        lines = [self.findings.headline] if self.findings else self.problems
        return "\n".join([f"Ablation in {self.folder}", *lines])

    def _repr_markdown_(self) -> str | None:
        return self.summary or None


def run_ablation(
    prompt: str | PathLike[str],
    choices: RuleChoices,
    *,
    items: object,
    calls: int | None,
    folder: Location,
    given: Mapping[str, Any],
    terminal: Terminal,
) -> AblationResult:
    """Search the prompt's rules, prune it, test the pruned prompt, and write the report."""
    if (record := read_workflow(folder)) and record.command == "ablate":
        remove_summaries(folder)
    with local_base(folder) as base, loading_for(folder / CONFIRM) as inputs:
        options = sorted_options({**given, "items": items_source(items, base)}, folder / SCREEN)
        ablation = build_ablation(rules_of(prompt, choices, folder), calls, options, folder)
        terminal.say(*ablation.forecast())
        _claim(folder, ablation)
    rounds = Rounds(ablation, inputs, options.running, terminal)
    procedure = ablation.procedure(rounds.trials)

    terminal.say(f"Stage 1: finding what each rule does, in {folder}")
    steps = procedure.on_these_cases() if ablation.scope == "cases" else procedure.in_general()
    screen, table = rounds.run(steps, folder / SCREEN)
    assert screen is not None
    result = AblationResult(folder=folder.url, screen=screen)
    if result.problems:
        return result
    is_dropped = table.sort_values("place")["dropped"].to_numpy(bool)
    pruned = ablation.prompt.without([ablation.prompt.rules[n] for n in is_dropped.nonzero()[0]])
    (folder / PRUNED_FILE).write(pruned.encode())

    breakage = None
    if is_dropped.any() and (study := ablation.confirmation(pruned, procedure.search)):
        terminal.say("Stage 2: testing the pruned prompt against the whole.")
        running = replace(options.running, log_dir=(folder / CONFIRM).url)
        test = run_and_report(study, inputs, running, terminal, spent_before=screen.spend)
        result = replace(result, confirmation=test)
        if not test.problems and ablation.scope == "cases":
            breakage = _breakage_in(test)
        elif not test.problems:
            check = procedure.check_pruned(is_dropped, _drops(test, procedure))
            recheck, breakage = rounds.run(check, folder / RECHECK, spent_before=test.spend)
            result = replace(result, recheck=recheck)
    if result.problems:
        return result

    findings = _findings(ablation, procedure, table, result, breakage)
    document = findings.document()
    ReportFolder((folder / REPORT).url).write(document.files())
    return replace(result, findings=findings, pruned=pruned, summary=document.posting)


def rules_of(prompt: str | PathLike[str], choices: RuleChoices, folder: Location) -> Prompt:
    """The prompt in a file, split as the folder's ablation split it if there is one."""
    by_paragraph = _begun(folder).get("by_paragraph", False)
    text = read_prompt(home_expanded(prompt))
    if is_chat_prompt(text):
        raise InputError(
            f"{prompt} is a list of chat messages. Ablate the text of one message, saved as a file."
        )
    return split_prompt(text, *choices, by_paragraph=by_paragraph)


def build_ablation(
    prompt: Prompt, calls: int | None, options: SortedOptions, folder: Location
) -> Ablation:
    """The ablation of this prompt. One that the folder holds keeps its scope and its shares."""
    if len(options.keys.get("models", ())) > 1:
        raise InputError("A rule's effect differs by model, so ablate on one --model at a time.")
    if calls is None:
        raise InputError("An ablation needs --calls. Only --dry-run goes without.")
    keys = {"models": [], "tasks": [{"task": "custom", **options.task}], **options.keys}
    prices = read_prices(Path(keys.pop("prices"))) if "prices" in keys else {}
    begun = _begun(folder)
    return Ablation(
        prompt=prompt,
        calls=calls,
        keys=keys,
        prices=prices,
        stored_scope=begun.get("scope"),
        follow_up=begun.get("follow_up", FOLLOW_UP_SHARE),
    )


def _begun(folder: Location) -> dict[str, Any]:
    """What the folder's ablation was started with. Empty until it has a trial."""
    record = read_workflow(folder)
    if record is None or record.command != "ablate":
        return {}
    index = TrialIndex(folder / SCREEN, {})
    index.refresh()
    return record.request if index.has_trials else {}


def _claim(folder: Location, ablation: Ablation) -> None:
    """Refuse a folder with other trials: a second try on the same items confirms nothing."""
    keys = ablation.file.model_dump(mode="json", exclude={"tasks", "scope"})
    screened = ablation.screen().tasks[0].items
    held_out = [ablation.items[n] for n in ablation.shares.confirm] if ablation.is_general else []
    shaping = {
        "the prompt": ablation.prompt.text,
        "the pins or joins": [
            [int(n) if n.isdigit() else n for n in rule.numbers] for rule in ablation.prompt.rules
        ],
        "--calls": ablation.calls,
        "the items": [(item.id, item.hash) for item in (*screened, *held_out)],
        "the grading": [(item.grade, item.criteria) for item in screened if item.grade],
        "the model or its settings": {key: keys[key] for key in ablation.keys if key in keys},
    }
    hashes = {name: content_hash(value) for name, value in shaping.items()}
    record, begun = read_workflow(folder), _begun(folder)
    if begun:
        changed = ["--scope"] * (begun["scope"] != ablation.scope)
        if changed := changed or [n for n in hashes if hashes[n] != begun["hashes"].get(n)]:
            raise InputError(
                f"{folder} holds an ablation that differs in {changed[0]}. Repeat its command to "
                "resume it, or give this one a --log-dir of its own."
            )
    names = (STUDY_RECORD_FILE, SCREEN, CONFIRM, RECHECK, PRUNED_FILE)
    if record.command != "ablate" if record else any((folder / name).exists() for name in names):
        raise InputError(f"{folder} holds other work. Give this ablation a --log-dir of its own.")
    request = {"hashes": hashes, "prompt": ablation.prompt.text, "scope": ablation.scope}
    kept: dict[str, Any] = {"follow_up": ablation.follow_up} | begun
    update_workflow(folder, command="ablate", request=kept | request)


def _breakage_in(test: Result) -> Breakage | None:
    """What a comparison in the cases scope found."""
    if test.report is None or (cases := test.report.tables.get("cases")) is None:
        return None
    broken, suspect = (list(cases.loc[cases["status"] == s, "item"]) for s in ("broke", "suspect"))
    return Breakage(broken=broken, suspect=suspect, asked=len(cases))


def _drops(test: Result, procedure: Procedure) -> pd.Series:
    """By the place of each held-out case, how far its score fell under the pruned prompt."""
    means = test.trials.pivot_table("correct", "item", "condition").reindex(columns=[WHOLE, PRUNED])
    drops = (means[WHOLE] - means[PRUNED]).set_axis(means.index.astype("str"))
    return drops.reindex(procedure.names).reset_index(drop=True).dropna()


def _findings(
    ablation: Ablation,
    procedure: Procedure,
    table: pd.DataFrame,
    result: AblationResult,
    breakage: Breakage | None,
) -> AblationFindings:
    search, names, test = procedure.search, procedure.names, result.confirmation
    report = test.report if test else None
    if (
        report
        and "effects" in report.tables
        and (report.tables["effects"]["verdict"] == "helps").all()
    ):
        table = procedure.with_confirmed_harm(table)
    return AblationFindings(
        model=ablation.file.models[0].label,
        scope=ablation.scope,
        rules=table,
        links=procedure.links(),
        pinned=[rule.text for rule in ablation.prompt.pinned],
        items=len(ablation.screen().tasks[0].items),
        trials=len(procedure.trials()),
        unsettled=[names[case] for case in sorted(search.unsettled)],
        unanswered=[names[n] for n in np.flatnonzero((search.pairs > 0) & (search.answered == 0))],
        confirmation=report,
        breakage=breakage,
    )
