"""Sources given as `ARM=PATH`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from os import fspath

from wordtrial.analysis.design import Design
from wordtrial.analysis.loading.loaded import Loaded
from wordtrial.analysis.loading.names import arm_name
from wordtrial.analysis.loading.notes import some
from wordtrial.analysis.loading.sources import Source
from wordtrial.analysis.loading.tools.result import Results
from wordtrial.errors import InputError
from wordtrial.store.folder import Location

_NAMED = re.compile(r"([^=/\\:]+)=(.+)", re.DOTALL)


def split_arm(source: Source) -> tuple[str | None, str]:
    """The arm and the path of `ARM=PATH`. A file that has `=` in its name is no such thing."""
    text = fspath(source)
    named = _NAMED.fullmatch(text) if isinstance(source, str) else None
    if named and not Location.of(text).exists():
        return arm_name(named[1]), named[2]
    return None, text


def check_distinct(named: Iterable[tuple[str | None, str]]) -> None:
    """A source compared with itself would show no effect, whatever the arm does."""
    arms: dict[str, str] = {}
    for arm, source in named:
        if arm and (other := arms.setdefault(Location.of(source).url, arm)) != arm:
            raise InputError(f"{source} is given as both {other} and {arm}. Check the paths.")


def _check_one_arm(arm: str, found: Iterable[object]) -> None:
    if len(arms := sorted(set(map(str, found)))) > 1:
        raise InputError(
            f"The source named {arm} holds several arms ({some(arms)}). Leave out `{arm}=`."
        )


def named_results(results: Results, arm: str | None, source: str) -> Results:
    if arm is None:
        if any(row.condition is None for row in results.rows):
            raise InputError(f"Say which arm {source} is, as in v1={source}.")
        return results
    _check_one_arm(arm, (row.condition for row in results.rows))
    return results._replace(rows=[replace(row, condition=arm) for row in results.rows])


def named_trials(loaded: Loaded, arm: str) -> Loaded:
    """Our own logs or a table as one arm, without the plan of the study that they were part of."""
    trials = loaded.trials
    _check_one_arm(arm, trials["condition"].unique())
    own = next(iter(loaded.design.arms.values()), None)
    arms = {arm: own.model_copy(update={"name": arm})} if own else {}
    return replace(
        loaded,
        trials=trials.assign(condition=arm).drop(columns="study_baseline", errors="ignore"),
        design=Design(arms=arms, unfinished=loaded.design.unfinished),
    )
