"""Calling the grader: once, and as the scorer of a task that `inspect eval` runs."""

from collections import defaultdict

import anyio
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from wordtrial.errors import InputError
from wordtrial.providers import CallFailedError, ask, is_same_model
from wordtrial.providers.settings import sendable_temperature
from wordtrial.records import ATTEMPTS_KEY, BRIEF_KEY, Brief, content_hash
from wordtrial.scorers.grading.prompts import shown, single_prompts
from wordtrial.scorers.grading.scores import Grading, Judgement, single_score
from wordtrial.scorers.grading.verdicts import read_verdict

ROLE = "grader"
MAX_TOKENS = 4096  # unless the grader has its own cap. It has to hold any thinking too
_SEED = 42


async def judge(grader: Model, prompt: str, *, of_pair: bool) -> Judgement:
    """Raises `CallFailedError`. A verdict in a reply that is cut off or refused does not count."""
    own, provider = grader.config, str(grader).partition("/")[0]
    reply = await ask(
        grader,
        prompt,
        temperature=sendable_temperature(provider, own.temperature or 0.0),
        seed=_SEED if own.seed is None else own.seed,
        max_tokens=own.max_tokens or MAX_TOKENS,
    )
    if reply.state != "answered":
        return Judgement("unreadable", text=f"{reply.text}\n[{reply.state.replace('_', ' ')}]")
    value = read_verdict(reply.text, of_pair=of_pair)
    return Judgement("unreadable" if value is None else "graded", value, reply.text)


def _grader() -> Model:
    """Inspect would fall back on the model under test."""
    grader = model_roles().get(ROLE)
    if not isinstance(grader, Model):
        raise InputError("`grade` needs one grader: -T grader=MODEL, or --model-role grader=MODEL.")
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
    """Have the model in the role `grader` judge the first attempt, by reference or by rubric."""
    known: dict[str, Judgement] = {}
    turns: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def once(grader: Model, prompt: str) -> Judgement:
        key = content_hash(str(grader), prompt)
        async with turns[key]:
            if key not in known:
                try:
                    known[key] = await judge(grader, prompt, of_pair=False)
                except CallFailedError as error:
                    return Judgement("failed", text=str(error))
        return known[key]

    async def score(state: TaskState, target: Target) -> Score | None:
        if not (attempts := state.store.get(ATTEMPTS_KEY)):
            return None
        grader, reply = _grader(), shown(attempts[0]["text"])
        brief: Brief = state.metadata[BRIEF_KEY]
        found = [await once(grader, prompt) for prompt in single_prompts(brief, reply)]
        is_self = is_same_model(str(grader), str(get_model()))
        grading = Grading(str(grader), content_hash(str(grader), grading_hash), is_self)
        return single_score(grading, brief, reply, found)

    return score
