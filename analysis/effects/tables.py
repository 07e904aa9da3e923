"""The tables of the default analysis, by section of the report."""

from functools import partial

from wordtrial.analysis.design import Analysis, never, varies
from wordtrial.analysis.effects.accuracy import (
    accuracy,
    decomposition,
    item_changes,
    rejected_rewrites,
)
from wordtrial.analysis.effects.compliance import compliance, violation_words
from wordtrial.analysis.effects.costs import costs, costs_layout, length
from wordtrial.analysis.effects.effects import (
    effects,
    effects_by,
    effects_by_group,
    effects_by_wording,
    pairwise,
    plain_t,
    planned_contrasts,
)
from wordtrial.analysis.effects.factors import factor_effects
from wordtrial.analysis.effects.replacements import replacements, reply_changes
from wordtrial.analysis.effects.stopping import BY_LOOK, looks
from wordtrial.analysis.layout.plots import FOREST, HEAT_MAP
from wordtrial.analysis.layout.tables import first_rows, only, without

_EXPLORATORY = "Exploratory: p is adjusted over all cells by Benjamini and Hochberg's method."
# The verdict comes first, so that a phone shows it without scrolling.
_ESTIMATE = ("verdict", "effect_pp", "low_pp", "high_pp", "p_adjusted", "caveats")

# Each of these is a section of the report.
EFFECTS = (
    Analysis(
        "factor_effects",
        factor_effects,
        "Factors",
        "Each level against its factor's reference, averaged over the other factors. A term with a "
        "colon is an interaction: how much more the two give together than their effects add up "
        "to. Holm's correction covers all rows.",
        layout=only("term", "level", *_ESTIMATE),
    ),
    Analysis(
        "effects",
        effects,
        "Effects",
        "The change in first-attempt accuracy or grade against the baseline, in points, with its "
        "95% interval and a p adjusted for the number of arms. An unreadable answer is wrong.",
        layout=only("condition", *_ESTIMATE, "accuracy_pct", "reference_pct", "no_worse"),
        plot=FOREST,
    ),
    Analysis(
        "effects_by_wording",
        effects_by_wording,
        "Each wording",
        "Each wording against the baseline, with no correction for their number. The best of "
        "several is partly lucky, so do not adopt it on this evidence: test it on new items. "
        "“Expected” is its effect with that luck taken out.",
        layout=without("text", "wording_of"),
    ),
    Analysis(
        "looks",
        looks,
        "Look by look",
        "An arm stops at the first look that gives it a verdict without a caveat, and a comparison "
        "once it is no worse. A lucky run stops sooner than an unlucky one, so a stopped estimate "
        "runs high: quote its interval.",
        layout=only("condition", "look", *_ESTIMATE, "items"),
        plot=BY_LOOK,
    ),
    Analysis(
        "planned_contrasts",
        planned_contrasts,
        "Planned contrasts",
        "The primary contrasts are a Holm family of their own. One is planned only if it was "
        "named at the first run, and its items, prompts, models, score and margin are unchanged.",
        layout=only("condition", "reference", *_ESTIMATE, "status"),
        shown=varies("reference"),
    ),
    Analysis(
        "accuracy",
        accuracy,
        "Accuracy and answer rate",
        "Each arm on all of its own trials, with models weighing the same. Effects use only the "
        "items that both arms have, so they can differ from the differences here.",
    ),
    Analysis(
        "paired_t",
        plain_t,
        "Beside a plain paired t",
        "The plain test takes each item's mean difference as one observation. It ignores clusters, "
        "and is too narrow where most items tie, so no verdict uses it. Neither p is adjusted.",
    ),
    Analysis(
        "decomposition",
        decomposition,
        "Answering at all, and answering right",
        "The two parts add up to the effect. The first comes from replies without a readable "
        "answer, and points to format or length. The second is the change among answers.",
        shown=lambda table: bool((table["from_answering_pp"].abs() >= 0.05).any()),
    ),
    Analysis(
        "rejected_rewrites",
        rejected_rewrites,
        "Items without an accepted rewrite",
        "Unless another translator's was accepted, these items drop out of that arm's comparison, "
        "in both arms.",
    ),
)

BREAKDOWN = (
    Analysis(
        "effects_by_task",
        partial(effects_by, by=["task"]),
        "Effects by task",
        _EXPLORATORY,
        layout=only("condition", "task", *_ESTIMATE),
        shown=varies("task"),
        splits="task",
        plot=HEAT_MAP,
    ),
    Analysis(
        "effects_by_model",
        partial(effects_by, by=["model"]),
        "Effects by model",
        _EXPLORATORY,
        layout=only("condition", "model", *_ESTIMATE),
        shown=varies("model"),
        splits="model",
    ),
    Analysis(
        "effects_by_group",
        effects_by_group,
        "Effects by group of models",
        "Each group's effect, and its difference from that of the other groups. It compares these "
        f"very models, and not all that a group could hold. {_EXPLORATORY}",
        layout=without("against_others_low_pp", "against_others_high_pp", "p"),
    ),
    Analysis(
        "pairwise",
        pairwise,
        "Every arm against every other",
        "The condition minus the reference. Holm's correction covers all pairs, so it is stricter "
        "than the headline's.",
        layout=only("condition", "reference", *_ESTIMATE),
        shown=lambda table: len(table) > 3,  # with three arms, one row would be new
        splits="condition",
    ),
    Analysis(
        "item_changes",
        item_changes,
        "Most changed items",
        "The ten most hurt and ten most helped items of each arm. They were picked for being "
        "extreme, so expect smaller changes from a rerun.",
        shown=never,
    ),
)

COMPLIANCE = (
    Analysis(
        "compliance",
        compliance,
        "Compliance",
        "How well first replies kept the arm's ban. The baseline's figures show what there was to "
        "remove. With --responses they cover every reply, and the report says what replaced it.",
    ),
    Analysis(
        "violation_words",
        violation_words,
        "Hits per word",
        "The words that broke each ban in first replies, and how many replies used each.",
        layout=first_rows(8, "condition"),
    ),
    Analysis(
        "replacements",
        replacements,
        "What took their place",
        "The words and marks that rose most, both per reply and per word. They are judged item by "
        "item, with Holm's correction for the number of words tested.",
        layout=first_rows(8, "condition", without("rise_per_1000_words", "p")),
    ),
    Analysis(
        "reply_changes",
        reply_changes,
        "Whether the replies changed",
        "The measures of whole replies that moved, with Holm's correction.",
        shown=never,
    ),
)

COSTS = (
    Analysis(
        "length",
        length,
        "Length",
        "Words in the first reply, against the baseline's on the same items, with a 95% interval.",
    ),
    Analysis(
        "costs",
        costs,
        "Costs",
        "Per trial, retries included, with the ratio to the baseline's on the same items. Times "
        "are medians and the rest are means. Money covers the models that have prices.",
        layout=costs_layout,
    ),
)

ANALYSES = (*EFFECTS, *BREAKDOWN, *COMPLIANCE, *COSTS)
