"""What was planned, what was run and with which software, in words."""

import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version

import pandas as pd

from wordtrial.analysis.arms import served_models, subjects
from wordtrial.analysis.cases.scope import DEFAULT_MARGIN_PP
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects.stopping import calls_saved
from wordtrial.analysis.layout.tables import natural
from wordtrial.analysis.loading import Loaded
from wordtrial.analysis.report.document import Block, Fold, Paragraph, Terms, Verbatim
from wordtrial.analysis.report.passages import example_text
from wordtrial.language import Ban
from wordtrial.phrasing import counted
from wordtrial.records import ArmRecord

PACKAGES = ("wordtrial", "inspect_ai", "numpy", "pandas", "scipy", "statsmodels")


ANALYSIS = {
    "Scoring": "The first attempt of every trial counts. A reply without a readable answer is "
    "wrong, and so is a refusal. A trial that ended in a transport error is missing.",
    "Effects": "Repeats are averaged, arms are paired within item and model, and models weigh the "
    "same, unless one has only a handful of items. Errors are clustered by item, or by story where "
    "items share one.",
    "Intervals": "95% t intervals, not adjusted, with errors clustered after Bell and McCaffrey. "
    "Where items tie, the variance is padded after Bonett and Price, and an interval that allows a "
    "loss also allows a rare, large one. These two adjustments are wordtrial's own.",
    "Multiple tests": "Holm's correction over the pooled contrasts. Benjamini and Hochberg's over "
    "the cells by task and by model, which are exploratory.",
    "Verdicts": "An arm helps or hurts if its adjusted p is below 0.05. Failing that, it has no "
    "effect if two one-sided tests, corrected alike, put it within {margin:g} points of zero and "
    "no caveat hides an effect. No worse is the lower of those tests. An unfinished study is "
    "judged at p < 0.001.",
}
# In the cases scope these take the place of the entries above.
ON_CASES = {
    "Effects": "Repeats are averaged within each case, and models weigh the same. The cases are "
    "fixed strata, so the only error is that of asking the same case again.",
    "Intervals": "95% score intervals. Where the repeats ran in rounds, they hold at all rounds "
    "together, and each round spends an equal share of the error rate.",
    "Multiple tests": "Bonferroni's correction over the arms. A case counts as broken only by "
    "an exact test, corrected for the number of cases that were tested.",
    "Verdicts": "An arm helps or hurts by Cochran, Mantel and Haenszel's test, at 2.5% on each "
    "side. It also hurts if it breaks a case, fixes none and does not raise the mean. It is no "
    "worse if the interval rules out a loss of {margin:g} points and no case broke. An unfinished "
    "study is judged at p < 0.001.",
}
WORDINGS = (
    "Where an arm has four wordings or more, they count as a sample of the ways to word its rule, "
    "and the variance between them is added to the error."
)
STOPPING = (
    "Each arm was judged at up to ten looks, by repeated tests with the spending function α·t². "
    "Bonferroni's correction then takes the place of Holm's."
)


def methods(loaded: Loaded) -> list[Block]:
    """How the trials were analysed, what was run, and each arm's prompts."""
    design = loaded.design
    how = ANALYSIS | (ON_CASES if design.scope == "cases" else {})
    if design.scope == "general" and has(loaded.trials, "wording"):
        how["Wordings"] = WORDINGS
    if design.looks:
        how["Stopping early"] = STOPPING
    terms = {topic: [text.format(margin=design.margin_pp)] for topic, text in how.items()}
    facts = {"Models": _models(loaded), "Tasks": _tasks(loaded), "Software": _software(loaded)}
    terms |= {title: [f"{name}: {one[name]}" for name in one] for title, one in facts.items()}
    recorded = [name for name, arm in design.arms.items() if arm.records]
    order = sorted(recorded, key=lambda name: (name != design.baseline, natural(name)))
    return [Terms(terms), *(_arm(name, design.arms[name].records) for name in order)]


def _joined(values: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(values))


def _models(loaded: Loaded) -> dict[str, str]:
    described = {}
    for label, served in served_models(loaded.trials).items():
        trials = loaded.trials[subjects(loaded.trials) == label]
        facts = [counted(len(trials), "trial")]
        if loaded.models.get(label, label) != label:
            facts.append(f"run as {loaded.models[label]}")
        if served:
            facts.append(f"answered by {_joined(served)}")
        if has(trials, "price_source"):
            facts.append(f"priced by {_joined(trials['price_source'].dropna())}")
        if has(trials, "started"):
            times = trials["started"]
            facts.append(f"from {times.min():%Y-%m-%d %H:%M} to {times.max():%Y-%m-%d %H:%M} UTC")
        described[label] = "; ".join([*facts, *loaded.settings.get(label, ())])
    return described


