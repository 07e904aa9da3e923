"""A condition laid over another package's solver."""

from typing import Any, Literal

from inspect_ai.model import ChatMessage, ChatMessageSystem, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from wordtrial.errors import InputError
from wordtrial.providers import guard_calls
from wordtrial.records import ATTEMPTS_KEY, RULES_KEY
from wordtrial.solvers.attempt import NO_REPLY, attempt_record, model_calls


@solver
def under_condition(own_solver: Solver, text: str, rules: str) -> Solver:
    """Run a task's own solver with `text` after its system message, and record the reply.

    Args:
        own_solver: The task's solver.
        text: What the arm adds to the system prompt.
        rules: The arm's `Rules` as JSON.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        added = ChatMessageSystem(content=text)
        # The added message must not use up one of the task's own, or it would pass for an effect.
        own_limit = state.message_limit
        raised_limit = own_limit and own_limit + 1

        async def generate_under_condition(
            state: TaskState, tool_calls: Literal["loop", "single", "none"] = "loop", **config: Any
        ) -> TaskState:
            state.messages = _with_text(state.messages, added)
            if state.message_limit == raised_limit and added not in state.messages:
                state.message_limit = own_limit
            return await generate(state, tool_calls, **config)

        guard_calls()
        state.store.set(RULES_KEY, rules)
        if text:
            # Agents call the model directly, so the text has to be there from the start.
            opening = sum(message.role == "system" for message in state.messages)
            state.message_limit = raised_limit
            state.messages.insert(opening, added)
        try:
            state = await own_solver(state, generate_under_condition if text else generate)
        except LimitExceededError:
            state.store.set(ATTEMPTS_KEY, [NO_REPLY])  # unless one is found below
            raise
        finally:  # a sample that reaches a limit is scored too
            _record_reply(state, text)
        return state

    return solve


def _with_text(messages: list[ChatMessage], added: ChatMessageSystem) -> list[ChatMessage]:
    """The messages with the added text at the end of the task's own last system message."""
    own = [message for message in messages if message.id != added.id]
    places = [place for place, message in enumerate(own) if message.role == "system"]
    if not places:
        return [added, *own]
    last = own[places[-1]]
    if added.text not in last.text:
        own[places[-1]] = ChatMessageSystem(content=f"{last.text}\n\n{added.text}")
    return own


def _record_reply(state: TaskState, text: str) -> None:
    """Runs before any scorer, so a judge's words and tokens are never counted."""
    calls = [call for call in model_calls() if call.model == str(get_model()) and not call.role]
    if not calls:
        return
    if text and not any(text in message.text for call in calls for message in call.input):
        raise InputError(
            "This task's solver builds its own messages, so the condition never reached the "
            "model. It cannot run under an instruction or a ban."
        )
    # A reply that passes a token limit never becomes the state's output.
    output = state.output if state.output.choices else calls[-1].output
    attempt = attempt_record(output, calls, calls[-1].config.temperature)
    state.store.set(ATTEMPTS_KEY, [attempt])
