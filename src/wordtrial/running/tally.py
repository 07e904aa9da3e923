"""The running count of a study's trials and spend, and the reasons to stop or to drop a model."""

import math
import re
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from textwrap import shorten

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSample

from wordtrial.errors import printable
from wordtrial.providers import Call, Prices
from wordtrial.running.jobs import Job, Step, Work
from wordtrial.store.spend import Cap, Spend
from wordtrial.store.trials import trial_record

FAILURES_IN_A_ROW = 20  # then the model is given up on, for this run
MOST_CUT_OFF = 0.9
_REPLIES_TO_JUDGE, _ITEMS_TO_JUDGE = 16, 4  # one long item must not stop a model
_LONGEST_ERROR = 300
_MOST_ERRORS_LISTED = 3
_ENDING_TO_MATCH = 60  # characters by which an error is recognised inside another message
_AS_REPR = re.compile(r"""^\w+\((['"])(.*)\1\)$""", re.DOTALL)  # as Inspect logs an error


@dataclass
class CutOffCount:
    """One model's replies so far."""

    count: int = 0
    cut_off: int = 0
    items: set[str] = field(default_factory=set)

    def add(self, item: str, cut_off: bool) -> None:
        """Count one reply to an item."""
        self.count += 1
        self.cut_off += cut_off
        if len(self.items) < _ITEMS_TO_JUDGE:
            self.items.add(item)

    @property
    def nearly_all_cut_off(self) -> bool:
        """Whether enough replies were cut off to stop the model."""
        is_enough = self.count >= _REPLIES_TO_JUDGE and len(self.items) >= _ITEMS_TO_JUDGE
        return is_enough and self.cut_off >= MOST_CUT_OFF * self.count


