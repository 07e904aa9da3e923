"""What an arm does to the messages of another package's task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageSystem

from wordtrial.conditions.request import filled
from wordtrial.errors import InputError
from wordtrial.records import REWRITTEN_TEXT_KEY, our_metadata
from wordtrial.solvers.prompt import Examples, example_turns

Input = str | Sequence[ChatMessage]


def question_of(given: Input) -> str:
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
            filled(self.template, rewritten or question_of(given)) if self.template else rewritten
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
