"""One trial: a first attempt, and retries while the reply breaks a ban."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from inspect_ai.model import ChatMessageUser, GenerateConfig, Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo

from wordtrial.conditions.request import feedback
from wordtrial.language import find_violations
from wordtrial.providers import CallFailedError, Trial, guard_calls, reply_of
from wordtrial.providers.settings import sendable_temperature
from wordtrial.records import (
    ATTEMPTS_KEY,
    RETRY_FAILED_KEY,
    RULES_KEY,
    TOOLS_KEY,
    VARIABLES_KEY,
    Attempt,
    Protocol,
    Rules,
)
from wordtrial.solvers.attempt import attempt_record, model_calls

FIRST_SEED = 42


@solver
def trial_attempts(
    rules: str,
    temperatures: Sequence[float],
    retries: int = 0,
    protocol: Protocol = "default",
    settings: Mapping[str, Any] | None = None,
    default_cap: int | None = None,
) -> Solver:
    """Generate at the trial's temperature and seed, and keep every attempt in the store.

    Args:
        rules: The arm's `Rules` as JSON.
        temperatures: One for each trial.
        retries: How often at most a reply that breaks a ban is asked for again.
        protocol: Decides the seeds, and which checker triggers a retry.
        settings: The arm's own, which beat the model's and `temperatures`.
        default_cap: The task's `max_tokens`, if nobody chose it. A model that thinks gets more.
    """
    arm = Rules.model_validate_json(rules)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model()
        own = dict(settings or {})
        temperature = own.pop("temperature", trial_temperature(model, state.epoch, temperatures))
        seed = trial_seed(model, state.epoch, protocol)
        config = {"temperature": sendable_temperature(model, temperature), "seed": seed, **own}
        variables = state.metadata.get(VARIABLES_KEY, {})
        guard_calls(
            Trial(
                tested=settings or {},
                variables=variables,
                prevented=arm.enforced,
                default_cap=default_cap,
            )
        )
        state.store.set(RULES_KEY, rules)
        if tools := [ToolInfo(**tool) for tool in state.metadata.get(TOOLS_KEY, ())]:
            generate = _offering(tools)
        state = await generate(state, tool_calls="none", **config)
        if fault := reply_of(state.output).fault:
            raise CallFailedError(fault)
        attempts: list[Attempt] = []
        while True:
            attempts.append(attempt_record(state.output, model_calls()[-1:], temperature))
            # Stored at once, since a sample limit can end the solver during a retry.
            state.store.set(ATTEMPTS_KEY, list(attempts))
            # A tool call is never answered, so the conversation cannot go on after one.
            if len(attempts) > retries or state.completed or state.output.message.tool_calls:
                return state
            violations = find_violations(attempts[-1]["text"], arm.bans, method=protocol)
            if not violations:
                return state
            if not await _ask_again(state, feedback(v.word for v in violations), generate, config):
                state.store.set(RETRY_FAILED_KEY, True)
                return state

    return solve


def _offering(tools: Sequence[ToolInfo]) -> Generate:
    """A `generate` that offers tools by their definitions alone. The solver's own wants code."""

    async def generate(state: TaskState, tool_calls: str = "none", **config: Any) -> TaskState:
        settings = GenerateConfig(**config)
        state.output = await get_model().generate(state.messages, tools, config=settings)
        state.messages.append(state.output.message)
        return state

    return generate


async def _ask_again(
    state: TaskState, complaint: str, generate: Generate, config: Mapping[str, Any]
) -> bool:
    """False if the call fails. The first attempt is the one scored, so the trial still counts."""
    messages, output = list(state.messages), state.output
    state.messages.append(ChatMessageUser(content=complaint))
    with suppress(CallFailedError):
        if not reply_of((await generate(state, tool_calls="none", **config)).output).fault:
            return True
    state.messages, state.output = messages, output
    return False


def trial_temperature(model: Model, trial: int, temperatures: Sequence[float]) -> float:
    """The user's `--temperature`, or else the trial's own. Later trials repeat the last one."""
    if model.config.temperature is not None:
        return model.config.temperature
    return temperatures[min(trial, len(temperatures)) - 1]


def first_seed(model: Model) -> int:
    """The user's `--seed`, or else ours."""
    return FIRST_SEED if model.config.seed is None else model.config.seed


def trial_seed(model: Model, trial: int, protocol: Protocol) -> int:
    """One seed for each trial, from the first upwards. The paper used one for all."""
    return first_seed(model) + (0 if protocol == "paper" else trial - 1)