@dataclass
class Tally:
    """What a run has done and spent so far."""

    cap: Cap = field(default_factory=Cap)
    prices: Prices = field(default_factory=dict)
    allow_cut_off: bool = False
    spend: Spend = field(default_factory=Spend)
    finished: int = 0  # samples of any kind that ended well in this run
    stopped_by: str | None = None  # a fault that ends the whole run
    ordered: str | None = None  # on a Dask worker, why its run wants it to wind down
    set_aside: dict[str, str] = field(default_factory=dict)  # why, by a model's label
    given_up: dict[Work, str] = field(default_factory=dict)  # why, for one kind of job only
    errors: Counter[str] = field(default_factory=Counter)  # why samples failed
    estimated: set[str] = field(default_factory=set)  # the models that report no usage
    ended: dict[Work, tuple[int, Spend]] = field(default_factory=dict)
    """By model and kind of job, how many samples have ended in this run, and what they cost."""
    replies: dict[str, CutOffCount] = field(default_factory=lambda: defaultdict(CutOffCount))
    failures_in_a_row: Counter[Work] = field(default_factory=Counter)

    @property
    def stop_reason(self) -> str | None:
        """Why nothing new should begin."""
        return self.stopped_by or self.ordered or self.cap.reached_by(self.spend)

    def stop(self, fault: str | None) -> None:
        """Keep the first fault, since later ones tend to follow from it."""
        self.stopped_by = self.stopped_by or fault

    def is_set_aside(self, job: Job) -> bool:
        """Whether this run makes no more calls for the job."""
        return job.model.label in self.set_aside or job.work in self.given_up

    def count_call(self, call: Call) -> None:
        """Add one call's spend, and note a model that can make no more."""
        self.spend += Spend(call.usage.total_tokens, call.cost or 0.0)
        if call.estimated:
            self.estimated.add(call.label)
        if call.set_aside:
            self.set_aside.setdefault(call.label, call.set_aside)
        if self.cap.cost is not None and call.cost is None and call.usage.total_tokens:
            self.stop(price_needed([call.model]))  # such as another package's own grader

    def count_sample(self, step: Step, sample: EvalSample) -> None:
        """Count a sample that has ended, well or not."""
        label = step.job.model.label
        count, spend = self.ended.get(step.job.work, (0, Spend()))
        self.ended[step.job.work] = count + 1, spend + Spend.of(sample.model_usage, self.prices)
        if sample.error:
            self._count_failure(step, sample, sample.error.message)
            return
        self.finished += 1
        self.failures_in_a_row[step.job.work] = 0
        if record := trial_record(sample):
            self.replies[label].add(str(sample.id), record["cut_off"])
            self.check_replies(label)

    def check_replies(self, label: str) -> None:
        """Set the model aside if nearly all its replies are cut off."""
        replies = self.replies[label]
        if replies.nearly_all_cut_off and not self.allow_cut_off:
            self.set_aside.setdefault(
                label,
                f"{label} was stopped, since {replies.cut_off:,} of its {replies.count:,} replies "
                "were cut off. Raise `max_tokens`, which also has to hold a model's thinking, or "
                "pass --allow-cut-off to go on as it is.",
            )

    def _count_failure(self, step: Step, sample: EvalSample, error: str) -> None:
        job, work = step.job, step.job.work
        calls = [event for event in sample.events if isinstance(event, ModelEvent)]
        last = calls[-1] if calls else None
        # The provider's own words, where the sample's error says only that its retries ran out.
        cause = last.error if last and last.error else error
        self.errors[short_error(cause)] += 1
        doing = f"Gave up on {job.model.label} ({job.kind})"
        if last and last.model != job.model.model and last.model in self.set_aside:
            self.given_up[work] = f"{doing}, which needs {last.model}."
        elif step.key not in job.failed_before:  # or they would bar the way to the rest
            self.failures_in_a_row[work] += 1
            if self.failures_in_a_row[work] >= FAILURES_IN_A_ROW and not self.is_set_aside(job):
                self.given_up[work] = f"{doing}, after {FAILURES_IN_A_ROW} in a row had failed."

    def reasons(self) -> list[str]:
        """Why a run left work undone."""
        lines = []
        # A model that was set aside is named below, in the same words.
        errors = Counter(
            {
                error: count
                for error, count in self.errors.items()
                if not any(
                    error.removesuffix(" ...")[-_ENDING_TO_MATCH:] in why
                    for why in self.set_aside.values()
                )
            }
        )
        if errors:
            lines.append(f"{errors.total():,} failed, with errors such as:")
            lines += [f"  {error}" for error, _ in errors.most_common(_MOST_ERRORS_LISTED)]
        lines += [*self.set_aside.values(), *self.given_up.values()]
        if self.stopped_by:
            lines.append(self.stopped_by)
        elif self.stop_reason:
            lines.append(f"{self.stop_reason}. Raise it to go on.")
        return lines

    def share(self, workers: int) -> "Tally":
        """For one of several workers: a count from zero, with its part of what the cap leaves."""
        tokens, cost = self.cap.tokens, self.cap.cost
        cap = Cap(
            tokens and math.ceil((tokens - self.spend.tokens) / workers),
            cost and (cost - self.spend.cost) / workers,
        )
        return replace(deepcopy(self), cap=cap, spend=Spend(), finished=0, errors=Counter())

    def learn_from(self, worker: "Tally") -> None:
        """Take over what a worker found. Its counts arrive while it runs."""
        self.stop(worker.stopped_by)
        self.set_aside |= worker.set_aside
        self.given_up |= worker.given_up
        self.errors += worker.errors
        self.estimated |= worker.estimated
        self.ended |= worker.ended

    def expected(self, work: Work, samples: int) -> Spend:
        """What more samples will cost. While few have ended, it errs on the high side."""
        count, spend = self.ended.get(work, (1, Spend()))
        times = samples / count * (1 + 3 / count)
        return Spend(round(spend.tokens * times), spend.cost * times)


def short_error(error: str) -> str:
    """A logged error, short and safe to print."""
    return shorten(printable(_AS_REPR.sub(r"\2", error)), _LONGEST_ERROR, placeholder=" ...")


def price_needed(models: list[str]) -> str:
    """The message for a cap on cost with models that have no price."""
    return (
        f"A cap on cost needs a price for {', '.join(models)}. Add it to the file that "
        "`prices` or --prices names."
    )
