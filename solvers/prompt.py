"""A condition as the opening of a conversation."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.solver import Generate, Solver, TaskState, solver

Examples = Sequence[Mapping[str, str]]
"""Few-shot exchanges, each with the text of the `user` and of the `assistant`."""


@solver
def condition_prompt(text: str, examples: Examples = ()) -> Solver:
    """Open the conversation with the system prompt `text` and the `examples`, as written.

    Inspect's `system_message` would treat braces as a template and a short text as a path.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.messages = opened(state.messages, text, examples)
        return state

    return solve


def opened(messages: Sequence[ChatMessage], text: str, examples: Examples) -> list[ChatMessage]:
    """One system message, of `text` and then the item's own, the examples, and the item's turns.

    Many chat templates refuse a second system message.
    """
    own = [message.text for message in takewhile(lambda m: m.role == "system", messages)]
    system = "\n\n".join(part for part in (text, *own) if part)
    return [
        *([ChatMessageSystem(content=system)] if system else []),
        *example_turns(examples),
        *messages[len(own) :],
    ]


def example_turns(examples: Examples) -> list[ChatMessage]:
    """The examples as alternating messages."""
    turns: list[ChatMessage] = []
    for example in examples:
        turns.append(ChatMessageUser(content=example["user"]))
        turns.append(ChatMessageAssistant(content=example["assistant"]))
    return turns
