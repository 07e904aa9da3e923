"""A condition laid over another package's solver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from inspect_ai.event import ModelEvent
from inspect_ai.model import ChatMessage, ChatMessageSystem, GenerateConfig, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from wordtrial.conditions.request import wrapped
from wordtrial.errors import InputError
from wordtrial.providers import Trial, guard_calls, guarding_other_models
from wordtrial.records import (
    ATTEMPTS_KEY,
    REWRITTEN_TEXT_KEY,
    RULES_KEY,
    WORDING_KEY,
    Rules,
    our_metadata,
)
from wordtrial.solvers.attempt import NO_REPLY, attempt_record, model_calls
from wordtrial.solvers.prompt import Examples, example_turns

Input = str | Sequence[ChatMessage]


def question_of(given: Input) -> str:
    """The text of a sample's last message."""
    return given if isinstance(given, str) else given[-1].text


@dataclass(frozen=True)
class Overlay:
    """The sample's own input stays as it is, so a judge sees the same question in every arm."""

    text: str = ""  # for the system prompt
    whole_prompt: bool = False  # then the text goes before the task's own, and not after it
    template: str | None = None
    examples: Examples = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    def question(self, given: Input, metadata: Mapping[str, Any]) -> str | None:
        """A sample's question as this arm asks it, or None if the arm leaves it alone."""
        rewritten: str | None = our_metadata(metadata).get(REWRITTEN_TEXT_KEY)
        return (
            wrapped(self.template, rewritten or question_of(given)) if self.template else rewritten
        )

    def texts(self, given: Input, metadata: Mapping[str, Any]) -> list[str]:
        """What the model must be sent, for the sample to have run under this arm."""
        shown = [example["assistant"] for example in self.examples]
        return [
            text.strip() for text in (self.text, self.question(given, metadata), *shown) if text
        ]

    def opened(
        self, messages: Sequence[ChatMessage], given: Input, metadata: Mapping[str, Any]
    ) -> list[ChatMessage]:
        """The messages with the examples added and the question reworded."""
        turns = [message for message in messages if message.role != "system"]
        if asked := self.question(given, metadata):
            original = question_of(given)
            if not turns or original not in turns[-1].text:
                raise InputError(
                    "This task's setup replaces its input, so a template or a rewrite cannot apply."
                )
            content = turns[-1].text.replace(original, asked, 1)
            turns[-1] = turns[-1].model_copy(update={"content": content})
        elif not self.examples:
            return list(messages)
        system = [message for message in messages if message.role == "system"]
        return [*system, *example_turns(self.examples), *turns]

    def with_text(self, messages: Sequence[ChatMessage]) -> list[ChatMessage]:
        """The messages with the text joined to the task's own system message, if it has one."""
        own = list(messages)
        places = [place for place, message in enumerate(own) if message.role == "system"]
        if not places:
            return [ChatMessageSystem(content=self.text), *own] if self.text else own
        place = places[0 if self.whole_prompt else -1]
        theirs = own[place].text
        if self.whole_prompt and not theirs.startswith(self.text):
            own[place] = ChatMessageSystem(content=f"{self.text}\n\n{theirs}")
        elif self.text not in theirs:
            own[place] = ChatMessageSystem(content=f"{theirs}\n\n{self.text}")
        return own


@solver
def under_condition(
    own_solver: Solver, text: str, rules: str, changes: Mapping[str, Any] | None = None
) -> Solver:
    """Run a task's own solver with `text` after its system message, and record the reply.

    Args:
        own_solver: The task's solver.
        text: What the arm adds to the system prompt.
        rules: The arm's `Rules` as JSON.
        changes: What else the arm changes, as the fields of an `Overlay`.
    """
    overlay = Overlay(text, **(changes or {}))
    enforced = Rules.model_validate_json(rules).enforced

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        added = ChatMessageSystem(content=text)
        # An added message must not use up one of the task's own, or it would pass for an effect.
        limit = state.message_limit and state.message_limit + 2 * len(overlay.examples)
        limit_with_added = limit and limit + bool(text)

        async def generate_under_condition(
            state: TaskState, tool_calls: Literal["loop", "single", "none"] = "loop", **config: Any
        ) -> TaskState:
            own = [message for message in state.messages if message.id != added.id]
            if any(message.role == "system" for message in own):
                state.messages = overlay.with_text(own)
                if state.message_limit == limit_with_added:
                    state.message_limit = limit
            elif text:
                state.messages = [added, *own]
            # Given call by call, since the task's config would also reach a judge.
            return await generate(state, tool_calls, **(config | dict(overlay.settings)))

        guard_calls(Trial(tested=overlay.settings, variables=state.metadata, prevented=enforced))
        state.store.set(RULES_KEY, rules)
        # Agents call the model directly, so all has to be there from the start.
        state.message_limit = limit_with_added
        state.messages = overlay.opened(state.messages, state.input, state.metadata)
        if text:
            state.messages.insert(sum(m.role == "system" for m in state.messages), added)
        needed = overlay.texts(state.input, state.metadata)
        try:
            with guarding_other_models():
                state = await own_solver(state, generate_under_condition)
        except LimitExceededError:
            state.store.set(ATTEMPTS_KEY, [NO_REPLY])  # unless one is found below
            raise
        finally:  # a sample that reaches a limit is scored too
            _record_reply(state, needed, overlay.settings)
        return state

    return solve


@solver
def in_its_wording(solvers: Sequence[Solver]) -> Solver:
    """Run, of one solver for each of an arm's wordings, the one that the sample was dealt."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        number = int(our_metadata(state.metadata)[WORDING_KEY])
        return await solvers[number - 1](state, generate)

    return solve


def _check_reached(
    calls: Sequence[ModelEvent], texts: Sequence[str], settings: Mapping[str, Any]
) -> None:
    """A trial that the condition did not reach would pass for one on which it had no effect."""
    sent = [message.text for call in calls for message in call.input]
    if not all(any(text in message for message in sent) for text in texts):
        raise InputError(
            "This task's solver builds its own messages, so the condition never reached the "
            "model. It cannot run under this condition."
        )
    if not any(call.config == call.config.merge(GenerateConfig(**settings)) for call in calls):
        raise InputError(
            "This task's solver calls the model by itself, so the condition's settings never "
            "reached it. List the model twice, with a `label` and `settings` for each."
        )


def _record_reply(state: TaskState, texts: Sequence[str], settings: Mapping[str, Any]) -> None:
    """Runs before any scorer, so a judge's words and tokens are never counted."""
    calls = [call for call in model_calls() if call.model == str(get_model()) and not call.role]
    if not calls:
        return
    _check_reached(calls, texts, settings)
    # A reply that passes a token limit never becomes the state's output.
    output = state.output if state.output.choices else calls[-1].output
    attempt = attempt_record(output, calls, calls[-1].config.temperature)
    state.store.set(ATTEMPTS_KEY, [attempt])
