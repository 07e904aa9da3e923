"""Signs that a provider did something other than what was asked, or treated the arms unalike."""

from collections.abc import Iterator

import pandas as pd

from wordtrial.analysis.arms import subjects
from wordtrial.analysis.design import Design, has
from wordtrial.analysis.effects.compliance import hits_in, sampled_replies
from wordtrial.analysis.effects.interval import Floats
from wordtrial.analysis.effects.paired import Cells
from wordtrial.analysis.effects.verdicts import Tested
from wordtrial.analysis.findings.readings import CLEAR
from wordtrial.findings import NOTHING, PASS, PASS_AND_NO_EFFECT, Finding
from wordtrial.phrasing import some

NOTABLE_SHARE = 0.05
SMALLEST_WINDOW = 500  # tokens; a smaller count is no window's
IMPLAUSIBLE_CHARS_PER_TOKEN = 8  # English has a little over 4
PLAUSIBLE_CHARS_PER_TOKEN = 3.5
WINDOW_STEP = 1024
ALMOST_ALL = 0.9  # of the replies: such a gap between the arms needs no test
_SOURCES = {  # by column, the finding's code and what the column names
    "served_model": ("served_models_differ", "models"),
    "endpoint": ("endpoints_differ", "endpoints"),
    "host": ("hosts_differ", "hosts"),
}
PILED_UP_SPREAD = 1.25  # prompts that differ this much in length do not have equal counts


