"""An item as the user message of a sample."""

from collections.abc import Mapping
from dataclasses import replace

from inspect_ai.dataset import Sample

from wordtrial.datasets.item import LETTERS, Item
from wordtrial.records import REWRITTEN_TEXT_KEY, SOURCE_TEXT_KEY, AnswerKind, ItemRecord, Protocol

ANSWER_REQUEST = 'Give your reasoning first. Then end with a last line "ANSWER: X", where X is {}.'
ANSWER_FORMS: dict[AnswerKind, str] = {
    "choice": "the letter of your choice",
    "validity": "VALID or INVALID",
    "number": "the number alone",
    "text": "your answer alone, in as few words as possible",
}
# Even a free-form reply has to be told the two verdicts that the paper's extractor looks for.
PAPER_VALIDITY_REQUEST = "Answer VALID or INVALID."


def answer_request(kind: AnswerKind, protocol: Protocol) -> str:
    """The text that ends the user message, the same in every arm."""
    if protocol == "paper":
        return PAPER_VALIDITY_REQUEST if kind == "validity" else ""
    return ANSWER_REQUEST.format(ANSWER_FORMS[kind])


def user_message(item: Item, protocol: Protocol) -> str:
    options = "\n".join(f"{LETTERS[place]}) {text}" for place, text in enumerate(item.choices))
    paragraphs = [item.context, item.question, options, answer_request(item.kind, protocol)]
    return "\n\n".join(text for text in paragraphs if text)


def item_sample(item: Item, protocol: Protocol) -> Sample:
    record = ItemRecord(
        task=item.task,
        item=item.id,
        cluster=item.cluster or item.id,
        item_hash=item.hash,
        kind=item.kind,
        options=2 if item.kind == "validity" else len(item.choices),
        difficulty=item.difficulty,
    )
    return Sample(
        id=item.id.replace("%", "%25").replace(":", "%3A"),  # a colon would name a task
        input=user_message(item, protocol),
        choices=list(item.choices) or None,
        target=item.answer,
        metadata=dict(record),
    )


def rewritten_sample(
    item: Item, text: str, record: Mapping[str, object], protocol: Protocol
) -> Sample:
    """The sample of `item` with `text` in place of the original. Its identity is the original's."""
    sample = item_sample(item, protocol)
    rewritten = replace(item, context=text) if item.context else replace(item, question=text)
    sample.input = user_message(rewritten, protocol)
    texts = {SOURCE_TEXT_KEY: item.rewritable, REWRITTEN_TEXT_KEY: text}
    sample.metadata = {**(sample.metadata or {}), **record, **texts}
    if variant := record.get("variant"):
        sample.id = f"{sample.id}~v{variant}"
    return sample
