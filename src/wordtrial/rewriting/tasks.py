"""Translating and judging as Inspect tasks. A sample holds text only, and never a key."""

from collections.abc import Mapping

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from wordtrial.conditions.rewrite import Rewrite
from wordtrial.datasets.item import Item
from wordtrial.datasets.rewrites import RewriteAttempt
from wordtrial.providers.settings import sendable_temperature
from wordtrial.records import Attempt, content_hash
from wordtrial.rewriting import prompts
from wordtrial.rewriting.checks import Rewording, run_checks
from wordtrial.rewriting.facts import fixed_terms
from wordtrial.solvers.attempt import attempt_record, model_calls
from wordtrial.solvers.trial import first_seed, trial_temperature

RESULT_KEY = "wordtrial:rewriting"  # in a sample's store, once its work is complete
JUDGE_MAX_TOKENS = 4096
_SPARE_TOKENS = 1024
_TOKENS_PER_WORD = 2


def translation_task(
    jobs: Mapping[str, tuple[Item, int]],
    rewrite: Rewrite,
    *,
    max_attempts: int,
    temperature: float,
    max_tokens: int | None,
) -> Task:
    """A sample for each item and variant. Its result is a list of `RewriteAttempt`s."""
    samples = []
    for sample_id, (item, variant) in jobs.items():
        source, terms = item.rewritable, fixed_terms(item)
        system = ChatMessageSystem(content=prompts.translator_prompt(rewrite))
        user = ChatMessageUser(content=prompts.translator_request(rewrite, source, terms))
        metadata = {"source": source, "terms": terms, "variant": variant}
        samples.append(Sample(id=sample_id, input=[system, user], metadata=metadata))
    # One cap for all, since a local model batches only calls with equal settings.
    longest = max(len(item.rewritable.split()) for item, _ in jobs.values())
    cap = max_tokens or cap_for(longest)
    settings = (rewrite.model_dump_json(), max_attempts, temperature, cap, max_tokens is None)
    return Task(
        name="wordtrial/rewrite",
        version=_version(samples, settings),
        dataset=samples,
        solver=translate(*settings),
        scorer=rewrite_accepted(),
    )


def cap_for(words: int) -> int:
    """Room enough, in tokens, for the rewrite of a text of so many words."""
    return _SPARE_TOKENS + _TOKENS_PER_WORD * words


def judging_task(pairs: Mapping[str, tuple[str, str]], *, max_tokens: int | None) -> Task:
    """A sample for each source and its rewrite. Its result is the judge's `Attempt`."""
    samples = [
        Sample(
            id=sample_id,
            input=[
                ChatMessageSystem(content=prompts.JUDGE_PROMPT),
                ChatMessageUser(content=prompts.judge_request(*pair)),
            ],
        )
        for sample_id, pair in pairs.items()
    ]
    return Task(
        name="wordtrial/judge_rewrites",
        version=_version(samples, max_tokens),
        dataset=samples,
        solver=judge_facts(max_tokens or JUDGE_MAX_TOKENS),
    )


def _version(samples: list[Sample], settings: object) -> str:
    """Inspect resumes a log only if this is equal."""
    texts = [
        (sample.id, [getattr(message, "text", message) for message in sample.input])
        for sample in samples
    ]
    return content_hash(texts, settings)


def total_tokens(call: Attempt) -> int:
    """The input and output tokens of one call."""
    return (call["input_tokens"] or 0) + (call["output_tokens"] or 0)


async def ask_translator(
    state: TaskState, generate: Generate, temperature: float, variant: int, max_tokens: int
) -> Attempt:
    """One call. Each variant of a text has a seed of its own."""
    sent, seed = sendable_temperature(get_model(), temperature), first_seed(get_model()) + variant
    await generate(state, temperature=sent, seed=seed, max_tokens=max_tokens)
    return attempt_record(state.output, model_calls()[-1:], temperature)


@solver
def translate(
    rewrite_json: str, max_attempts: int, temperature: float, max_tokens: int, may_raise_cap: bool
) -> Solver:
    """Ask for a rewrite, and ask again with the failed checks until one passes."""
    rewrite = Rewrite.model_validate_json(rewrite_json)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        source, terms = state.metadata["source"], tuple(state.metadata["terms"])
        variant, cap = state.metadata["variant"], max_tokens
        attempts: list[RewriteAttempt] = []
        while True:
            request = state.messages[-1].text
            call = await ask_translator(state, generate, temperature, variant, cap)
            text = prompts.rewritten_text(call["text"])
            draft = Rewording(
                rewrite=rewrite, source=source, text=text, terms=terms, cut_off=call["cut_off"]
            )
            attempt = RewriteAttempt(
                request=request,
                text=text,
                checks=run_checks(draft),
                tokens=total_tokens(call),
                cost=call["cost"],
            )
            attempts.append(attempt)
            if not attempt.faults or len(attempts) == max_attempts:
                break
            if not text:  # some providers refuse a conversation with an empty turn
                state.messages[-1] = ChatMessageAssistant(content="(no text)")
            if may_raise_cap and call["cut_off"] and len(text.split()) < len(source.split()):
                cap *= 2  # hidden reasoning used it up, not a reply that ran on
            state.messages.append(ChatMessageUser(content=prompts.feedback(attempt.faults)))
        state.store.set(RESULT_KEY, [attempt.model_dump() for attempt in attempts])
        return state

    return solve


@scorer(metrics=[mean()])
def rewrite_accepted() -> Scorer:
    """Shows each item's outcome in the log viewer."""

    async def score(state: TaskState, target: Target) -> Score:
        last = RewriteAttempt.model_validate(state.store.get(RESULT_KEY)[-1])
        explanation = "\n".join(f"{name}: {fault}" for name, fault in last.faults.items())
        return Score(value=int(not last.faults), explanation=explanation)

    return score


@solver
def judge_facts(max_tokens: int) -> Solver:
    """Ask the judge whether a rewrite has changed a fact."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        temperature = trial_temperature(get_model(), 1, [0.0])
        call = await ask_translator(state, generate, temperature, 0, max_tokens)
        state.store.set(RESULT_KEY, call)
        return state

    return solve
