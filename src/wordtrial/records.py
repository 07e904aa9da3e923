"""What a run stores, shared by the code that writes logs and the code that reads them.

A log has one `ArmRecord` in its header. Each sample has an `ItemRecord` (and, if rewritten, a
`RewriteRecord`) as its metadata, its `Attempt`s in its store, and a `TrialRecord` as its score's
metadata. Sample and score records hold only short scalars, since Inspect's fast sample summaries
cut anything else. Their keys are the columns of the trial table.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Final, Literal, NotRequired, TypedDict

from pydantic import BaseModel

from wordtrial.findings import Finding
from wordtrial.language.ban import Ban
from wordtrial.language.style import Style

FORMAT = 3
MODEL_HASH_KEY = "model_hash"  # in a log's metadata
ARM_KEY = "wordtrial"  # in a log's task metadata
ATTEMPTS_KEY = "wordtrial:attempts"  # in a sample's store
RULES_KEY = "wordtrial:rules"  # in a sample's store
RETRY_FAILED_KEY = "wordtrial:retry_failed"  # in a sample's store
SOURCE_TEXT_KEY = "source_text"  # in a rewritten sample's metadata; whole only in full samples
REWRITTEN_TEXT_KEY = "rewritten_text"  # the same
FOREIGN_PREFIX = "wordtrial:"  # before our keys in the metadata of another package's sample
BRIEF_KEY = "wordtrial:brief"  # in a graded sample's metadata; whole only in full samples
ITEM_TEXT_KEY = "wordtrial:item_text"  # in a control sample's metadata; whole only in full samples
VARIABLES_KEY = "wordtrial:variables"  # an item's columns; whole only in full samples
TOOLS_KEY = "wordtrial:tools"  # the tools that an item offers; whole only in full samples
WORDING_KEY = "wording"  # in a sample's metadata and the trial table: its number, from 1
STEP_VALUES_KEY = "step_values"  # in a sample's metadata: its solution's, with spaces between
STEPS_REACHED_KEY = "steps_reached"  # in a score's metadata: a letter for each of those values
CHECKS_PASSED_KEY: Final = "checks_passed"  # see `GradeRecord`
YES_LETTER, NO_LETTER = "Y", "N"  # the letters under those two keys
FACTOR_PREFIX = "factor:"  # before each factor's name in the trial table
POOL_MARK = "|"  # between the arms on one side of a pooled contrast
TAG_PREFIX = "tag:"  # before each of an item's tags, in a sample's metadata and the trial table
CHECK_PREFIX = "check:"  # before each named score, in a score's metadata and the trial table
CRITERION_PREFIX = "criterion: "  # before each criterion's key in a `GradeRecord`
GRADE_SCORER_NAME = "grade_scorer"  # holds the GradeRecord
SCORER_NAME = "trial_scorer"
FOREIGN_SCORER_NAME = "compliance_scorer"  # holds the TrialRecord in another package's task
STUDY_RECORD_FILE = "study.json"  # in a study's folder, beside trials/
CONTROL = "control"
LOCAL_PROVIDERS = ("hf", "transformer_lens", "nnterp")  # they load the weights into this process
FITTING_ACCURACY = (0.5, 0.85)  # what `difficulty: auto` looks for
WATCHED_BANS = ("e_prime", "no_have", "neutral_ban")  # measured in every arm

Role = Literal["system", "user", "assistant", "tool_call", "tool_result"]
Grade = Literal["reference", "rubric", "pairwise"]  # how a model grades the kind `free`
GradeState = Literal["graded", "waiting", "failed", "crashed", "unreadable", "given_up"]
UNGRADED = {  # another run asks again for all but the last
    "waiting": "not yet graded",
    "failed": "whose grader failed",
    "crashed": "on which a check crashed or hung",
    "unreadable": "with an unreadable verdict",
    "given_up": "whose verdict stayed unreadable",
}
AnswerBasis = Literal["declared", "stated", "guessed"]
Protocol = Literal["default", "paper"]
CallState = Literal["answered", "cut_off", "refused", "failed"]  # a failed trial is missing
TemperatureStatus = Literal["sent", "omitted", "unknown"]
Register = Literal["germanic", "latinate", "same"]
Depth = Literal["minimal", "full"]
Stage = Literal["main", "validation", "pilot"]
Scope = Literal["general", "cases"]  # a verdict is on items like these, or on these very ones
Direction = Literal["improves", "degrades", "neutral"]
Scalar = str | int | float | bool | None


def our_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """What a rewrite added to the metadata of another package's sample."""
    ours = (key for key in metadata if key.startswith(FOREIGN_PREFIX))
    return {key.removeprefix(FOREIGN_PREFIX): metadata[key] for key in ours}