def _tasks(loaded: Loaded) -> dict[str, str]:
    described = {}
    for task, trials in loaded.trials[["task", "item", "cluster"]].groupby("task"):
        items, clusters = (counted(trials[name].nunique(), name) for name in ("item", "cluster"))
        hashes = _joined(one.items_hash for one in loaded.design.records if one.task == task)
        described[str(task)] = f"{items} in {clusters}" + (f"; hash {hashes}" if hashes else "")
    return {task: described[task] for task in sorted(described, key=natural)}


def _software(loaded: Loaded) -> dict[str, str]:
    ran = (f"{name} {one}" for name, versions in loaded.versions.items() for one in versions)
    now = [*(f"{name} {version(name)}" for name in PACKAGES), f"Python {platform.python_version()}"]
    lines = {"Ran the trials": _joined(ran), "Made this report": _joined(now)}
    return {title: line for title, line in lines.items() if line}


def _arm(condition: str, records: tuple[ArmRecord, ...]) -> Fold:
    settings = dict.fromkeys(line for record in records for line in _settings(record))
    texts = {
        "System prompt": [record.system_prompt for record in records],
        "Examples": [example_text(record) for record in records],
        "Template": [record.template or "" for record in records],
        "End of each user message": [record.answer_request for record in records],
        "The translator's prompt": [record.rewrite_prompt or "" for record in records],
        "Ban": ["\n\n".join(map(_ban_text, record.bans)) for record in records],
    }
    for number in records[0].wordings:
        texts[f"Wording {number}"] = [record.wordings.get(number, "") for record in records]
    prompts = []
    for title, by_record in texts.items():
        variants = dict.fromkeys(by_record)
        for text in filter(None, variants):
            tasks = (r.task for r, own in zip(records, by_record, strict=True) if own == text)
            scope = f" ({_joined(tasks)})" if len(variants) > 1 else ""
            prompts.append(Verbatim(title + scope, text))
    return Fold(f"The prompts of {condition}", [Paragraph(" · ".join(settings), "note"), *prompts])


def _settings(record: ArmRecord) -> Iterator[str]:
    yield f"{record.protocol} protocol"
    if record.temperatures:
        yield "temperatures " + ", ".join(f"{value:g}" for value in record.temperatures)
    yield from (f"{name} {value}" for name, value in record.settings.items())
    if record.max_retries:
        yield f"retries after a violation: at most {record.max_retries}"
    if record.enforced:
        yield "ban enforced in decoding"
    if record.placebo:
        yield "placebo"
    if record.translator:
        yield f"rewritten by {record.translator}"
    if record.score:
        yield f"{record.task} scored by {record.score}"
    yield f"prompt hash {record.prompt_hash}"


def _ban_text(ban: Ban) -> str:
    fields = ban.model_dump(exclude_defaults=True)
    return "\n".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in fields.items()
    )


def untested(trials: pd.DataFrame, design: Design) -> list[str]:
    """A sentence for each arm of the study that has no trial, and so no row in any table."""
    cells = design.study.current.cells if design.study else []
    missing = {cell.condition for cell in cells if cell.stage == "main"} - set(
        trials["condition"].unique()
    )
    expected = {cell.condition for cell in cells if cell.trials}
    return [
        f"{arm} was not tested: "
        + ("none of its trials has a score." if arm in expected else "no rewrite was accepted.")
        for arm in sorted(missing, key=natural)
    ]


def adaptations_made(stored: pd.DataFrame, design: Design) -> list[str]:
    """What the study decided as it ran: where to stop, and at which difficulty to ask."""
    levels = design.study.current.levels_in_use if design.study else []
    return list(filter(None, [calls_saved(stored, design), *(one.in_words() for one in levels)]))


def plan_summary(design: Design) -> str:
    """Whether there was a plan, and whether the study kept to it."""
    if not design.study:
        return "No plan was recorded for these trials, so no result counts as planned in advance."
    recorded = f"The plan was recorded on {design.study.first.recorded[:10]}, at the first run."
    if design.study.extended_after_report:
        grown = "The study grew or changed after its first report"
        return f"{recorded} {grown}, so every result is exploratory."
    if not (design.study.first.primary or design.study.first.factors):
        recorded += " It named no primary contrast, so no result counts as planned."
    return recorded if plan_changes(design) else f"{recorded} It has not changed since."


def plan_changes(design: Design) -> list[str]:
    """Each departure from the first plan, in the study file or in this report's options."""
    if not design.study:
        return []
    plan, changes = design.study.current, list(design.study.changes)
    if design.baseline != plan.baseline:
        changes.append(f"This report's baseline is {design.baseline}, not {plan.baseline}.")
    if not design.keeps_margin_of(plan):
        default = "the default" if plan.scope == "cases" else f"{DEFAULT_MARGIN_PP:g}"
        planned_margin = f"{plan.margin_pp:g}" if plan.margin_pp else default
        changes.append(
            f"This report's margin is {design.margin_pp:g} points, not {planned_margin}."
        )
    if design.scope != (planned := plan.scope or "general"):
        changes.append(f"This report's scope is {design.scope}, not {planned}.")
    return changes
