"""What a stage is, and the two that most studies need. A new one is a line in `stages_of`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from wordtrial.running.grading import graders_of
from wordtrial.running.plan import Plan
from wordtrial.running.runner import Runner
from wordtrial.running.subset import EVERY_TRIAL
from wordtrial.spec.models import ModelEntry
from wordtrial.stages.looks import Looks, may_stop_early
from wordtrial.stages.rounds import run_rounds, runs_in_rounds


class Stage(ABC):
    """One step of a study. It keeps no state: it takes a plan, and returns the next."""

    def check(self, plan: Plan) -> None:  # noqa: B027 (a stage may have nothing to check)
        """Raise `InputError` for what cannot work. This comes before any call or write."""

    def models(self, plan: Plan) -> Sequence[ModelEntry]:
        """Those that it calls beside the models under test. Their keys and prices are checked."""
        return ()

    def try_models(self, plan: Plan, runner: Runner) -> None:  # noqa: B027 (or nothing to try)
        """Do one piece of its real work on each model, before any stage does the rest."""

    @abstractmethod
    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Do whatever the folder lacks, and add what is still missing to the plan's problems.

        Raise `UnfinishedError` if the later stages must wait.
        """


class TrialStage(Stage):
    """Runs every trial of every cell, or as many as it takes to reach the verdicts."""

    def try_models(self, plan: Plan, runner: Runner) -> None:
        """Run one trial on each hosted model."""
        first = Looks(plan, runner).first_due() if may_stop_early(plan, runner) else EVERY_TRIAL
        runner.try_trials(plan, first)

    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Store the plan, and run its trials."""
        if may_stop_early(plan, runner):
            return Looks(plan, runner).run()
        if runs_in_rounds(plan.study):
            return run_rounds(plan, runner)
        runner.store_plan(plan)
        runner.run_trials(plan)
        return plan.with_problems(*runner.missing_lines(plan.cells))


class GradingStage(Stage):
    """Grades what is left. Most replies are graded sooner, as their trials are run."""

    def models(self, plan: Plan) -> Sequence[ModelEntry]:
        """The graders."""
        return graders_of(plan.study)

    def try_models(self, plan: Plan, runner: Runner) -> None:
        """Have each grader judge one reply."""
        if grading := runner.grading(plan):
            grading.try_graders(plan)

    def run(self, plan: Plan, runner: Runner) -> Plan:
        """Grade the replies that lack a grade."""
        grading = runner.grading(plan)
        if grading is None:
            return plan
        lacking = grading.grade(plan, plan.cells)
        given_up = sum(trial.by == "grader" for trial in runner.given_up(plan.cells))
        return plan.with_problems(*grading.problems(lacking > given_up))
