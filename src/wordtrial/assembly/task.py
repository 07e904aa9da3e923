"""One arm on one set of items, as an Inspect task."""

from collections.abc import Sequence
from importlib.metadata import version
from itertools import repeat
from typing import TYPE_CHECKING, Any

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig

from wordtrial.assembly.options import TrialSettings, arm_settings
from wordtrial.assembly.requests import Framing, paragraphs
from wordtrial.assembly.samples import control_sample, item_sample, rewritten_sample
from wordtrial.conditions import Arm
from wordtrial.datasets.item import Item
from wordtrial.datasets.order import ClusterName, dealt
from wordtrial.errors import InputError
from wordtrial.records import ARM_KEY, TOOLS_KEY, WORDING_KEY, ArmRecord, Rules, content_hash
from wordtrial.scorers import compliance_scorer, trial_scorer
from wordtrial.solvers import condition_prompt, trial_attempts
from wordtrial.solvers.foreign import Overlay
from wordtrial.solvers.prompt import opened
from wordtrial.store.trials import input_text

if TYPE_CHECKING:
    from wordtrial.datasets.rewrites import RewrittenItems

TASK_VERSION = 1  # raise it when a change makes old and new trials incomparable
_LONGEST_NAME = 150  # bytes


def trial_task(
    task: str,
    items: Sequence[Item],
    arm: Arm,
    settings: TrialSettings,
    rewrites: "RewrittenItems | None" = None,
) -> Task:
    """The task that runs `items` under `arm`, once for each temperature."""
    framings = [
        Framing.of(one, settings, items, varies=bool(arm.wordings)) for one in arm.each_wording
    ]
    framing, has_keys = framings[0], any(item.kind != "free" for item in items)
    clusters = [item.task_and_cluster for item in items]
    numbers = wording_numbers(arm, settings, clusters)
    samples = _samples(items, arm, framings, numbers, checked_rewrites(arm, rewrites))
    record = describe_arm(
        task,
        arm,
        settings,
        system_prompt=arm.system_prompt(settings.protocol, settings.shared_prompt),
        prompt_in_input=framing.has_prompt or bool(arm.wordings),
        items_hash=content_hash(sorted((i.id, i.task, i.cluster, i.hash) for i in items)),
        inputs=[(sample.id, input_text(sample), _labels(sample)) for sample in samples],
        unordered=sorted(map(_unordered, samples)),
        answer_request="\n".join(dict.fromkeys(map(framing.answer_request, items))).strip(),
        temperatures=list(settings.temperatures),
        **rewrite_fields(arm, rewrites),
    )
    return Task(
        name=f"wordtrial/{log_name(task)}",
        display_name=f"{task}: {arm.name}",
        version=task_version(TASK_VERSION, record),
        dataset=MemoryDataset(samples, name=task),
        solver=[
            condition_prompt(_added_prompt(record), record.examples),
            trial_attempts(
                rules_json(arm),
                record.temperatures,
                arm.retries,
                record.protocol,
                record.settings,
                default_cap(arm, settings),
            ),
        ],
        scorer=trial_scorer() if has_keys else compliance_scorer(),
        epochs=len(settings.temperatures),
        continue_on_fail=True,  # a failed call is one missing trial, and the others go on
        config=GenerateConfig(max_tokens=settings.max_tokens),
        metadata={ARM_KEY: record.model_dump(mode="json")},
    )


def default_cap(arm: Arm, settings: TrialSettings) -> int | None:
    """The cap on a reply, if neither the user nor the paper's protocol chose it."""
    is_chosen = "max_tokens" in {*settings.model_fields_set, *arm.settings}
    return None if is_chosen or settings.protocol == "paper" else settings.max_tokens


def _added_prompt(record: ArmRecord) -> str:
    return "" if record.prompt_in_input else record.system_prompt


def log_name(task: str) -> str:
    """Inspect puts a task's name in its log's, and a disk allows that 255 bytes."""
    if len(task.encode()) <= _LONGEST_NAME:
        return task
    return f"{task.encode()[: _LONGEST_NAME - 7].decode(errors='ignore')}-{content_hash(task)[:6]}"


def arm_record(task: Task) -> ArmRecord:
    """The record that the task's log will have in its header."""
    return ArmRecord.model_validate((task.metadata or {})[ARM_KEY])


def sent_messages(task: Task, sample: Sample) -> list[ChatMessage]:
    """The messages of a sample's first call. Another package's solver may add to them."""
    record, given = arm_record(task), sample.input
    messages = [ChatMessageUser(content=given)] if isinstance(given, str) else given
    if record.score is None:
        return opened(messages, _added_prompt(record), record.examples)
    overlay = Overlay(record.system_prompt, **overlay_of(record))
    return overlay.with_text(overlay.opened(messages, given, sample.metadata or {}))


def overlay_of(record: ArmRecord) -> dict[str, Any]:
    """What the arm changes in another package's task, besides the system prompt's text."""
    return record.model_dump(include={"whole_prompt", "template", "examples", "settings"})


def rules_json(arm: Arm) -> str:
    """The arm's `Rules`, as the text that each sample stores."""
    rules = Rules(condition=arm.name, bans=arm.bans, enforced=arm.enforced)
    return rules.model_dump_json(exclude_defaults=True)


def task_version(own_version: int | str, record: ArmRecord) -> str:
    """With the fingerprint in it, Inspect never resumes a log of other items or prompts."""
    return f"{own_version}+{record.fingerprint}"


