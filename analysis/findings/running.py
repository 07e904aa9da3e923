"""Signs that the trials did not run as the design assumes, or have not all run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wordtrial.analysis.design import INTERIM_ALPHA, Design, has
from wordtrial.analysis.effects.interval import model_weights
from wordtrial.analysis.effects.paired import cell_means, paired_cells
from wordtrial.analysis.effects.sequential import LOOKS
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.loading.columns import FIRST_LOOK
from wordtrial.findings import NOTHING, PASS, Finding, withheld
from wordtrial.phrasing import counted, some
from wordtrial.records import LOCAL_PROVIDERS, ArmRecord

MOSTLY_IDENTICAL = 0.5
MIN_REPEATED = 5
APART_HOURS, FAR_APART_HOURS = 1.0, 24.0
MANY_APART = 0.25  # of the items. A study that was resumed has a few that were under way


def identical_replies(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Repeats above temperature 0 gave the same text, as a cache would."""
    if not (has(trials, "temperature") and has(trials, "reply_hash")):
        return
    cell = ["model", "task", "item", "condition", "variant", "translator"]
    warm = trials.loc[trials["temperature"] > 0, [*cell, "reply_hash"]]
    replies = warm.groupby(cell)["reply_hash"].agg(["count", "nunique"])
    identical = replies["nunique"][replies["count"] > 1] == 1
    found = {
        model: f"{model} in {cells.sum():,} of {len(cells):,}"
        for model, cells in identical.groupby(level="model")
        if len(cells) >= MIN_REPEATED and cells.mean() >= MOSTLY_IDENTICAL
    }
    if found:
        yield Finding(
            "identical_replies",
            f"Repeated trials above temperature 0 gave identical replies for {some(found)}, so the "
            "repeats add no information.",
            f"Every warm repeat of an item in an arm is the same: {'; '.join(found.values())}.",
            "Look for a cache or one seed for all trials. The default intervals still hold, but "
            "tests that count each trial do not.",
            withholds=NOTHING,
        )


