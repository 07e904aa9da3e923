"""A condition as a system prompt."""

from inspect_ai.model import ChatMessageSystem
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver
def condition_prompt(text: str) -> Solver:
    """Open the conversation with `text`, as written.

    Inspect's `system_message` would treat braces as a template and a short text as a path.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if text:
            state.messages.insert(0, ChatMessageSystem(content=text))
        return state

    return solve
