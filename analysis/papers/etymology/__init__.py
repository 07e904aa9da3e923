"""The analyses of a study that rewrites its input: ours, and those of the etymology paper."""

from wordtrial.analysis.design import Analysis
from wordtrial.analysis.layout.tables import crossed
from wordtrial.analysis.papers.etymology import (
    accuracy,
    contrasts,
    fragility,
    shift,
    variants,
)

REWRITE_ANALYSES = (
    Analysis(
        "dose_trend",
        shift.dose_trend,
        "Does the cost grow with the share of words swapped?",
        "The etymology paper claims so (§5.1). The slope is the change in accuracy for the whole "
        "range of shares, fitted within items to the swapped arms alone.",
    ),
    Analysis(
        "dose_effects",
        shift.dose_effects,
        "Each dose against the baseline",
        "Arms that swap a share of the words of one table.",
        plot=shift.DOSES,
    ),
    Analysis(
        "manipulation_check",
        shift.manipulation_check,
        "How far the wording moved",
        "Means over the accepted rewrites, as shares of the words. Length is in percent of the "
        "original's. The checks require the direction of a shift, so only its size is a finding.",
    ),
    Analysis(
        "register_depth",
        contrasts.register_and_depth,
        "Register, depth and their interaction",
        "Paired on the items that every arm of a contrast has. p is adjusted by Holm's method, "
        "here and in each table of this section.",
    ),
    Analysis(
        "against_paraphrase",
        contrasts.against_paraphrase,
        "Each register against a paraphrase",
        "What the register costs beyond being rewritten at all. The built-in paraphrase is a full "
        "rewrite, so the full arms are its closest match.",
    ),
    Analysis(
        "loss_by_shift",
        shift.loss_by_shift,
        "Loss against the size of the shift",
        "The change in accuracy for every 10 points of shift, in either direction. A negative "
        "slope means that rewrites which moved further lost more. Sizes were not assigned at "
        "random, so this is an association.",
    ),
    Analysis(
        "translators",
        contrasts.by_translator,
        "The translator as a factor",
        "Each translator against the baseline, then against each other translator on the items "
        "that both rewrote.",
    ),
    Analysis(
        "judged_effects",
        contrasts.without_flagged,
        "With and without the rewrites that the judge flagged",
        "A flagged rewrite adds, drops or changes a fact, and its item leaves both arms. A loss "
        "that goes with those items may be a lost clue and not a tax. Unjudged rewrites stay in.",
    ),
    Analysis(
        "reply_register",
        shift.reply_register,
        "The Latinate share of the replies",
        "A reply shift near zero, beside a large input shift, means that the model went back to "
        "its usual wording. Quoting the input counts as taking up its register.",
    ),
    Analysis(
        "ban_payback",
        contrasts.payback,
        "Does a ban pay back the tax?",
        "A stacked arm against its parts, on the items that all of them have. The tax is paid "
        "back in full only if the interval of what is left to pay rules out a loss that matters.",
    ),
    Analysis(
        "selection_controls",
        variants.selection_controls,
        "Effects on fresh variants, by how the targets were chosen",
        "Hurt and helped targets are biased: they meet the baseline run that chose them, so they "
        "show an effect when there is none. Random targets give the average effect. Split targets "
        "are chosen on half the models and measured on the rest, and a gap between the two split "
        "sets means that items really differ.",
        with_validation=True,
    ),
    Analysis(
        "consistency_controls",
        variants.consistency_controls,
        "Consistency without the selection",
        "The paper's Table 7 for random and split targets, with Wilson intervals. An "
        "asymmetry that random targets show too needs no more than a general loss. Split targets "
        "have half the models, and so more ties.",
        with_validation=True,
    ),
    Analysis(
        "fragility_floor",
        fragility.noise_floor,
        "Fragility above the noise floor",
        "The SD of accuracy over variants, against that of a paraphrase of the same random "
        "targets. Only the excess can be due to the register.",
        with_validation=True,
    ),
)

PAPER_ANALYSES = (
    Analysis(
        "etymology_accuracy",
        accuracy.accuracy_by_model,
        "Accuracy by model and arm (Tables 3 and 4)",
        "Each difference is from the baseline on the items that the arm has.",
        layout=crossed(["model"], "condition", "accuracy_pct", "delta_pp"),
    ),
    Analysis(
        "etymology_chi_square",
        accuracy.chi_square,
        "Pooled chi-square (§4.1)",
        "Right and wrong answers by arm, on the items that every arm has. It takes trials as "
        "independent, and is unreliable where an expected count is below 5.",
    ),
    Analysis(
        "model_t_tests",
        accuracy.model_t_tests,
        "Paired t tests across models (Tables 5 and 6)",
        "Each model is one observation, so the test speaks of these items only. p is not adjusted, "
        "and is blank if every model changed alike. d is the pooled difference over the pooled SD "
        "of the 0/1 outcome.",
    ),
    Analysis(
        "wilson_intervals",
        accuracy.wilson_intervals,
        "Wilson intervals (Appendix B)",
        "Trials are pooled as if independent, which makes the intervals too narrow. The baseline "
        "beside each arm is on that arm's items.",
    ),
    Analysis(
        "etymology_flips",
        accuracy.flips_by_arm,
        "Flips and discordance (§4.5)",
        "Pairs of a model and an item that went from right to wrong (hurt) or the reverse "
        "(helped). With repeats a flip can be a fraction. Ever discordant counts a model and item "
        "once, if any of the row's arms changed it.",
    ),
    Analysis(
        "etymology_most_affected",
        accuracy.most_affected,
        "The most affected items (§4.5)",
        "Flips over all models and translations. Chance alone also puts some items at the top.",
    ),
    Analysis(
        "etymology_consistency",
        variants.consistency,
        "Consistency across variants (Table 7)",
        "Consistent: every variant's effect is in the selected direction. Flipped: one is in the "
        "opposite direction. Targets that lack a variant are left out as incomplete. Selection "
        "inflates consistency, so read this beside its controls.",
        with_validation=True,
    ),
    Analysis(
        "etymology_fragility",
        fragility.by_arm,
        "Fragility by arm (Table 8)",
        "The SD of a hurt or helped target's accuracy over its variants: fragile above 0.15, "
        "robust below 0.05. With fewer models than the paper's eight, chance alone gives more.",
        with_validation=True,
    ),
    Analysis(
        "etymology_fragility_tests",
        fragility.arm_tests,
        "Tests of fragility (§4.7)",
        "Over the translations' targets, by ANOVA and Student's t. df is that of the error, and q "
        "is Benjamini-Hochberg over the t tests.",
        with_validation=True,
    ),
    Analysis(
        "etymology_predictors",
        fragility.predictors,
        "What fragile items have in common (Table 9)",
        "Counts in the original text, fragile against robust targets, by Student's t. q is "
        "Benjamini-Hochberg. An item counts once for each arm that chose it.",
        with_validation=True,
    ),
    Analysis(
        "etymology_tiers",
        accuracy.by_tier,
        "Effects by tier of model (Table 10)",
        "Means over a tier's models. Tiers that the study does not declare are thirds by baseline "
        "accuracy, where regression to the mean alone makes the top lose more.",
    ),
)

ANALYSES = (*REWRITE_ANALYSES, *PAPER_ANALYSES)
