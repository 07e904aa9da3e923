"""A study's stages that rewrite: the main rewrites, and the variants that validate them."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from wordtrial.conditions.arm import Arm, distinct_conditions
from wordtrial.datasets.rewrites import RewrittenItems, apply_rewrites
from wordtrial.errors import UnfinishedError
from wordtrial.rewriting.filling import fill, filling
from wordtrial.rewriting.frozen import Recipe
from wordtrial.rewriting.paraphrases import paraphrased
from wordtrial.rewriting.rewriter import SWAP_LABEL, Rewriter, TableRewriter, Translator
from wordtrial.rewriting.standalone import DEFAULT_ATTEMPTS
from wordtrial.rewriting.targets import Targets, check_validation, validation_jobs
from wordtrial.rewriting.translation import RewriteJob, rewrite_jobs
from wordtrial.running.driver import Session
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.spec.cells import empty_cells, expand
from wordtrial.spec.models import ModelEntry
from wordtrial.spec.study import Study
from wordtrial.stages.stage import Stage
from wordtrial.store.folder import REWRITES, Location
from wordtrial.terminal import showing_progress

RewriteRequest = tuple[RewriteJob, Mapping[str, str] | None]
"""A job, with its target items if it makes variants for validation."""


def paraphrasers(study: Study) -> Sequence[ModelEntry]:
    """The translator, if it has any condition's paraphrases to write."""
    is_needed = any(part.paraphrases for arm in study.arms for part in arm.parts)
    return study.translators if is_needed else ()


def with_paraphrases(plan: Plan, runner: Runner) -> Plan:
    """The plan with each condition's paraphrases as its wordings. Every stage needs them."""
    study, session = plan.study, runner.session
    if not paraphrasers(study):
        return plan
    attempts, folder = study.file.rewrite_attempts or DEFAULT_ATTEMPTS, session.folder / REWRITES
    made = {}
    for part in distinct_conditions(p for arm in study.arms for p in arm.parts if p.paraphrases):
        made[part.name] = paraphrased(part, study.translators[0], attempts, folder, session.driver)
        session.say(f"The {part.paraphrases} paraphrases of {part.name} are in {folder}")
    arms = [Arm(tuple(made.get(part.name, part) for part in arm.parts)) for arm in study.arms]
    study = replace(study, arms=tuple(arms))
    return replace(plan, study=study, cells=tuple(expand(study, plan.rewrites)))


class RewritingStage(Stage):
    """Gives each arm that rewrites its texts, and so its cells."""

    def models(self, plan: Plan) -> Sequence[ModelEntry]:
        """The translators and the judge."""
        return _models(plan.study, rewrite_jobs(plan.study))

    def try_models(self, plan: Plan, runner: Runner) -> None:
        """Make one text with each translator, and have it judged."""
        requests = [(job, None) for job in rewrite_jobs(plan.study)]
        _make(plan.study, runner.session, requests, "Rewriting", only_try=True)

    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Make the missing rewrites, and return the plan with the cells that use them."""
        study, jobs = plan.study, rewrite_jobs(plan.study)
        if jobs and all(model.label in runner.session.tally.set_aside for model in study.models):
            raise UnfinishedError("Nothing more was rewritten, since no model is left to run it.")
        made, problems = _make(study, runner.session, [(job, None) for job in jobs], "Rewriting")
        rewrites = {names: list(texts) for names, texts in plan.rewrites.items()}
        for job, texts in made:
            rewrites.setdefault((job.task.name, job.condition.name), []).append(texts)
        never_ran = []
        for (task, condition), by_translator in rewrites.items():
            for translator in (texts.translator for texts in by_translator if not texts.samples):
                never_ran += empty_cells(study, task, condition, translator)
                other = (
                    "items with more prose" if translator == SWAP_LABEL else "another translator"
                )
                problems.append(
                    f"{condition} does not run on {task}, since no rewrite by {translator} was "
                    f"accepted. Relax its checks, use {other}, or remove it."
                )
        for job in jobs:
            if not any(job is done for done, _ in made):
                never_ran += empty_cells(study, job.task.name, job.condition.name, job.label)
        plan = replace(plan, rewrites=rewrites, never_ran=tuple(never_ran))
        return plan.with_cells(expand(study, rewrites)).with_problems(*problems)


class ValidationStage(Stage):
    """Rewrites the items with the largest effects again, and runs those variants."""

    def check(self, plan: Plan) -> None:
        """Refuse a validation that has nothing to validate, or another translator."""
        check_validation(plan.study, plan.rewrites)

    def models(self, plan: Plan) -> Sequence[ModelEntry]:
        """The translators and the judge."""
        return _models(plan.study, validation_jobs(plan.study))

    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Make and run the variants, and return the plan with their cells added."""
        if runner.missing_lines(plan.cells):
            return plan.with_problems("Validation waits for the main trials.")
        study = plan.study
        targets = Targets(study, runner.session.folder, plan.cells)
        requests = [(job, chosen) for job in validation_jobs(study) if (chosen := targets.of(job))]
        try:
            made, problems = _make(study, runner.session, requests, "Variants of")
        except UnfinishedError as error:
            return plan.with_problems("The variants for validation are unfinished.", error.message)
        added = [
            replace(cell, rewrites=texts)
            for job, texts in made
            for cell in plan.cells
            if texts.samples
            and (cell.task.name, cell.arm.name, cell.record.translator)
            == (job.task.name, job.condition.name, job.label)
        ]
        plan = replace(plan, cells=(*plan.cells, *added))
        runner.store_plan(plan)
        runner.run_trials(plan, cells=added)
        return plan.with_problems(*problems, *runner.missing_lines(added))