def content_hash(*parts: object) -> str:
    """A short hash of JSON-like values that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class ItemRecord(TypedDict):
    """Which item a sample is, and how it is grouped."""

    task: str
    item: str
    cluster: str
    named_cluster: bool  # False where `cluster` is just the id, and so does not span tasks
    item_hash: str  # of the original item
    kind: str | None  # None in another package's task
    options: int  # 2 for validity and yes or no, 0 for open answers
    difficulty: int | None


class ItemText(TypedDict):
    """An item's own words, apart from all that its prompt puts around them."""

    question: str
    context: str
    turns: list[tuple[Role, str]]


class RewriteRecord(TypedDict, total=False):
    """Which rewrite a sample holds, and how it differs from the original."""

    variant: int  # 0 is the main rewrite
    translator: str
    rewrite_hash: str
    selection: str  # validation only: the comma-separated target sets that hold the item
    judge_flagged: bool | None  # None: not judged
    words_changed: float  # share of the original's words
    length_ratio: float
    source_germanic: float
    source_latinate: float
    rewrite_germanic: float
    rewrite_latinate: float
    source_pronouns: int
    source_sentences: int
    source_causal_markers: int
    source_hedges: int
    source_evidence_words: int


class Brief(TypedDict):
    """How replies to an item are graded and checked. It is the same in every arm."""

    grade: Grade | None
    question: str
    reference: str
    criteria: list[str]
    checks: NotRequired[list[dict[str, Any]]]
    threshold: NotRequired[float]
    code_hashes: NotRequired[list[str]]  # of the files that its checks run


class CallRecord(TypedDict, total=False):
    """What the provider did with a call."""

    state: CallState | None
    stop_reason: str | None  # in the provider's words
    asked_model: str | None
    served_model: str | None  # who really answered
    endpoint: str | None  # the server's URL, without credentials
    host: str | None  # who ran the model, where a router says
    price_source: str | None  # where its cost comes from, in words
    settings_omitted: str | None  # comma-separated: asked for, but left out of the request
    settings_unconfirmed: str | None  # comma-separated: the provider may have ignored them
    usage_estimated: bool | None  # the server reported no tokens, so they are judged by the text
    prompt_chars: int | None


class CallMeasures(TypedDict):
    """How a call was sampled, and what it took."""

    temperature: float | None
    temperature_status: TemperatureStatus
    seed: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    seconds: float | None


class Attempt(CallRecord, CallMeasures):
    """One model call of a trial."""

    text: str
    tool_calls: NotRequired[list[dict[str, Any]]]  # the `name` and `arguments` of each
    cut_off: bool


class _Length(TypedDict):
    words: int
    sentences: int


class ReplyMeasures(_Length, Style):
    """What is counted in a reply's visible text."""

    # The arm's own bans. All are None where it has none.
    violations: int | None
    violating_sentences: int | None
    violation_words: str | None  # JSON, word -> hits, the most frequent that fit in 1,000 chars
    paper_violations: int | None  # by the paper's checker
    paper_violating_sentences: int | None
    # The watched bans, whatever the arm: hits, and sentences with a hit.
    e_prime_hits: int
    e_prime_sentences: int
    no_have_hits: int
    no_have_sentences: int
    neutral_ban_hits: int
    neutral_ban_sentences: int


class TrialRecord(ReplyMeasures, CallRecord, CallMeasures):
    """One trial. A key describes the first attempt unless it starts with `final_` or `total_`.

    For another package's task, the keys about answers are None, and the analysis takes `correct`
    from the score that the `ArmRecord` names.
    """

    format: int
    condition: str
    trial: int  # from 1
    target: str | None
    answer: str | None
    answer_rule: str | None
    answer_basis: AnswerBasis | None  # None where no answer was read
    answered: bool | None
    correct: bool | None
    paper_answer: str | None  # None also where the paper has no cascade for the kind of answer
    paper_correct: bool | None  # None only where it has no cascade
    compliant: bool | None
    cut_off: bool
    reply_hash: str
    retries: int
    retry_failed: bool  # a retry was due, but its call failed or was held back
    final_answer: str | None
    final_correct: bool | None
    final_violations: int | None
    total_input_tokens: int | None
    total_output_tokens: int | None
    total_cost: float | None
    total_seconds: float | None


