"""A grader's calls. Each is known by its prompt, so that equal replies are graded once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from wordtrial.datasets.order import Place
from wordtrial.records import content_hash
from wordtrial.running.jobs import Cluster, Job
from wordtrial.scorers.grading.asking import can_follow_up, follow_up, judge, read_again
from wordtrial.scorers.grading.prompts import REMINDER
from wordtrial.scorers.grading.scores import NOT_ASKED, GraderAnswer
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import GRADING
from wordtrial.store.index import TrialIndex

KIND = "grading"
MOST_ASKS = 2  # for a verdict that can be read; one in each run, unless a look waits
_RESULT_KEY = "wordtrial:judgement"  # in a sample's store


class GraderPrompt(NamedTuple):
    """A prompt for the grader, and its reply's place in the study's order."""

    prompt: str
    of_pair: bool
    place: Place


@solver
def judge_prompt() -> Solver:
    """Have the grader judge the sample's input, and ask again if it gives no single verdict."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        grader, prompt, of_pair = get_model(), state.input_text, state.metadata["of_pair"]
        if "earlier_text" in state.metadata:
            found = GraderAnswer("unreadable", text=state.metadata["earlier_text"])
        else:
            found = await judge(grader, prompt, of_pair=of_pair)
        state.messages.append(ChatMessageAssistant(content=found.text))
        state.store.set(_RESULT_KEY, found._asdict())  # paid for, even if the next call fails
        if can_follow_up(found) and "no_follow_up" not in state.metadata:
            found = await follow_up(grader, prompt, found, of_pair=of_pair)
            state.store.set(_RESULT_KEY, found._asdict())
        return state

    return solve


class GraderCalls:
    """What one grader has said in this folder, and what it is still to be asked in this run."""

    def __init__(self, grader: ModelEntry, index: TrialIndex) -> None:
        self.grader, self._index = grader, index
        self._folder = index.folder / GRADING / grader.hash
        self._found: dict[str, GraderAnswer] = {}
        self._unreadable: Counter[str] = Counter()
        self._followed_up: set[str] = set()
        self._read: set[str] = set()
        self._asked: set[str] = set()  # in this run

    @property
    def has_answered(self) -> bool:
        """Whether any call to this grader has ever succeeded here."""
        return any(found.state != "failed" for found in self._found.values())

    def refresh(self, *, by_this_run: bool = False) -> None:
        """Read the verdicts in the logs that the index has found since. They must be closed."""
        for log in reversed(self._index.logs):
            location = log.location
            if location.parent == self._folder and location.url not in self._read:
                self._read.add(location.url)
                for sample in log.samples():
                    error = sample.error.message if sample.error else ""
                    stored = sample.store.get(_RESULT_KEY, {"state": "failed", "text": error})
                    of_pair = sample.metadata["of_pair"]
                    found = read_again(GraderAnswer(**stored), str(sample.input), of_pair)
                    self._keep(str(sample.id), found)
                    if by_this_run:
                        self._asked.add(str(sample.id))

    def _keep(self, key: str, found: GraderAnswer) -> None:
        self._unreadable[key] += found.state == "unreadable"
        if found.follow_up is not None:
            self._followed_up.add(key)
        if found.state == "graded" and self._found.get(key, NOT_ASKED).state != "graded":
            self._found[key] = found
        elif not self._is_settled(key):
            has_turn_left = can_follow_up(found) and key not in self._followed_up
            is_last = self._unreadable[key] >= MOST_ASKS and not has_turn_left
            self._found[key] = found._replace(state="given_up") if is_last else found

    def _is_settled(self, key: str) -> bool:
        return self._found.get(key, NOT_ASKED).state in ("graded", "given_up")

    def reopen_unreadable(self) -> bool:
        """Let this run ask again where it could not read the verdict. False if there is none."""
        keys = {key for key in self._asked if self._found[key].state == "unreadable"}
        self._asked -= keys
        return bool(keys)

    def judgement(self, prompt: str) -> GraderAnswer:
        """What the grader has made of this prompt so far."""
        return self._found.get(content_hash(prompt), NOT_ASKED)

    def _sample(self, key: str, prompt: str, of_pair: bool) -> Sample:
        """A stored text without one verdict is followed up, and only then asked for anew."""
        metadata: dict[str, object] = {"of_pair": of_pair}
        if key in self._followed_up:
            metadata["no_follow_up"] = True
        elif can_follow_up(found := self.judgement(prompt)):
            return Sample(id=key, input=prompt, metadata=metadata | {"earlier_text": found.text})
        text = f"{prompt} {REMINDER}" if self._unreadable[key] else prompt
        return Sample(id=key, input=text, metadata=metadata)

    def job(self, requests: Iterable[GraderPrompt]) -> Job | None:
        """The calls that these requests lack, in the study's order."""
        by_place, seen = defaultdict(list), set(self._asked)
        for prompt, of_pair, place in sorted(requests, key=lambda request: request.place):
            key = content_hash(prompt)
            if key not in seen and not self._is_settled(key):
                seen.add(key)
                by_place[place].append(self._sample(key, prompt, of_pair))
        if not by_place:
            return None
        samples = [sample for group in by_place.values() for sample in group]
        return Job(
            model=self.grader,
            task=Task(name="wordtrial/grade", dataset=samples, solver=judge_prompt()),
            clusters=[Cluster(place, group) for place, group in by_place.items()],
            folder=self._folder,
            kind=KIND,
            failed_before={(key, 1) for key in self._found},
        )
