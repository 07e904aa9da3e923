"""Calling the grader: once, and as the scorer of a task that `inspect eval` runs."""

from collections import defaultdict

import anyio
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    Model,
    get_model,
    model_roles,
)
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from wordtrial.errors import InputError
from wordtrial.providers import CallFailedError, ask, is_same_model
from wordtrial.providers.settings import sendable_temperature
from wordtrial.records import ATTEMPTS_KEY, content_hash
from wordtrial.scorers.grading.prompts import GRADE_ALONE, WINNER_ALONE, single_prompts
from wordtrial.scorers.grading.scores import Graded, GraderAnswer, Grading, single_score
from wordtrial.scorers.grading.verdicts import read_verdict

ROLE = "grader"
MAX_TOKENS = 4096  # unless the grader has its own cap. It has to hold any thinking too
_SEED = 42
_UNFINISHED = ("\n[cut off]", "\n[refused]")  # a verdict in such a text does not count


async def judge(grader: Model, prompt: str, *, of_pair: bool) -> GraderAnswer:
    """Ask for a judgement. Raises `CallFailedError`."""
    return read_again(GraderAnswer("unreadable", text=await _ask(grader, prompt)), prompt, of_pair)


def can_follow_up(found: GraderAnswer) -> bool:
    """Whether the grader has finished a text without one verdict, and has not been asked for it."""
    is_whole = found.text.strip() and not found.text.endswith(_UNFINISHED)
    return found.state == "unreadable" and found.follow_up is None and bool(is_whole)


async def follow_up(
    grader: Model, prompt: str, found: GraderAnswer, *, of_pair: bool
) -> GraderAnswer:
    """Ask in one more turn for the verdict alone. Raises `CallFailedError`."""
    messages: list[ChatMessage] = [
        ChatMessageUser(content=prompt),
        ChatMessageAssistant(content=found.text),
        ChatMessageUser(content=WINNER_ALONE if of_pair else GRADE_ALONE),
    ]
    return read_again(found._replace(follow_up=await _ask(grader, messages)), prompt, of_pair)


def read_again(found: GraderAnswer, prompt: str, of_pair: bool) -> GraderAnswer:
    """The judgement that a grader's words give, whatever an earlier reader made of them."""
    if found.state == "failed":
        return found
    words = found.text if found.follow_up is None else found.follow_up
    is_whole = not words.endswith(_UNFINISHED)
    value = read_verdict(words, of_pair=of_pair, prompt=prompt) if is_whole else None
    return found._replace(state="unreadable" if value is None else "graded", value=value)


async def _ask(grader: Model, messages: str | list[ChatMessage]) -> str:
    own, provider = grader.config, str(grader).partition("/")[0]
    reply = await ask(
        grader,
        messages,
        temperature=sendable_temperature(provider, own.temperature or 0.0),
        seed=_SEED if own.seed is None else own.seed,
        max_tokens=own.max_tokens or MAX_TOKENS,
    )
    if reply.state == "answered":
        return reply.text
    return f"{reply.text}\n[{reply.state.replace('_', ' ')}]"


def _grader() -> Model:
    """Inspect would fall back on the model under test."""
    grader = model_roles().get(ROLE)
    if not isinstance(grader, Model):
        raise InputError("Grading needs one grader: -T grader=MODEL, or --model-role grader=MODEL.")
    return grader


@solver
def require_grader() -> Solver:
    """Fail before a reply is paid for that nothing could grade."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        _grader()
        return state

    return solve


@scorer(metrics=[accuracy(), stderr(cluster="cluster")])
def grade_scorer(grading_hash: str = "") -> Scorer:
    """Score the first attempt by the item's checks, and by the model in the role `grader`."""
    known: dict[str, GraderAnswer] = {}
    turns: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def once(grader: Model, prompt: str) -> GraderAnswer:
        key = content_hash(str(grader), prompt)
        async with turns[key]:
            if key not in known:
                try:
                    found = await judge(grader, prompt, of_pair=False)
                    if can_follow_up(found):
                        found = await follow_up(grader, prompt, found, of_pair=False)
                except CallFailedError as error:
                    return GraderAnswer("failed", text=str(error))
                known[key] = found
        return known[key]

    async def score(state: TaskState, target: Target) -> Score | None:
        if not (attempts := state.store.get(ATTEMPTS_KEY)):
            return None
        choices = [choice.value for choice in state.choices]
        trial = Graded(attempts[0], state.metadata, state.input, choices, target.target)
        found = [await once(_grader(), one) for one in single_prompts(trial.brief, trial.reply)]
        grader = str(model_roles().get(ROLE, ""))
        is_self = bool(found) and is_same_model(grader, str(get_model()))
        grading = Grading(grader, content_hash(grader, grading_hash), is_self)
        # A check may take seconds, while other calls are open.
        return await anyio.to_thread.run_sync(single_score, grading, trial, found)

    return score