class GradeRecord(TypedDict, total=False):
    """How a reply was graded and checked. The score's value is the trial's `correct`.

    Beside these keys stands one for each criterion and each named score.
    """

    grade: str  # the item's `grade`, or "checks". Absent where no model was asked
    grade_state: GradeState
    grader: str
    grading_hash: str  # of the grader and of what it is told
    self_graded: bool  # the grader wrote the reply
    reply_chars: int  # as a grader sees it, with its tool calls
    failed_check: str  # which checks failed or crashed, and why
    checks_passed: str  # a letter for each check that can fail the reply, in the item's order
    if_criteria_met: float  # with checks, the score had the grader found every criterion met
    rival: str  # in a pair: the baseline, whose own rows have none
    rival_hash: str  # of its reply
    orders_disagree: bool  # absent where the replies were equal, and tied without a call


class ArmRecord(BaseModel):
    """One condition on one task, as a log's header describes it."""

    format: int = FORMAT
    version: str  # of wordtrial
    scored_by: str = ""  # the version that scored the replies again, if one has
    task: str
    condition: str
    parts: list[str]  # the conditions stacked in this arm; empty for the control
    protocol: Protocol
    system_prompt: str
    answer_request: str  # what ends each user message
    temperatures: list[float]  # empty for another package's task
    whole_prompt: bool = False  # the system prompt opens with the arm's own, not the shared text
    prompt_in_input: bool = False  # each sample's input holds the prompt, with its variables filled
    wordings: dict[str, str] = {}  # by name, each wording's text. Samples name theirs
    template: str | None = None  # around each question; our own samples' inputs already have it
    examples: list[dict[str, str]] = []  # few-shot turns: `user` and `assistant`
    settings: dict[str, Any] = {}  # of each call. They beat the model's, and `temperatures`
    bans: list[Ban] = []
    enforced: list[Ban] = []  # those of `bans` that decoding made impossible to break
    placebo: bool = False
    max_retries: int = 0
    tags: dict[str, str] = {}  # the condition's own, such as a ban list's kind
    prompt_hash: str
    items_hash: str  # of the original items, so equal across arms
    fingerprint: str  # of everything that shapes this arm's trials, bar the model
    unordered_hash: str = ""  # the same, but blind to the order and the ids of the items
    model_label: str | None = None  # None: the model's own name
    series: str = ""  # see `CellRecord.series`
    score: str | None = None  # another package's task: the scorer, or scorer.key, to analyse
    score_range: tuple[float, float] = (0, 1)  # its worst value and its best
    task_hash: str | None = None  # another package's task: of its code, arguments and settings
    stage: Stage = "main"  # validation trials run on selected items, so stay out of the headline
    rewrite: str | None = None  # the part that rewrites the input
    rewrite_register: Register | None = None
    rewrite_depth: Depth | None = None
    rewrite_prompt: str | None = None
    rewrite_table: str | None = None  # word swaps only: equal for arms that differ only in share
    rewrite_share: float | None = None  # of the possible swaps
    translator: str = ""
    rejected: dict[str, str] = {}  # item -> why no rewrite of it was accepted


class Rules(BaseModel):
    """What the scorer has to know of the arm. Each sample stores it, so any log can be rescored."""

    condition: str
    bans: tuple[Ban, ...] = ()
    enforced: tuple[Ban, ...] = ()


class CellRecord(BaseModel):
    """One arm on one model that a study asks for."""

    model: str  # its label
    task: str
    condition: str
    translator: str = ""
    stage: Stage = "main"
    fingerprint: str  # the ArmRecord's
    unordered_hash: str = ""  # the same
    model_hash: str  # of the model's name and settings; a log's metadata has it as `model_hash`
    items_hash: str
    prompt_hash: str
    trials: int
    series: str = ""
    """Trials are reused only within a series. A new one begins where the model may have changed."""
    # As in the ArmRecord. These win over a log's, so changing one needs no new trials.
    placebo: bool | None = None
    tags: dict[str, str] | None = None
    score: str | None = None
    score_range: tuple[float, float] = (0, 1)
    grading: str | None = None  # only grades with this `grading_hash` count