def describe_arm(
    task: str,
    arm: Arm,
    settings: TrialSettings,
    *,
    system_prompt: str,
    items_hash: str,
    inputs: object,
    unordered: object = None,
    **fields: Any,
) -> ArmRecord:
    """The log header's record.

    `inputs` is whatever else belongs in its fingerprint, and `unordered` stands for the items and
    the inputs in any order.
    """
    examples, own_settings = [example.model_dump() for example in arm.examples], arm_settings(arm)
    request = [arm.template, arm.answer_request, examples, own_settings]
    # Stored trials name an arm by its hashes, so what it leaves alone must not change them.
    changed: list[object] = [] if request == [None, None, [], {}] else [*request]
    changed += [arm.tools] if arm.tools else []
    changed += [ban.model_dump(mode="json") for ban in arm.enforced]
    wordings = {str(n): _own_text(one, settings) for n, one in enumerate(arm.wordings, 1)}
    changed += [wordings] if wordings else []
    prompt_hash = content_hash(system_prompt, settings.protocol, *changed)
    sampling = arm.retries, settings.temperatures, settings.max_tokens
    setup = TASK_VERSION, task, rules_json(arm), *sampling, prompt_hash
    return ArmRecord(
        version=version("wordtrial"),
        task=task,
        condition=arm.name,
        parts=[part.name for part in arm.parts],
        protocol=settings.protocol,
        system_prompt=system_prompt,
        whole_prompt=arm.whole_prompt is not None,
        wordings=wordings,
        template=arm.template,
        examples=examples,
        settings=own_settings,
        bans=list(arm.bans),
        enforced=list(arm.enforced),
        placebo=arm.placebo,
        max_retries=arm.retries,
        tags={key: value for part in arm.parts for key, value in part.tags.items()},
        prompt_hash=prompt_hash,
        items_hash=items_hash,
        fingerprint=content_hash(*setup, items_hash, inputs),
        unordered_hash=content_hash(*setup, unordered) if unordered else "",
        model_label=settings.model_label,
        **fields,
    )


def _own_text(arm: Arm, settings: TrialSettings) -> str:
    return paragraphs(
        arm.whole_prompt or "", arm.instructions(settings.protocol), arm.template or ""
    )


def checked_rewrites(arm: Arm, rewrites: "RewrittenItems | None") -> "RewrittenItems | None":
    """The rewrites, which an arm must have if it rewrites, and only then."""
    if rewrites is None:
        if arm.rewriting:
            raise InputError(
                f"{arm.rewriting.name} rewrites the input, so it needs `rewrites=FILE`. "
                "Make that file with `wordtrial rewrite`."
            )
    elif not arm.rewriting:
        raise InputError(f"A rewrite file was given, but {arm.name!r} does not rewrite the input.")
    elif not rewrites.samples:
        raise InputError(f"No {arm.rewriting.name} rewrite was accepted, so there is none to run.")
    return rewrites


def wording_numbers(
    arm: Arm, settings: TrialSettings, clusters: Sequence[ClusterName]
) -> list[int]:
    """For the items of these clusters, the place of each one's wording among the arm's."""
    if not arm.wordings:
        return [0] * len(clusters)
    return dealt(settings.order_seed, clusters, len(arm.wordings), settings.first_wording)


def _samples(
    items: Sequence[Item],
    arm: Arm,
    framings: Sequence[Framing],
    numbers: Sequence[int],
    rewrites: "RewrittenItems | None",
) -> list[Sample]:
    number_of = {(item.task, item.id): n for item, n in zip(items, numbers, strict=True)}
    samples = []
    for item, row in (
        [(r.item, r) for r in rewrites.samples] if rewrites else zip(items, repeat(None))
    ):
        number = number_of[item.task, item.id]
        if row:
            sample = rewritten_sample(item, row.text, row.record, framings[number])
        else:
            sample = (item_sample if arm.parts else control_sample)(item, framings[number])
        if arm.wordings:
            sample.metadata = (sample.metadata or {}) | {WORDING_KEY: str(number + 1)}
        samples.append(sample)
    return samples


def _unordered(sample: Sample) -> str:
    """A sample without its id, which in a file with no ids is its place."""
    metadata = sample.metadata or {}
    cluster = metadata["named_cluster"] and metadata["cluster"]
    return f"{metadata['task']} {metadata['item_hash']} {cluster} {input_text(sample)}"


def _labels(sample: Sample) -> list[object]:
    """What a rewritten sample's trials are sorted by in the analysis, and any tools."""
    metadata = sample.metadata or {}
    labels = [metadata.get(key) for key in ("translator", "selection", "judge_flagged")]
    return [*labels, *metadata.get(TOOLS_KEY, [])]


def rewrite_fields(arm: Arm, rewrites: "RewrittenItems | None") -> dict[str, Any]:
    """The fields of an `ArmRecord` that describe its rewrites."""
    part = arm.rewriting
    if not (part and part.rewrite and rewrites):
        return {}
    return {
        "stage": rewrites.stage,
        "rewrite": part.name,
        "rewrite_register": part.rewrite.target_register,
        "rewrite_depth": part.rewrite.depth,
        "rewrite_prompt": rewrites.prompt,
        "rewrite_table": part.rewrite.table_name,
        "rewrite_share": part.rewrite.share if part.rewrite.table else None,
        "translator": rewrites.translator,
        "rejected": dict(rewrites.rejected),
    }