def enforcement_failed(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """The checker finds words that decoding should have made impossible."""
    for name, arm in design.arms.items():
        enforced = arm.records[0].enforced if arm.records else []
        if not enforced:
            continue
        replies = trials[trials["condition"] == name]
        # The stored count also holds the hits of any ban that the arm only announces.
        is_all = len(enforced) == len(arm.bans)
        hits = replies.get("violations") if is_all else hits_in(sampled_replies(replies), enforced)
        if hits is None or not (broken := hits[hits > 0]).size:
            continue
        is_notable = broken.size >= NOTABLE_SHARE * hits.count()
        yield Finding(
            "enforcement_failed",
            f"{broken.size:,} of {hits.count():,} replies under {name} break its enforced ban, so "
            "the words were not fully prevented.",
            f"From {some(replies.loc[broken.index, 'model'].unique())}.",
            "A server blocks only the spellings that it is sent, and a proxy may drop the list. "
            "An hf/ model is checked word by word.",
            withholds=PASS_AND_NO_EFFECT if is_notable else NOTHING,
            condition=name,
        )


def other_model_answered(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """The provider named another model in its replies than the one asked for."""
    if not (has(trials, "asked_model") and has(trials, "served_model")):
        return
    from wordtrial.providers.reply import is_same_model  # the providers' package loads Inspect

    counts = trials.groupby(["asked_model", "served_model"]).size().reset_index()
    found = {
        f"{served} answered for {asked}": count
        for asked, served, count in counts.itertuples(index=False)
        if not is_same_model(asked, served)
    }
    if found:
        yield Finding(
            "other_model_answered",
            f"The model that answered is not the one asked for: {some(found)}.",
            "; ".join(f"{pair} in {count:,} trials" for pair, count in found.items()) + ".",
            "Report the results under the name of the model that answered, and give its price. "
            "A provider may send a retired name to its successor.",
            withholds=PASS,
        )


def served_model_changed(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Several models answered under one name."""
    if not has(trials, "served_model"):
        return
    counts = trials.assign(model=subjects(trials)).groupby(["model", "served_model"]).size()
    found = {
        str(model): ", ".join(f"{name} in {n:,} trials" for name, n in served.droplevel(0).items())
        for model, served in counts.groupby(level="model")
        if len(served) > 1
    }
    if found:
        yield Finding(
            "served_model_changed",
            f"The model behind {some(found)} changed during the study, so its trials "
            "mix different models.",
            "; ".join(f"{model}: {names}" for model, names in found.items()) + ".",
            "Ask for a dated snapshot. An effect holds only if both arms have the same mix.",
            withholds=NOTHING,
        )


def setting_not_sent(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """A shared temperature has a warning of its own, and many providers take no seed."""
    found = [
        f"{setting} in {condition} with {model}"
        for model, condition, setting in _settings(trials, "settings_omitted")
        if setting not in ("temperature", "seed") or setting in _own_settings(design, condition)
    ]
    if found:
        yield Finding(
            "setting_not_sent",
            f"A setting never reached the model: {some(found)}. Those trials ran without it, so "
            "they say nothing of its effect.",
            f"The request lacked: {'; '.join(found)}.",
            "Use a model or an API that takes the setting, or leave it out.",
            withholds=NOTHING,
        )


def setting_unconfirmed(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """A provider may have dropped a setting of an arm's own, which was then never tested."""
    found: dict[str, list[str]] = {}
    for model, condition, setting in _settings(trials, "settings_unconfirmed"):
        if setting in _own_settings(design, condition):
            found.setdefault(condition, []).append(f"{setting} in {condition} with {model}")
    for condition, places in found.items():
        yield Finding(
            "setting_unconfirmed",
            f"The provider may have ignored a setting under test: {some(places)}.",
            f"Nothing shows that the model took: {'; '.join(places)}.",
            "OpenRouter drops a setting that the model lacks, unless the model's `args` hold "
            "`provider: {require_parameters: true}`.",
            condition=condition,
        )


def _settings(trials: pd.DataFrame, column: str) -> list[tuple[str, str, str]]:
    if not has(trials, column):
        return []
    rows = trials[["model", "condition", column]].dropna().drop_duplicates().to_numpy()
    return sorted({(model, arm, name) for model, arm, names in rows for name in names.split(",")})


def _own_settings(design: Design, condition: str) -> set[str]:
    return {name for record in design.arm(condition).records for name in record.settings}


def prompt_truncated(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Too few input tokens for the text, or prompts of different lengths at one highest count."""
    if not (has(trials, "prompt_chars") and has(trials, "input_tokens")):
        return
    tokens, chars = trials["input_tokens"], trials["prompt_chars"]
    highest = tokens.groupby(subjects(trials)).transform("max")
    at_top = chars.where((tokens == highest) & (chars > PLAUSIBLE_CHARS_PER_TOKEN * tokens))
    top = at_top.groupby(subjects(trials))
    far_apart = top.transform("max") > PILED_UP_SPREAD * top.transform("min")
    is_round = (tokens + 1) % WINDOW_STEP <= 1  # some servers keep one token free
    piled_up = at_top.notna() & (top.transform("nunique") > 1) & (far_apart | is_round)
    too_few = chars > IMPLAUSIBLE_CHARS_PER_TOKEN * tokens
    cut = (tokens >= SMALLEST_WINDOW) & (too_few | piled_up)
    if found := _by_model(trials, cut):
        yield Finding(
            "prompt_truncated",
            f"The server seems to have dropped part of the prompt for {some(found)}, so the model "
            "may not have seen the condition or the question.",
            f"It counted at most {tokens[cut].max():,.0f} input tokens for prompts of up to "
            f"{chars[cut].max():,.0f} characters: {'; '.join(found.values())}.",
            "Give the server a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH), and run the "
            "study in a new folder.",
        )


def cut_off_before_text(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Many replies of a model were cut off before they had any text."""
    if not (has(trials, "cut_off") and has(trials, "words")):
        return
    silent = (trials["cut_off"] == 1) & (trials["words"] == 0)
    if found := _by_model(trials, silent, NOTABLE_SHARE):
        yield Finding(
            "cut_off_before_text",
            f"Replies of {some(found)} were cut off before any text, as when thinking uses up "
            "max_tokens. They count as wrong, so accuracy is too low and effects are blurred.",
            f"Cut off with no text: {'; '.join(found.values())}.",
            "Raise `max_tokens`, or lower the model's reasoning effort.",
            withholds=NOTHING,
        )


def replies_refused(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """Many replies of a model were refused or filtered."""
    if not has(trials, "state"):
        return
    if found := _by_model(trials, trials["state"] == "refused", NOTABLE_SHARE):
        yield Finding(
            "replies_refused",
            f"Replies of {some(found)} were refused or filtered. They count as wrong unless they "
            "had already declared an answer.",
            f"Refused or filtered: {'; '.join(found.values())}.",
            "The trial table's `stop_reason` says why.",
            withholds=NOTHING,
        )


def usage_estimated(trials: pd.DataFrame, design: Design) -> Iterator[Finding]:
    """A server reported no usage, so its tokens were estimated."""
    if not has(trials, "usage_estimated"):
        return
    if found := _by_model(trials, trials["usage_estimated"] == 1):
        yield Finding(
            "usage_estimated",
            f"The server reported no usage for {some(found)}, so tokens and costs are estimated "
            "from the text.",
            f"Estimated at four bytes a token: {'; '.join(found.values())}.",
            "Accuracy is not affected. Hidden thinking is not counted, so check the bill.",
            withholds=NOTHING,
        )


def _by_model(trials: pd.DataFrame, marked: pd.Series, least_share: float = 0) -> dict[str, str]:
    return {
        str(model): f"{model} in {rows.sum():,} of {len(rows):,} trials"
        for model, rows in marked.groupby(subjects(trials))
        if rows.any() and rows.mean() >= least_share
    }


def _omitted(cells: Cells) -> dict[str, set[tuple[str, str]]]:
    """By arm, each model with each setting that its requests lacked."""
    found: dict[str, set[tuple[str, str]]] = {}
    if has(cells.trials, "settings_omitted"):
        rows = cells.trials[["condition", "model", "settings_omitted"]].dropna().drop_duplicates()
        for arm, model, names in rows.to_numpy():
            found.setdefault(arm, set()).update(
                (str(model), one) for one in names.split(",") if one
            )
    return found


def _unrecorded(cells: Cells) -> set[str]:
    """The arms whose trials are too old to say what was left out, beside arms that do say."""
    trials = cells.trials
    if not has(trials, "state"):
        return set()
    return set(trials["condition"]) - set(trials["condition"][trials["state"].notna()])


def setting_not_tested(tested: Tested) -> Finding | None:
    """A setting in which the two arms differ was left out of the requests."""
    comparison = tested.comparison
    arms = (comparison.condition, comparison.reference)
    ours, theirs = (comparison.cells.shared(_omitted).get(arm, set()) for arm in arms)
    asked, usual = (
        {
            name: value
            for one in tested.design.arm(arm).records
            for name, value in one.settings.items()
        }
        for arm in arms
    )
    is_known = comparison.cells.shared(_unrecorded).isdisjoint(arms)
    in_one_arm = ours ^ theirs if is_known else set()
    under_test = [
        f"{name} for {model}"
        for model, name in sorted(ours | theirs)
        if model in comparison.by_model
        and ((model, name) in in_one_arm or asked.get(name) != usual.get(name))
    ]
    text = f"A setting in which the arms differ never reached the model: {some(under_test)}."
    return Finding("setting_not_tested", text) if under_test else None


def _shares_by_source(cells: Cells) -> dict[tuple[str, str], Floats]:
    """Each served model's, endpoint's or host's share of each cell, where a model had several."""
    trials, found = cells.trials, {}
    for column in (name for name in _SOURCES if has(trials, name)):
        source = trials[column]
        mixed = source.groupby(subjects(trials), observed=True).transform("nunique") > 1
        for name in source[mixed].dropna().unique():
            is_from = pd.Series(source == name, dtype="float64").where(source.notna())
            found[column, name] = cells.means(is_from)
    return found


def sources_differ(tested: Tested) -> Finding | None:
    """One arm was answered more often than the other by some model, endpoint or host."""
    comparison = tested.comparison
    for (column, name), shares in comparison.cells.shared(_shares_by_source).items():
        ours, theirs = comparison.columns(shares)
        gap = comparison.estimate(ours - theirs)
        if gap.p * tested.family < CLEAR or abs(gap.value) > ALMOST_ALL:
            mine, usual = (comparison.mean(arm).value for arm in (ours, theirs))
            code, sources = _SOURCES[column]
            text = (
                f"Different {sources} answered the two arms: {name} gave {mine:.0%} of the replies "
                f"under {comparison.condition}, and {usual:.0%} under {comparison.reference}."
            )
            return Finding(code, text)
    return None
