"""The analyses of the vocabulary-ban paper, as it ran them.

They pool trials as if each were independent, and filter on outcomes, so none is a headline.
"""

from wordtrial.analysis.design import Analysis, varies
from wordtrial.analysis.layout.tables import crossed, without
from wordtrial.analysis.papers.ban_paper import (
    accuracy,
    replies,
    sample,
    significance,
)

ANALYSES = (
    Analysis(
        "paper_flow",
        sample.flow,
        "The paper's sample (§2.5)",
        "Trials removed by each filter in turn. Answers are read by the paper's extractor where "
        "it was recorded. Violations are by the paper's checker under its protocol, else by ours.",
    ),
    Analysis(
        "paper_accuracy",
        accuracy.pooled,
        "Pooled accuracy (§3.1)",
        "All trials of the paper's sample, pooled over tasks and models.",
    ),
    Analysis(
        "paper_accuracy_by_task",
        accuracy.by_task,
        "Accuracy by task (Table 2)",
        "Percent correct, pooled over models, with the number of trials.",
        layout=crossed(["task"], "condition", "accuracy_pct", "trials"),
        shown=varies("task"),
    ),
    Analysis(
        "paper_accuracy_by_model",
        accuracy.by_model,
        "Accuracy by model (Table 3)",
        "Percent correct, pooled over tasks, with the number of trials.",
        layout=crossed(["model"], "condition", "accuracy_pct", "trials"),
        shown=varies("model"),
    ),
    Analysis(
        "paper_ranks",
        accuracy.ranks,
        "Ranks within each model (Table 4)",
        "Each treatment's rank, with its percent correct. 1 is the most accurate.",
        layout=crossed(["model"], "condition", "rank", "accuracy_pct"),
    ),
    Analysis(
        "paper_depth",
        accuracy.depth,
        "Depth ordering (§3.2)",
        "The deepest constraint comes first. Spearman's ρ of depth with the difference is −1 for "
        "a perfect inversion. On so few arms it is a description and not a test.",
    ),
    Analysis(
        "paper_depth_by_model",
        accuracy.depth_by_model,
        "Depth inversion within each model (Table 4)",
        "The shallowest arm minus the deepest. Inverted means that the shallowest did better.",
    ),
    Analysis(
        "paper_contrasts",
        significance.design_contrasts,
        "Design contrasts (§1.3)",
        "B minus A, for the contrasts whose arms were run. The paper names them without a test, "
        "so they get the one of §2.7, pooled over tasks and not adjusted.",
    ),
    Analysis(
        "fisher",
        significance.pairwise,
        "Fisher's exact tests (§2.7, §3.3)",
        "B minus A within each task, two-sided. q is Benjamini-Hochberg over the whole table. "
        "Intervals are from 10,000 resamples of trials with seed 42.",
        layout=lambda table: without("trials_a", "trials_b")(table.sort_values("p", kind="stable")),
    ),
    Analysis(
        "paper_predictions",
        accuracy.directions,
        "Predicted and observed directions (§3.4)",
        "Against the study's own baseline. A difference within 1 point counts as neutral.",
    ),
    Analysis(
        "paper_prediction_test",
        accuracy.binomial_test,
        "Predictions against chance (§3.4)",
        "One-sided binomial test against a match rate of one half.",
    ),
    Analysis(
        "paper_model_agreement",
        accuracy.model_agreement,
        "Agreement between models (§3.5)",
        "Mean and range, over pairs of models, of Pearson's r between their per-task differences.",
    ),
    Analysis(
        "paper_model_pairs",
        accuracy.model_pairs,
        "Correlation for each pair of models (§3.5)",
        "r is undefined where a model's difference is the same on every task.",
    ),
    Analysis(
        "paper_thresholds",
        replies.thresholds,
        "Compliance thresholds (§3.6)",
        "Percent correct, with the number of scoreable trials, by the share of a reply's "
        "sentences without a violation. The paper left out retried trials at every threshold.",
        layout=crossed(["condition", "sample"], "threshold", "accuracy_pct", "trials"),
    ),
    Analysis(
        "paper_compliance_gradient",
        replies.gradient,
        "Compliance gradient (§1.4)",
        "Spearman's ρ, over model-and-task cells, of the share of compliant first attempts with "
        "the difference from the baseline. Every scoreable first attempt counts.",
    ),
    Analysis(
        "paper_violations_by_difficulty",
        replies.violations_by_difficulty,
        "Violations against item difficulty (§3.6)",
        "First attempts that broke the ban, by how often the baseline got the item wrong, with "
        "Spearman's ρ over all items. If hard items draw more, keeping only compliant trials "
        "flatters the ban.",
    ),
    Analysis(
        "paper_item_deltas",
        accuracy.item_deltas,
        "Differences by item (§3.6)",
        "Items on which the arm did better than, as well as, and worse than the baseline.",
    ),
    Analysis(
        "paper_temperature",
        accuracy.by_temperature,
        "Accuracy by temperature (§3.6)",
        "Percent correct, with the number of trials.",
        layout=crossed(["temperature"], "condition", "accuracy_pct", "trials"),
        shown=varies("temperature"),
    ),
    Analysis(
        "paper_words",
        replies.words_by_task,
        "Words per reply (Table 5)",
        "The mean, with its change from the baseline in percent.",
        layout=crossed(["task"], "condition", "words", "change_pct"),
    ),
    Analysis(
        "paper_planned_measures",
        replies.planned_measures,
        "Sentences, steps and assertions (Appendix B)",
        "Means per reply of the measures that the paper planned and left out. Pattern-based.",
    ),
    Analysis(
        "paper_retries",
        replies.retries,
        "Retries (§3.8)",
        "Scoreable trials of the arms that were retried. Final accuracy takes every trial's last "
        "attempt. The default extractor scores every column, so that they can be compared.",
    ),
    Analysis(
        "paper_drift",
        accuracy.drift,
        "Drift (§3.9)",
        "Spearman's ρ of correctness with execution order. Where tasks ran one after another, a "
        "difference in their difficulty also shows as drift.",
    ),
    Analysis(
        "paper_argument",
        replies.argument,
        "Style of argument (§3.10)",
        "Means per reply over all tasks. Pattern-based and exploratory.",
    ),
    Analysis(
        "paper_ethical_argument",
        replies.ethical_argument,
        "Style of argument on ethical dilemmas (Table 6)",
        "Means per reply, for each model. Pattern-based and exploratory.",
    ),
    Analysis(
        "paper_gee",
        significance.pooled,
        "GEE, pooled (§5)",
        "Logistic, with exchangeable correlation within item and robust standard errors. The "
        "estimate is the log odds ratio against the baseline.",
    ),
    Analysis(
        "paper_gee_by_task",
        significance.by_task,
        "GEE by task (§5)",
        "The same model within each task. p is not adjusted, and on few items it is too small.",
        shown=varies("task"),
    ),
    Analysis(
        "paper_power",
        significance.power,
        "Power (§5)",
        "The smallest changes found 80% of the time at an unadjusted 5%, by the normal "
        "approximation to Cohen's h. Blank where that change would pass 0 or 100%.",
    ),
)
