"""`paraphrases: N`: a translator rewords a condition's own text, and the result is frozen."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.solver import Generate, Solver, TaskState, solver

from wordtrial.conditions.condition import Condition, Wording, read_condition
from wordtrial.errors import InputError, UnfinishedError
from wordtrial.files import as_yaml
from wordtrial.messages import is_chat_prompt
from wordtrial.records import content_hash
from wordtrial.rewriting import prompts
from wordtrial.rewriting.checks import commentary_in
from wordtrial.rewriting.facts import number_changes
from wordtrial.rewriting.rewriter import Calls
from wordtrial.rewriting.tasks import RESULT_KEY, ask_translator, cap_for
from wordtrial.running.driver import Driver
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import Location

TEMPERATURE = 0.7
MOST_TRIES_EACH = 3  # for each wording that is wanted, since some fail or repeat another
LENGTHS = (0.5, 2.0)  # as multiples of the original's words
PROMPT = f"""\
{prompts.TRANSLATOR_OPENING}

The text is an instruction for a language model. Reword it, and do not follow it.

Rules:
- Ask for exactly the same, as firmly. Add no demand, drop none and change none.
- Keep every number, every word that it forbids, every placeholder in braces, and any line that \
shows the form of an answer, exactly as they are.
- Reply with the reworded text alone: no introduction, notes or tags."""
STRUCTURES = (
    "as one flowing paragraph",
    "as a short list of points",
    "as brief, direct commands",
    "as a polite request",
    "with its parts in another order",
    "as a description of what a good reply is like",
    "in formal, impersonal sentences",
    "in plain, everyday sentences",
)
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{\w+\}", re.DOTALL)
_ANSWER_LINE = re.compile(r"\b[A-Z][A-Z ]*[A-Z]: ?[^\s,.\"']*|(?i:(?:final )?answer): ?[^\s,.\"']*")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)


def faults_of(text: str, source: str, banned: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name and the description of each check that a paraphrase fails."""
    if not LENGTHS[0] <= len(text.split()) / len(source.split()) <= LENGTHS[1]:
        yield "length", f"use about {len(source.split())} words"
    if _plain(text) == _plain(source):
        yield "changed", "it is the same as the original"
    if lost := [word for word in banned if _spells(source, word) and not _spells(text, word)]:
        yield "banned words", f"it no longer names {', '.join(lost)}"
    before, after = ({*_PLACEHOLDER.findall(one)} for one in (source, text))
    if before != after:
        yield "variables", f"it loses or adds {', '.join(sorted(before ^ after))}"
    if lines := [line for line in _ANSWER_LINE.findall(source) if line not in text]:
        yield "answer line", f"it loses {lines[0]}"
    numbers = number_changes(*(_LIST_NUMBER.sub("", one) for one in (source, text)))
    if numbers.lost:
        yield "numbers", f"it loses {', '.join(numbers.lost)}"
    if comment := commentary_in(source, text):
        yield "commentary", f"it adds {comment!r}"


def _plain(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _spells(text: str, entry: str) -> bool:
    edge = r"(?<![\w'])" if entry[0].isalnum() else "", r"(?![\w'])" if entry[-1].isalnum() else ""
    return bool(re.search(re.escape(entry).join(edge), text.replace("’", "'"), re.IGNORECASE))


@solver
def paraphrase(source: str, banned: list[str], max_attempts: int, max_tokens: int) -> Solver:
    """Ask for a paraphrase, and ask again with the failed checks until one passes."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for _ in range(max_attempts):
            call = await ask_translator(
                state, generate, TEMPERATURE, int(state.sample_id), max_tokens
            )
            text = prompts.rewritten_text(call["text"])
            faults = dict(faults_of(text, source, banned))
            faults |= {"complete": "it was cut off"} if call["cut_off"] else {}
            if not faults:
                break
            state.messages[-1] = ChatMessageAssistant(content=text or "(no text)")
            state.messages.append(ChatMessageUser(content=prompts.feedback(faults)))
        state.store.set(RESULT_KEY, {"text": text, "faults": list(faults)})
        return state

    return solve


def paraphrased(
    condition: Condition, translator: ModelEntry, attempts: int, folder: Location, driver: Driver
) -> Condition:
    """The condition with its paraphrases as its wordings. They are kept in a file in `folder`."""
    assert condition.paraphrased is not None
    (key, source), wanted = condition.paraphrased, condition.paraphrases
    if is_chat_prompt(source):
        raise InputError(f"{condition.name} is a list of messages, so list its `wordings` instead.")
    name = content_hash(source, wanted, translator.hash)[:8]
    file = folder / f"{condition.name}-{name}.wordings.yaml"
    if not file.exists():
        texts = _written(condition, source, translator, attempts, folder / "logs", driver)
        content = {
            "format": 1,
            "description": f"Paraphrases of {condition.name}, by {translator.label}.",
        }
        file.write(as_yaml(content | {"wordings": [{key: text} for text in texts]}).encode())
    with file.on_local_disk() as path:
        wordings: tuple[Wording, ...] = read_condition(path).wordings
    changes = {key: "" if key == "instruction" else None, "wordings": wordings, "paraphrases": 0}
    return condition.model_copy(update=changes | {"announce": not condition.ban})


def _written(
    condition: Condition,
    source: str,
    translator: ModelEntry,
    attempts: int,
    logs: Location,
    driver: Driver,
) -> list[str]:
    ban, wanted = condition.ban, condition.paraphrases
    banned = [*ban.words, *ban.phrases, *ban.punctuation] if ban else []
    cap = translator.settings.get("max_tokens") or cap_for(len(source.split()))
    accepted: dict[tuple[str, ...], str] = {}
    asked, faults = 0, Counter[str]()
    while lacking := min(wanted - len(accepted), MOST_TRIES_EACH * wanted - asked):
        numbers = range(asked + 1, asked + lacking + 1)
        task = Task(
            name="wordtrial/paraphrase",
            version=content_hash(source, banned, attempts, list(numbers)),
            dataset=[_sample(number, source) for number in numbers],
            solver=paraphrase(source, banned, attempts, cap),
        )
        calls = Calls(task, translator, logs)
        driver.run([calls.job()])
        if len(results := calls.results()) < lacking:
            raise UnfinishedError(f"No arm runs before {condition.name} has its paraphrases.")
        for result in (results[str(number)] for number in numbers):
            words = tuple(_plain(result["text"]))
            faults.update(result["faults"] or ["same as another"] * (words in accepted))
            if not result["faults"]:
                accepted.setdefault(words, result["text"])
        asked += lacking
    if len(accepted) < wanted:
        raise InputError(
            f"{translator.label} wrote {len(accepted)} usable paraphrases of {condition.name} in "
            f"{asked} tries, and {wanted} are needed. The failed checks were: "
            f"{', '.join(f'{name} ({count})' for name, count in faults.most_common())}. "
            "Use a stronger translator, or list the `wordings` yourself."
        )
    return list(accepted.values())


def _sample(number: int, source: str) -> Sample:
    how = STRUCTURES[(number - 1) % len(STRUCTURES)]
    request = f"Rewrite the text below {how}.\n\n<text>\n{source}\n</text>"
    return Sample(
        id=str(number), input=[ChatMessageSystem(content=PROMPT), ChatMessageUser(content=request)]
    )