class LevelRecord(BaseModel):
    """The difficulty that a pilot chose for one model and task."""

    model: str
    task: str
    level: int
    tried: dict[int, float]  # level -> the baseline's accuracy in the pilot
    least: float = FITTING_ACCURACY[0]  # that fits: more where a guess is often right

    @property
    def cell_task(self) -> str:
        """The task's name in cells and folders, which tells one level from another."""
        return f"{self.task}-level-{self.level}"

    @property
    def fits(self) -> bool:
        """Whether the pilot's accuracy at this level lay in the wanted range."""
        return self.least <= self.tried[self.level] <= FITTING_ACCURACY[1]

    def in_words(self) -> str:
        """The choice as a sentence."""
        who = f"{self.model} on {self.task}"
        if self.fits:
            right = self.tried[self.level]
            return f"Difficulty for {who}: level {self.level}, with {right:.0%} right in the pilot."
        tried = ", ".join(f"{right:.0%} at level {n}" for n, right in sorted(self.tried.items()))
        low, high = self.least, FITTING_ACCURACY[1]
        return (
            f"No level fits {who}: the pilot looked for {low:.0%} to {high:.0%} right, and found "
            f"{tried}. It runs at the nearest, level {self.level}."
        )


class PlanRecord(BaseModel):
    """A study's design and intended analysis at one moment."""

    recorded: str  # ISO time
    baseline: str
    margin_pp: float | None = None
    primary: list[tuple[str, str]] = []  # (condition, its reference). Either may be a pool
    factors: dict[str, dict[str, str]] = {}  # arm -> factor -> level. The first has the references
    predictions: dict[str, dict[str, Direction]] = {}  # condition -> task -> direction
    depth_order: list[str] = []  # conditions, deepest first
    tiers: dict[str, str] = {}  # model label -> tier
    families: dict[str, str] = {}  # model label -> family
    scope: Scope | None = None
    allow_broken: int = 0
    is_temperature_chosen: bool = True  # by the user, who should then hear if it is not sent
    rounds: list[int] = []  # the repeats after each round; one entry where their number is fixed
    repeats: int | None = None  # the one of those that has been reached
    levels: list[LevelRecord] = []
    cells: list[CellRecord]

    @property
    def levels_in_use(self) -> list[LevelRecord]:
        """A choice is kept when its model or task is taken out, in case that comes back."""
        used = {(cell.model, cell.task) for cell in self.cells}
        return [one for one in self.levels if (one.model, one.cell_task) in used]


class ArmLook(BaseModel):
    """How far one arm has come."""

    look: int  # the last that the arm has had; 0 before the first
    prompts: str  # a hash. With other prompts it is another arm, which starts again


class LooksRecord(BaseModel):
    """The looks of a study that may stop early, and how far each arm has come."""

    clusters: list[dict[str, list[str]]]  # for each look, by task, the clusters that it adds
    arms: dict[str, ArmLook]
    stopped_cells: dict[str, int]  # by fingerprint, the trials in the looks of an arm that ended
    given_up: str = ""  # why every arm runs to the end after all


class GivenUp(BaseModel):
    """A trial that failed in two runs, and that the study no longer waits for."""

    model: str
    task: str
    condition: str
    fingerprint: str  # its cell's
    item: str
    trial: int
    by: Literal["model", "grader"]  # which of them failed
    error: str


class StudyRecord(BaseModel):
    """The plan as first run and as it stands. Only logs of the current cells are analysed."""

    format: int = FORMAT
    name: str
    first: PlanRecord
    current: PlanRecord
    changes: list[str] = []  # in words, every departure from the first plan so far
    extended_after_report: bool = False
    repeats_changed: int = 0  # how often the number of repeats changed after a report
    reported: bool = False
    screening: bool = False  # its trials only choose a candidate
    looks: LooksRecord | None = None
    state: dict[str, Any] = {}  # what stages and workflows keep between runs, each under its name
    findings: list[Finding] = []  # those noted while the last run loaded and ran the study
    given_up: list[GivenUp] = []
    complete: bool = False  # the last run left nothing to do
    untried: bool = False  # no trial has finished under it, so the next plan replaces it