def _models(study: Study, jobs: Sequence[RewriteJob]) -> list[ModelEntry]:
    translators = {job.label: job.translator for job in jobs}.values()
    return list(filter(None, [*translators, study.file.judge])) if jobs else []


def _make(
    study: Study,
    session: Session,
    requests: Sequence[RewriteRequest],
    title: str,
    *,
    only_try: bool = False,
) -> tuple[list[tuple[RewriteJob, RewrittenItems]], list[str]]:
    """The texts of each job that has them all, and a line for each text that is still owed.

    Raises `UnfinishedError` if waiting could get them, since no arm runs before all can.
    """
    judge, validation = study.file.judge, study.file.validation
    with ExitStack() as stack:
        files = []
        for job, targets in requests:
            name = f"{job.stem}.jsonl" if targets is None else f"{job.stem}.validation.jsonl"
            variants = validation.variant_numbers if validation and targets else (0,)
            file = session.folder / REWRITES / name
            path = stack.enter_context(file.on_local_disk(write_back=True))
            recipe = _recipe(study, session.folder, job, targets)
            files.append(stack.enter_context(filling(path, recipe, job.task.items, variants)))
        with showing_progress(session.console, lambda: f"{title}: {session.tally.spend} so far"):
            fill(
                files, judge, session.folder / REWRITES / "logs", session.driver, only_try=only_try
            )
        if only_try:
            return [], []
        made, owed, must_wait = [], [], False
        for (job, _), one in zip(requests, files, strict=True):
            if unfinished := one.unfinished(judge):
                label, count = unfinished
                owed.append(f"{title} {job}: {count:,} texts got no reply from {label}.")
                must_wait = must_wait or label not in session.tally.set_aside
            if not one.missing():
                session.say(f"{title} {job}: {one.summary()}")
                items = one.items if one.untried else job.task.items
                texts = apply_rewrites(items, one.out, condition=job.condition.name)
                made.append((job, texts))
    if must_wait:
        raise UnfinishedError("\n".join(["No arm runs before its rewrites are done.", *owed]))
    return made, owed


def _recipe(
    study: Study, folder: Location, job: RewriteJob, targets: Mapping[str, str] | None
) -> Recipe:
    file, rewrite = study.file, job.condition.rewrite
    assert rewrite is not None
    rewriter: Rewriter = TableRewriter(rewrite)
    if model := job.translator:
        usual = model.reply_settings.get("temperature", 0.0)
        rewriter = Translator(
            model=model,
            rewrite=rewrite,
            temperature=file.validation.temperature if file.validation and targets else usual,
            max_attempts=file.rewrite_attempts or DEFAULT_ATTEMPTS,
            max_tokens=model.settings.get("max_tokens"),
            logs=folder / REWRITES / "logs",
        )
    return Recipe(
        condition=job.condition.name, rewrite=rewrite, rewriter=rewriter, selection=targets
    )
