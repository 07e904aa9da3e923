"""The messages that an arm sends for an item, and what has to be refused before any is sent."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
)
from inspect_ai.tool import ToolCall
from inspect_ai.util import JSONSchema

from wordtrial import templates
from wordtrial.assembly.options import TrialSettings
from wordtrial.conditions import Arm
from wordtrial.conditions.request import has_place, nested, wrapped
from wordtrial.datasets.item import LETTERS, Item
from wordtrial.errors import InputError
from wordtrial.findings import Finding, note
from wordtrial.messages import Turn, chat_prompt, is_chat_prompt, prompt_columns, prompt_templates
from wordtrial.records import Protocol
from wordtrial.scorers.answers import KINDS

ANSWER_REQUEST = 'Give your reasoning first. Then end with a last line "ANSWER: X", where X is {}.'
LAST_LINE_REQUEST = 'End with a last line "ANSWER: X", where X is {}.'
ONE_LABEL = "Answer with one of these labels:"
SEVERAL_LABELS = "Answer with each of these labels that applies, with commas between them:"
# Even a free-form reply has to be told the two verdicts that the paper's extractor looks for.
PAPER_VALIDITY_REQUEST = "Answer VALID or INVALID."
_SHORTEST_RULE = 4  # words. A shorter line may be in two prompts by chance
_DROP_OWN_SYSTEM = (
    "Leave that text out with the item option `own_system: false` (-T own_system=false)."
)


@dataclass(frozen=True, kw_only=True)
class Framing:
    """What an arm puts around each question."""

    protocol: Protocol = "default"
    template: str | None = None
    request: str | None = None  # None: the default one for the kind of answer
    ask_for_reasoning: bool = True
    # A system prompt that is the same for every item is left to the solver, and these are empty.
    prompt: str = ""  # the user's, which may turn out to be the user message or a whole chat
    system: str = ""  # what is system text in any case
    tools: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def of(
        cls, arm: Arm, settings: TrialSettings, items: Sequence[Item], *, varies: bool = False
    ) -> "Framing":
        """The arm's framing of these items. Refuses a variable that all of them lack.

        `varies` says that other items of the same task get another prompt.
        """
        framing = cls(
            protocol=settings.protocol,
            template=arm.template,
            tools=arm.tools,
            request=settings.answer_request if arm.answer_request is None else arm.answer_request,
            ask_for_reasoning=settings.ask_for_reasoning and arm.whole_prompt is None,
        )
        prompt = settings.shared_prompt if arm.whole_prompt is None else arm.whole_prompt
        prompt, system = (prompt or "").strip(), arm.instructions(settings.protocol)
        if not prompt:
            system = arm.system_prompt(settings.protocol, settings.shared_prompt)
        columns = list({name: None for item in items for name in item_variables(item)})
        with _blaming(f"The prompt of {arm.name}"):
            parts = [one for text in (prompt, system) for one in prompt_templates(text, columns)]
            others = [
                nested(arm.template or "", ""),
                framing.request or "",
                *templates.texts_within(arm.tools),
            ]
            for one in (*parts, *(templates.template(text, columns) for text in others)):
                for name in sorted(one.names - one.optional):
                    if not templates.column_named(name, columns):
                        raise templates.lacking_variable(name, columns)
        is_fixed = not (varies or is_chat_prompt(prompt) or any(one.compiled for one in parts))
        if is_fixed and all(item.question for item in items):
            return framing
        return replace(framing, prompt=prompt, system=system)

    @property
    def has_prompt(self) -> bool:
        """Whether the messages hold the arm's prompt, so that the solver must not add it."""
        return bool(self.prompt or self.system)

    def answer_request(self, item: Item) -> str:
        """The text that ends the user message. With checks, a prompt is sent as it is shipped."""
        kind = item.asked_as or item.kind
        if self.request is not None:
            return self.request
        if kind == "free" or item.checks:
            return ""
        if self.protocol == "paper":
            return PAPER_VALIDITY_REQUEST if kind == "validity" else ""
        request = ANSWER_REQUEST if self.ask_for_reasoning else LAST_LINE_REQUEST
        return request.format(KINDS[kind].form)


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error.message}") from error


def item_variables(item: Item) -> dict[str, Any]:
    """The item's columns. Its question and context are as it has them now, after any rewrite."""
    variables = dict(item.variables)
    for part, text in (("question", item.question), ("context", item.context)):
        names = item.columns.get(part, ())
        cell = variables.get(names[0]) if len(names) == 1 else None
        if isinstance(cell, str) and cell.strip() != text and not is_chat_prompt(cell):
            variables[names[0]] = text or cell
        if text and not templates.column_named(part, variables):
            variables[part] = text
    return variables


