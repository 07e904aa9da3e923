"""Running a study look by look, and stopping each arm once it has its verdict.

Repeated intervals hold at all looks together, whatever decides when to stop. So all that has to
be kept is which clusters each look sees, and that an arm never goes back to an earlier look.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from wordtrial.analysis.design import UnsupportedError
from wordtrial.analysis.effects.effects import effects, named_effects
from wordtrial.analysis.effects.sequential import LOOKS, look_sizes
from wordtrial.analysis.effects.stopping import may_stop
from wordtrial.analysis.loading import load
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.datasets.order import ClusterName, Place
from wordtrial.errors import InputError
from wordtrial.records import ArmLook, LooksRecord, content_hash
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.running.subset import Selection, Subset, cluster_places
from wordtrial.spec.cells import Cell
from wordtrial.store.plan import mark_reported
from wordtrial.store.workflow import read_workflow

Clusters = list[dict[str, list[str]]]


def may_stop_early(plan: Plan, runner: Runner) -> bool:
    """Whether the study runs in looks. Once a trial has been seen, the stored plan decides."""
    stored = runner.stored_record()
    if stored and plan.study.file.stop_early and not stored.looks:
        raise InputError(
            f"The study in {runner.session.folder} began without stopping early, and looks that "
            "are chosen after seeing trials are no test. Finish it without, or give it a new "
            "--log-dir."
        )
    return bool(stored.looks if stored else plan.study.file.stop_early)


class Looks:
    """The looks of one run, from where the stored plan left off."""

    def __init__(self, plan: Plan, runner: Runner) -> None:
        self.plan, self.study, self.runner = plan, plan.study, runner
        self.prompts = _prompts(plan.cells)
        self.clusters = _clusters_by_look(plan.cells, self.study.file.seed)
        self.had = dict.fromkeys(self.prompts, 0)  # by arm, its last look
        self.given_up = ""  # why all arms now run to the end
        record = runner.stored_record()
        if stored := record and record.looks:
            self._resume(stored)
        elif self._has_seen_later_pairs():
            self._give_up("The trials were stored before the looks were fixed")
        if self.given_up:
            self.had = dict.fromkeys(self.had, LOOKS)

    def _resume(self, stored: LooksRecord) -> None:
        self.given_up = stored.given_up
        for arm, had in stored.arms.items():
            if self.prompts.get(arm) == had.prompts:
                self.had[arm] = had.look
        if _names(stored.clusters) == _names(self.clusters):
            self.clusters = stored.clusters  # also under another seed
        elif any(had.look for had in stored.arms.values()):
            self._give_up("The items changed after a look")
        if self.study.file.stop_early is False:
            self._give_up("Stopping early was turned off")

    def _give_up(self, why: str) -> None:
        self.given_up = f"{why}, so every arm runs to the end and is judged at the last look."

    def _has_seen_later_pairs(self) -> bool:
        """Under an earlier plan, as when `compare` gets the same two prompts in the other order."""
        first = self._within(dict.fromkeys(self.had, 1))
        ahead = {
            cell.arm.name
            for cell in self.plan.cells
            if len(self.runner.session.index.done(cell.key)) > self._count(cell, first)
        }
        return self.study.baseline in ahead and len(ahead) > 1

    def first_due(self) -> Subset:
        """What has to be stored before this run can judge anything."""
        return self._within(self._after(self.had, {a for a, had in self.had.items() if not had}))

    def run(self) -> Plan:
        """Run look after look, until every arm has its verdict or some trials are missing."""
        session = self.runner.session
        if self.given_up:
            session.say(self.given_up)
        elif not self.study.file.stop_early:
            session.say("The stored plan stops early. To run to the end, pass --no-stop-early.")
        plan = self._store(going=set(self.had))
        due = self._after(self.had, {arm for arm, look in self.had.items() if not look})
        while True:
            if missing := self._run_up_to(due):
                return plan.with_problems(self._why_no_look(missing, max(due.values())))
            self.had = due
            self._store(going=set(self.had))
            mark_reported(session.folder)  # a look shows results
            going = self._arms_without_verdict()
            plan = self._store(going)
            session.say(self._news(going))
            if not going:
                return plan
            due = self._after(due, going)

    def _store(self, going: set[str]) -> Plan:
        plan = replace(self.plan, looks=self._record(going))
        self.runner.store_plan(plan)
        return plan

    def _run_up_to(self, looks: Mapping[str, int]) -> int:
        """How many trials remain. An unreadable verdict is asked again, or it would end the run."""
        runner, subset = self.runner, self._within(looks)
        missing, grading = runner.run_trials(self.plan, subset), runner.grading(self.plan)
        may_go_on = not runner.session.tally.stop_reason
        if missing and may_go_on and grading and grading.reopen_unreadable():
            return runner.run_trials(self.plan, subset)
        return missing

    def _why_no_look(self, missing: int, look: int) -> str:
        text = (
            f"{missing:,} trials are missing for look {look} of {LOOKS}, "
            "and no look is taken without them."
        )
        if self.runner.session.tally.errors and not self.given_up:
            text += " If they keep failing, --no-stop-early runs the rest."
        return text

    def _after(self, looks: Mapping[str, int], going: set[str]) -> dict[str, int]:
        """The looks once these arms have had one more. The baseline keeps up with them all."""
        after = {arm: look + (arm in going) for arm, look in looks.items()}
        return after | {self.study.baseline: max(after.values())}

    def _within(self, looks: Mapping[str, int]) -> Subset:
        return Subset(clusters={arm: _names(self.clusters[:look]) for arm, look in looks.items()})

    def _count(self, cell: Cell, subset: Subset) -> int:
        return len(Selection([cell], self.study.file.seed, subset).trials(cell))

    def _arms_without_verdict(self) -> set[str]:
        """The arms that lack a clear verdict, against the baseline or in a primary contrast."""
        loaded = load(self.runner.session.folder.url)
        trials, design = main_stage(loaded.trials), replace(loaded.design, interim=False)
        baseline, primary = self.study.baseline, self.study.primary
        unclear = {(arm, baseline) for arm in self.had if arm != baseline}
        workflow = read_workflow(self.runner.session.folder)
        gated = workflow is not None and workflow.command == "compare"
        try:
            clear = may_stop(effects(trials, design), gated)
            unclear = {pair for pair in unclear if not clear.get(pair[0])}
            if primary:
                table = named_effects(trials, design, primary)
                rows = (may_stop(table.iloc[[place]], gated) for place in range(len(table)))
                unclear |= {p for p, clear in zip(primary, rows, strict=True) if not clear[p[0]]}
        except UnsupportedError:  # nothing is paired yet
            unclear.update(primary)
        going = set()
        for pair in unclear:
            look = min(self.had.get(arm, LOOKS) for arm in pair)
            going |= {arm for arm in pair if self.had.get(arm) == look < LOOKS}
        return going

    def _record(self, going: set[str]) -> LooksRecord:
        within = self._within(self.had)
        going = going and going | {self.study.baseline}
        return LooksRecord(
            clusters=self.clusters,
            arms={a: ArmLook(look=self.had[a], prompts=hash_) for a, hash_ in self.prompts.items()},
            stopped_cells={
                cell.record.fingerprint: self._count(cell, within)
                for cell in self.plan.cells
                if cell.arm.name not in going
            },
            given_up=self.given_up,
        )

    def _news(self, going: set[str]) -> str:
        said = (
            f"{arm} goes on after look {look}" if arm in going else f"{arm} ended at look {look}"
            for arm, look in self.had.items()
            if arm != self.study.baseline
        )
        return f"Of {LOOKS} looks: {'; '.join(said)}."


def _prompts(cells: Sequence[Cell]) -> dict[str, str]:
    """By arm, a hash that tells whether its name still stands for the same prompt."""
    hashes: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        hashes[cell.arm.name].add(cell.record.prompt_hash)
    return {arm: content_hash(sorted(own)) for arm, own in hashes.items()}


def _names(clusters: Clusters) -> set[ClusterName]:
    return {(task, name) for look in clusters for task, names in look.items() for name in names}


def _clusters_by_look(cells: Sequence[Cell], seed: int) -> Clusters:
    """The study's order, cut into looks. A cluster that spans tasks stays whole."""
    places: dict[ClusterName, Place] = {}
    spanning: set[ClusterName] = set()
    for cell in {cell.task.name: cell for cell in cells}.values():
        places |= cluster_places(cell, seed)
        spanning |= {(item.task, item.cluster) for item in cell.task.items if item.cluster}
    whole: dict[object, list[ClusterName]] = defaultdict(list)
    for name in sorted(places):
        whole[name[1] if name in spanning else name].append(name)
    order = sorted(whole.values(), key=lambda parts: places[parts[0]])
    looks: Clusters = []
    for start, end in pairwise([0, *look_sizes(len(order))]):
        looks.append({})
        for task, cluster in (part for parts in order[start:end] for part in parts):
            looks[-1].setdefault(task, []).append(cluster)
    return looks
