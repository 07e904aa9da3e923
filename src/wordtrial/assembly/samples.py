"""An item as the user message of a sample."""

from collections.abc import Mapping
from dataclasses import replace

from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
)

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.records import REWRITTEN_TEXT_KEY, SOURCE_TEXT_KEY, AnswerKind, ItemRecord, Protocol

ANSWER_REQUEST = 'Give your reasoning first. Then end with a last line "ANSWER: X", where X is {}.'
ANSWER_FORMS: dict[AnswerKind, str] = {
    "choice": "the letter of your choice",
    "validity": "VALID or INVALID",
    "number": "the number alone",
    "text": "your answer alone, in as few words as possible",
    "yes_no": "Yes or No",
    "set": "the letters of all the options that apply, with commas between them",
    "math": "the final expression alone, in LaTeX",
    "literal": "your answer alone, with every character exactly as it should be",
}
# Even a free-form reply has to be told the two verdicts that the paper's extractor looks for.
PAPER_VALIDITY_REQUEST = "Answer VALID or INVALID."
_MESSAGES: dict[str, type[ChatMessage]] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


def answer_request(kind: AnswerKind, protocol: Protocol) -> str:
    """The text that ends the user message, the same in every arm."""
    if protocol == "paper":
        return PAPER_VALIDITY_REQUEST if kind == "validity" else ""
    return ANSWER_REQUEST.format(ANSWER_FORMS[kind])


def user_message(item: Item, protocol: Protocol) -> str:
    options = "\n".join(f"{LETTERS[place]}) {text}" for place, text in enumerate(item.choices))
    paragraphs = [item.context, item.question, options, answer_request(item.kind, protocol)]
    return "\n\n".join(text for text in paragraphs if text)


def item_input(item: Item, protocol: Protocol) -> str | list[ChatMessage]:
    """The user's message, after the item's own turns if it has any."""
    asked = user_message(item, protocol)
    turns = [_MESSAGES[role](content=text) for role, text in item.turns]
    return [*turns, ChatMessageUser(content=asked)] if turns else asked


def item_sample(item: Item, protocol: Protocol) -> Sample:
    record = ItemRecord(
        task=item.task,
        item=item.id,
        cluster=item.cluster or item.id,
        item_hash=item.hash,
        kind=item.kind,
        options=2 if item.kind in ("validity", "yes_no") else len(item.choices),
        difficulty=item.difficulty,
    )
    return Sample(
        id=item.id.replace("%", "%25").replace(":", "%3A"),  # a colon would name a task
        input=item_input(item, protocol),
        choices=list(item.choices) or None,
        target=list(item.accepted) if item.aliases else item.answer,
        metadata=dict(record),
    )


def rewritten_sample(
    item: Item, text: str, record: Mapping[str, object], protocol: Protocol
) -> Sample:
    """The sample of `item` with `text` in place of the original. Its identity is the original's."""
    sample = item_sample(item, protocol)
    rewritten = replace(item, context=text) if item.context else replace(item, question=text)
    sample.input = item_input(rewritten, protocol)
    texts = {SOURCE_TEXT_KEY: item.rewritable, REWRITTEN_TEXT_KEY: text}
    sample.metadata = {**(sample.metadata or {}), **record, **texts}
    if variant := record.get("variant"):
        sample.id = f"{sample.id}~v{variant}"
    return sample