def temperature_not_sent(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """The requests lacked a temperature that the user had chosen."""
    is_chosen = design.study is None or design.study.current.is_temperature_chosen
    if not (is_chosen and has(trials, "temperature_status")):
        return
    omitted = (trials["temperature_status"] == "omitted").groupby(trials["model"])
    found = {
        model: f"{model} in {rows.sum():,} of {len(rows):,} trials"
        for model, rows in omitted
        if rows.any()
    }
    if found:
        yield Finding(
            "temperature_not_sent",
            f"The provider did not receive the temperature for {some(found)}, so those trials ran "
            "at its default.",
            f"The request had no temperature: {'; '.join(found.values())}.",
            "Report these trials as repeats at the provider's default, and ignore their split by "
            "temperature.",
            withholds=NOTHING,
        )


def missing_cells(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Trials that were given up, and those that the plan or the table's own grid still lacks."""
    if design.given_up:
        places = [f"{item} of {task} under {arm}" for _, task, item, arm in sorted(design.given_up)]
        yield Finding(
            "gave_up",
            f"The run gave up on what kept failing: item {some(dict.fromkeys(places))}. A verdict "
            "has a caveat unless it holds with those trials at their worst.",
            f"In all: {some(dict.fromkeys(places), 50)}.",
            "`inspect view` shows each error.",
            withholds=NOTHING,
        )
    if design.study:
        gaps = [
            (f"{cell.condition} on {cell.task} with {cell.model}", cell.trials, found)
            for cell, found in ((gap.cell, gap.finished) for gap in design.unfinished)
            if cell.stage == "main"
        ]
    else:
        gaps = list(_gaps_in_grid(trials, design))
    if gaps:
        gaps.sort(key=lambda gap: gap[2] - gap[1])
        advice = "Run the study again to fill them."
        if design.study and not any(gap.failed or gap.not_begun for gap in design.unfinished):
            advice = "They could not be scored, and no run repeats them."
        lacking = sum(expected - found for _, expected, found in gaps)
        yield Finding(
            "missing_cells",
            f"The study lacks {counted(lacking, 'trial')} in {counted(len(gaps), 'cell')}. An "
            "effect uses only the items that both of its arms have.",
            some(f"{cell} has {found:,} of {expected:,}" for cell, expected, found in gaps) + ".",
            f"{advice} Failures that depend on the arm bias its effect.",
            withholds=NOTHING,
        )


def _gaps_in_grid(trials: pd.DataFrame, design: Design) -> Iterator[tuple[str, int, int]]:
    """Without a plan, every model should have every item in every arm, equally often."""
    arms = sorted(trials[["condition", "translator"]].drop_duplicates().to_numpy().tolist())
    cell, has_wordings = ["model", "condition", "translator"], has(trials, "wording")
    for task, rows, models in _grids(trials, [*cell, "task", "item", "trial"]):
        repeats = rows.groupby([*cell, "item"])["trial"].nunique()
        # An arm that asks each item in every wording has more trials than the others.
        by_arm = dict(iter(repeats.groupby(level="condition"))) if has_wordings else {}
        for condition, translator in arms:
            alike = by_arm.get(condition, repeats)
            usual = int(alike.quantile(0.9, interpolation="higher"))
            records = _records(design, condition, translator, task)
            each = min((len(record.temperatures) for record in records), default=0) or usual
            seen = rows["item"]
            if condition in design.looks and FIRST_LOOK in rows:
                seen = seen[~(rows[FIRST_LOOK] > design.looks[condition])]
            asked = set(seen.unique()).difference(*(record.rejected for record in records))
            if translator and not records:  # an item that no model has had no accepted rewrite
                own = (rows["condition"] == condition) & (rows["translator"] == translator)
                asked = set(rows["item"][own].unique())
            expected = each * len(asked)
            found = repeats.clip(upper=each).groupby(level=cell).sum().to_dict()
            for model in models:
                if (count := found.get((model, condition, translator), 0)) < expected:
                    yield f"{condition} on {task} with {model}", expected, count


def _grids(
    trials: pd.DataFrame, columns: list[str]
) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    """Each task with its trials and models. Where each model has one difficulty, each level."""
    models = sorted(trials["model"].unique())
    columns = columns + [name for name in (FIRST_LOOK, "difficulty") if has(trials, name)]
    for task, rows in trials[columns].groupby("task"):
        levels = rows.groupby("model")["difficulty"].nunique() if "difficulty" in rows else None
        if levels is None or len(levels) < len(models) or (levels != 1).any():
            yield str(task), rows, models
        else:
            for _, own in rows.groupby("difficulty", dropna=False):
                yield str(task), own, sorted(own["model"].unique())


def _records(design: Design, condition: str, translator: str, task: str) -> list[ArmRecord]:
    arms = design.arm(condition).records
    records = [arm for arm in arms if (arm.stage, arm.translator) == ("main", translator)]
    # A file of items can name tasks of its own, which no record does.
    return [record for record in records if record.task == task] or records


def no_accepted_rewrites(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """An arm had no item to run on some task, where a loss would go unseen."""
    cells = design.study.current.cells if design.study else []
    empty = [cell for cell in cells if cell.stage == "main" and not cell.trials]
    for arm in dict.fromkeys(cell.condition for cell in empty):
        own = [cell for cell in empty if cell.condition == arm]
        places = dict.fromkeys(
            f"{arm} on {cell.task}" + (f" by {cell.translator}" if cell.translator else "")
            for cell in own
        )
        yield Finding(
            "no_accepted_rewrites",
            f"No rewrite was accepted for {some(places)}, so no trials ran there.",
            f"The study has {counted(len(own), 'cell')} without items: {some(places, 20)}.",
            "The study's rewrite files say why each was rejected.",
            withholds=PASS,
            condition=arm,
        )


def no_level_fits(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """The pilot found no difficulty at which a model has room to change."""
    levels = design.study.current.levels_in_use if design.study else []
    if unfit := [one for one in levels if not one.fits]:
        yield Finding(
            "no_level_fits",
            f"No level of difficulty fits {some(f'{one.model} on {one.task}' for one in unfit)}, "
            "so an effect has little room to show there.",
            " ".join(one.in_words() for one in unfit),
            "Choose another task for that model, or bring items of your own.",
            withholds=NOTHING,
        )


def arms_at_different_times(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """An hour between the arms is worth a warning. A day gives a provider time to change."""
    if not has(trials, "started"):
        return
    models = trials["asked_model"].dropna().unique() if has(trials, "asked_model") else [""]
    can_drift = any(name.partition("/")[0] not in LOCAL_PROVIDERS for name in models)
    started = pd.to_datetime(trials["started"], utc=True, format="ISO8601")
    hours = (started - started.min()).dt.total_seconds() / 3600
    cells = cell_means(trials.assign(hours=hours), "hours")
    for arm in cells.columns.drop(design.baseline, errors="ignore"):
        paired = paired_cells(cells, arm, design.baseline)
        by_model = (paired[arm] - paired[design.baseline]).abs().groupby(level="model")
        widest = by_model.quantile(1 - MANY_APART)
        is_far = can_drift and bool(widest.max() > FAR_APART_HOURS)
        apart = widest if is_far else by_model.median()
        if apart.max() > APART_HOURS:
            when = "over a day apart" if is_far else "at a different time"
            yield Finding(
                "arms_at_different_times",
                f"{arm} ran {when} from {design.baseline}, so a change at the provider would look "
                "like an effect, or hide one.",
                f"Many of its items are apart from their baseline trials: {arm} by "
                f"{apart.max():,.1f} hours with {apart.idxmax()}.",
                "Run the arms side by side, as one study in a new folder.",
                withholds=withheld(loss=is_far, effect=is_far),
                condition=arm,
            )


def extended_after_report(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """The study grew or changed after its result had been seen."""
    if design.study and design.study.extended_after_report:
        yield Finding(
            "extended_after_report",
            "This study grew or changed after its first report, so its results are exploratory.",
            " ".join(design.study.changes) or "It has cells that its first report did not.",
            "Adding trials or changing the scoring until a result is significant is not a test. "
            "Confirm it in a new study whose plan is fixed in advance.",
            withholds=NOTHING,
        )


def interim(tested: Tested) -> Finding | None:
    """The study is unfinished, or the look that it has reached settles nothing."""
    if tested.design.interim:
        text = f"The study is unfinished, so this is interim and judged at p < {INTERIM_ALPHA}."
    elif tested.look and tested.look < LOOKS and not (tested.direction or tested.no_worse):
        text = f"This is interim: look {tested.look} of {LOOKS} has not settled it."
    else:
        return None
    return Finding("interim", text, withholds=PASS)


def model_with_few_items(tested: Tested) -> Finding | None:
    """A model has so few items that it weighs less than the others."""
    comparison = tested.comparison
    weights = model_weights(np.array([one.clusters for one in comparison.by_model.values()]))
    few = [
        f"{model} ({counted(comparison.items(rows), 'item')})"
        for (model, rows), weight in zip(comparison.parts("model").items(), weights, strict=True)
        if weight < weights.max()
    ]
    text = f"It says little about {some(few)}: a model with so few items weighs less."
    return Finding("few_items", text, withholds=PASS) if few else None