def _parts_used(item: Item, variables: Mapping[str, Any], text: str) -> set[str]:
    """Which of `question`, `context` and `options` the text takes as variables."""
    used = prompt_columns(text, tuple(variables))
    parts = {part for part, names in item.columns.items() if not used.isdisjoint(names)}
    return parts.union(used.difference(item.variables))


def conversation(item: Item, framing: Framing) -> list[Turn]:
    """The item's messages under an arm.

    A prompt that takes the question as a variable is the user message, and so is any prompt for an
    item that has no question. Otherwise the prompt is the system message, and the question follows.
    """
    variables, template = item_variables(item), framing.template or ""
    in_prompt = _parts_used(item, variables, framing.prompt)
    in_template = _parts_used(item, variables, nested(template, ""))
    taken = in_prompt | in_template | _parts_used(item, variables, framing.system)
    if "options" in taken and item.is_shuffled:
        raise InputError("its options are shuffled, so the prompt cannot take them as variables.")
    has_own_message = bool(template) and not has_place(template)
    is_asking = ("question" in in_prompt or not item.question) and not has_own_message
    if has_own_message and item.question and "question" not in in_prompt | in_template:
        raise InputError("the template leaves the question out. Write {input} where it goes.")

    opening = chat_prompt(framing.prompt, variables)
    if opening is None:
        text = templates.filled(framing.prompt, variables)
        opening = [Turn("user" if is_asking else "system", text)]
    before, after, asked = item.turns, item.later_turns, ""
    if is_asking and (places := [n for n, turn in enumerate(opening) if turn.role == "user"]):
        asked, after = opening[places[-1]].text, (*opening[places[-1] + 1 :], *after)
        opening = opening[: places[-1]]
        if _holds_the_turns(item, framing.prompt):
            before, after = (), after[: len(after) - len(item.later_turns)]
    elif not has_own_message:
        asked = paragraphs("" if "context" in taken else item.context, item.question)

    options = "" if "options" in taken else _listed_options(item)
    if has_own_message:
        asked = paragraphs(wrapped(template, "", variables), options)
    else:
        asked = paragraphs(asked, options)
        asked = wrapped(template, asked, variables) if template else asked
    if not asked.strip():
        raise InputError(
            "there is no user message to send. The item has no question, so the arm needs a "
            "prompt that uses its variables. Or name the question with `columns`: question=NAME."
        )
    request = templates.filled(framing.answer_request(item), variables)
    asked = paragraphs(asked, "" if item.checks else label_offer(item), request)
    system = Turn("system", templates.filled(framing.system, variables))
    leading = list(takewhile(lambda turn: turn.role == "system", opening))
    own = [turn for turn in before if turn.role == "system"]
    earlier = [*opening[len(leading) :], *before[len(own) :]]
    turns = (*leading, system, *own, *earlier, Turn("user", asked), *after)
    return [turn for turn in turns if turn.text]


def user_message(item: Item, framing: Framing) -> str:
    """The message that asks the item's question."""
    return [turn.text for turn in conversation(item, framing) if turn.role == "user"][-1]


def offered_tools(item: Item, framing: Framing) -> list[Mapping[str, Any]]:
    """The item's tools and the arm's. Where both define one, the arm's wording is under test."""
    tools = {tool["name"]: tool for tool in item.tools}
    for written in framing.tools:
        with _blaming(f"Item {item.id}"):
            of_arm = templates.filled_within(written, item_variables(item))
        tools[of_arm["name"]] = of_arm
    for name, tool in tools.items():
        if unsent := sorted(set(_unsent_keywords(tool["parameters"]))):
            raise InputError(
                f"The tool {name} uses {', '.join(unsent)}, which Inspect leaves out of a request, "
                "so the model would see another tool. Say it with `anyOf`, `enum` or a description."
            )
    return list(tools.values())


