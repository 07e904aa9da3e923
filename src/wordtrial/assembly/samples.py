"""An item as a sample of Inspect's."""

from collections.abc import Mapping
from dataclasses import replace

from inspect_ai.dataset import Sample

from wordtrial.assembly.requests import (
    Framing,
    item_input,
    offered_tools,
    paragraphs,
    question_text,
)
from wordtrial.datasets.item import Item
from wordtrial.records import (
    BRIEF_KEY,
    ITEM_TEXT_KEY,
    REWRITTEN_TEXT_KEY,
    SOURCE_TEXT_KEY,
    STEP_VALUES_KEY,
    TAG_PREFIX,
    TOOLS_KEY,
    VARIABLES_KEY,
    Brief,
    ItemRecord,
    ItemText,
)
from wordtrial.scorers.checks import checks_of
from wordtrial.templates import as_text


def item_sample(item: Item, framing: Framing) -> Sample:
    """The item under an arm, with all that scores and groups its trials."""
    record = ItemRecord(
        task=item.task,
        item=item.id,
        cluster=item.cluster or item.id,
        named_cluster=bool(item.cluster),
        item_hash=item.hash,
        kind=item.kind,
        options=item.options,
        difficulty=item.difficulty,
    )
    optional: dict[str, object] = {
        BRIEF_KEY: (item.grade or item.checks) and brief_of(item),
        VARIABLES_KEY: dict(item.variables),
        TOOLS_KEY: offered_tools(item, framing),
        STEP_VALUES_KEY: " ".join(item.steps),
        "required": item.required,
        **{TAG_PREFIX + name: value for name, value in item.tags.items()},
    }
    return Sample(
        id=item.id.replace("%", "%25").replace(":", "%3A"),  # a colon would name a task
        input=item_input(item, framing),
        choices=list(item.choices) or None,
        target=list(item.keys) if len(item.keys) > 1 else item.keys[0],
        metadata={**record, **{key: value for key, value in optional.items() if value}},
    )


def control_sample(item: Item, framing: Framing) -> Sample:
    """It also holds the item as given, so that a search can start from the control's log alone."""
    sample = item_sample(item, framing)
    turns = [(turn.role, turn.text) for turn in item.turns]
    text = ItemText(question=item.question, context=item.context, turns=turns)
    sample.metadata = (sample.metadata or {}) | {ITEM_TEXT_KEY: text}
    return sample


def brief_of(item: Item) -> Brief:
    """The item as its grader sees it: as the user wrote it, whatever an arm made of it."""
    inputs = (f"{name}: {as_text(item.variables.get(name))}" for name in item.inputs)
    asked = paragraphs("\n".join(inputs), question_text(item))
    turns = [f"{role}: {text}" for role, text in (*item.turns, ("user", asked), *item.later_turns)]
    brief = Brief(
        grade=item.grade,
        question=paragraphs(*turns) if len(turns) > 1 else asked,
        reference="\nOr: ".join(item.accepted),
        criteria=list(item.criteria),
    )
    if item.checks:
        brief["checks"] = [dict(check) for check in item.checks]
        checks = (one for check in checks_of(brief) for one in check.flattened())
        brief["code_hashes"] = [check.code_hash() for check in checks if check.is_code]
    if item.checks and item.threshold is not None:
        brief["threshold"] = item.threshold
    return brief


def rewritten_sample(
    item: Item, text: str, record: Mapping[str, object], framing: Framing
) -> Sample:
    """The sample of `item` with `text` in place of the original. Its identity is the original's."""
    sample = item_sample(item, framing)
    rewritten = replace(item, context=text) if item.context else replace(item, question=text)
    sample.input = item_input(rewritten, framing)
    sample.metadata = (sample.metadata or {}) | rewrite_metadata(item, text, record)
    sample.id = variant_id(sample, record)
    return sample


def rewrite_metadata(item: Item, text: str, record: Mapping[str, object]) -> dict[str, object]:
    """What a rewrite adds to a sample's metadata."""
    return {**record, SOURCE_TEXT_KEY: item.rewritable, REWRITTEN_TEXT_KEY: text}


def variant_id(original: Sample, record: Mapping[str, object]) -> str | int | None:
    """The sample's id, numbered if it is a further variant of the rewrite."""
    variant = record.get("variant")
    return f"{original.id}~v{variant}" if variant else original.id