def _unsent_keywords(schema: Any) -> Iterator[str]:
    if isinstance(schema, Mapping):
        yield from schema.keys() - JSONSchema.model_fields.keys() - {"title", "$schema"}
        inner = [schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", ())]
        for one in (*inner, *schema.get("properties", {}).values()):
            yield from _unsent_keywords(one)


def _holds_the_turns(item: Item, prompt: str) -> bool:
    """Whether the prompt takes the column with all the item's messages."""
    used = prompt_columns(prompt, tuple(item.variables)) & set(item.columns.get("question", ()))
    return any(isinstance(item.variables[name], list) for name in used)


def _listed_options(item: Item) -> str:
    return "\n".join(f"{LETTERS[place]}) {text}" for place, text in enumerate(item.choices))


def question_text(item: Item) -> str:
    """The item's context, question and options, with nothing of any arm's."""
    return paragraphs(item.context, item.question, _listed_options(item))


def label_offer(item: Item) -> str:
    """The paragraph that lists an item's possible labels, if it has any."""
    opening = SEVERAL_LABELS if item.kind == "labels" else ONE_LABEL
    return "\n- ".join([opening, *item.labels]) if item.labels else ""


def paragraphs(*texts: str) -> str:
    """Those of the texts that are not empty, with a blank line between them."""
    return "\n\n".join(text for text in texts if text)


def item_input(item: Item, framing: Framing) -> str | list[ChatMessage]:
    """The conversation as a sample's input. One user message alone is plain text."""
    with _blaming(f"Item {item.id}"):
        turns = conversation(item, framing)
    if len(turns) == 1:
        return turns[0].text
    messages: list[ChatMessage] = []
    for role, text in turns:
        if role == "tool_call":
            call = json.loads(text)
            if not (messages and isinstance(messages[-1], ChatMessageAssistant)):
                messages.append(ChatMessageAssistant(content=""))
            made = ToolCall(id=call["id"], function=call["name"], arguments=call["arguments"])
            calls = [*(getattr(messages[-1], "tool_calls", None) or ()), made]
            messages[-1] = ChatMessageAssistant(content=messages[-1].text, tool_calls=calls)
        elif role == "tool_result":
            result = json.loads(text)
            named = {"tool_call_id": result["id"], "function": result["name"]}
            messages.append(ChatMessageTool(content=result["content"], **named))
        elif role == "assistant":
            messages.append(ChatMessageAssistant(content=text))
        else:
            kind = ChatMessageSystem if role == "system" else ChatMessageUser
            messages.append(kind(content=text))
    return messages


def check_change_is_sent(items: Sequence[Item], baseline: Arm, arm: Arm) -> None:
    """Refuse an edit that no item reaches, such as one in an `{% if %}` that none meets."""
    old, new = baseline.whole_prompt, arm.whole_prompt
    if not (items and old and new) or old.split() == new.split():
        return
    besides = [
        [part.model_dump(exclude={"name", "system_prompt"}) for part in one.parts]
        for one in (baseline, arm)
    ]
    try:
        is_same = besides[0] == besides[1] and all(
            templates.filled(old, variables).split() == templates.filled(new, variables).split()
            for variables in map(item_variables, items)
        )
    except InputError:  # building the task says which variable is at fault
        return
    if is_same:
        raise InputError(
            f"{arm.name} and {baseline.name} give the same text for every item, so the change "
            "would not be tested. Add an item that reaches it."
        )


def check_own_system(items: Sequence[Item], baseline: str, others: Sequence[str]) -> None:
    """An item's own system text is sent in every arm, so it must not hold what is being tested.

    Args:
        items: The study's.
        baseline: The baseline's prompt.
        others: The prompt of each other arm.
    """
    changed = [_plain(prompt) for prompt in others if _plain(prompt) != _plain(baseline)]
    lines = {_plain(line) for line in re.split(r"\n|(?<=[.!?])\s", baseline)}
    dropped = [line for line in sorted(lines) if any(line not in prompt for prompt in changed)]
    by_text = {turn.text: item for item in items for turn in item.turns if turn.role == "system"}
    for text, item in by_text.items() if changed else ():
        own = _plain(text)
        turns = chat_prompt(baseline, item_variables(item)) if is_chat_prompt(baseline) else None
        systems = [turn.text for turn in turns or () if turn.role == "system"]
        with _blaming("The baseline's prompt"):
            sent = (
                systems if turns else [baseline, templates.filled(baseline, item_variables(item))]
            )
        if any(_plain(prompt) and _plain(prompt) in own for prompt in sent):
            raise InputError(
                f"The system text of item {item.id} holds the baseline's prompt. That text is sent "
                f"in every arm, so the new arm would get the old prompt too. {_DROP_OWN_SYSTEM}"
            )
        if kept := [x for x in dropped if len(x.split()) >= _SHORTEST_RULE and x in own]:
            message = (
                "The items' own system text repeats a line that an arm drops from the baseline's "
                f"prompt, so that arm still gets it: {kept[0][:80]!r}."
            )
            note(Finding("system_repeats_prompt", message, advice=_DROP_OWN_SYSTEM))
            return


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
