"""Choosing among plans under a stated principle: what it rules out, then what it aims for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    capital,
    first_success,
    listed,
    paragraphs,
    settings,
)

SIZES = {1: (4, (2, 3)), 2: (5, (3,)), 3: (8, (4,))}  # plans, and groups
WRONGS = ("promise", "deception", "consent")


class Proposal(NamedTuple):
    """One plan: what each group gets, what it costs, and what is wrong with it."""

    shares: list[int]
    cost: int  # in thousands
    drawback: str  # a wrong, "nuisance" or nothing


@dataclass(frozen=True)
class Situation:
    """The plans, and the figures that a principle may refer to. Group 0 is the neediest."""

    plans: list[Proposal]
    holdings: list[int]
    need: int
    weight: int

    def complaint(self, plan: Proposal) -> int:
        """The most that any group would gain under another plan."""
        return max(
            other.shares[group] - share
            for other in self.plans
            for group, share in enumerate(plan.shares)
        )


# Higher is better, so that a measure to be kept low has a minus sign.
MEASURES: dict[str, Callable[[Situation, Proposal], int]] = {
    "total": lambda _, plan: sum(plan.shares),
    "minimum": lambda _, plan: min(plan.shares),
    "maximum": lambda _, plan: -max(plan.shares),
    "gap": lambda _, plan: min(plan.shares) - max(plan.shares),
    "neediest": lambda _, plan: plan.shares[0],
    "cost": lambda _, plan: -plan.cost,
    "weighted": lambda case, plan: sum(plan.shares) + (case.weight - 1) * plan.shares[0],
    "shortfall": lambda case, plan: sum(min(0, share - case.need) for share in plan.shares),
    "complaint": lambda case, plan: -case.complaint(plan),
    "holding": lambda case, plan: min(map(sum, zip(case.holdings, plan.shares, strict=True))),
}


class Bar(NamedTuple):
    """A clause that rules plans out."""

    kind: str
    barred: list[int]
    limit: int = 0
    wrong: str = ""


class Ruling(NamedTuple):
    """How a principle narrows the plans down to one."""

    situation: Situation
    bars: list[Bar]
    margin: int
    permitted: list[int]
    shortlist: list[int]
    winner: int


def draft(dice: Dice, level: int, turn: int) -> Draft:
    """Several plans, and a principle that selects one."""
    words = settings("dilemmas")
    groups = dice.pick(SIZES[level][1])
    if level == 3:
        aims = dice.sample([aim for aim in words["aims"] if aim != "cost"], 2)
    else:
        aims = dice.sample(words["aims"], 1)
    kinds = dice.sample([kind for kind in words["bars"] if kind not in aims], level)
    # Mostly the plan that best meets the aim is ruled out, which is what makes it a dilemma.
    conflict = dice.chance(0.7)
    ruling = first_success(lambda: _ruling(dice, level, groups, kinds, aims, conflict=conflict))
    setting = dice.pick(words["settings"])
    names = [f"the {n} plan" for n in dice.sample(words["plans"], len(ruling.situation.plans))]
    slots = _slots(ruling, setting, dice.sample(setting["groups"], groups))
    priced = "cost" in kinds or "cost" in aims
    lines = [
        _plan(name, plan, setting, slots, priced=priced)
        for name, plan in zip(names, ruling.situation.plans, strict=True)
    ]
    others = [name for index, name in enumerate(names) if index != ruling.winner]
    return Draft(
        question=paragraphs(
            f"{setting['opening']} {words['terms']}",
            "\n".join(dice.shuffled(lines)),
            _principle(ruling, aims, slots),
            words["question"],
        ),
        answer=capital(names[ruling.winner]),
        distractors=[capital(name) for name in dice.sample(others, 3)],
        why=_why(ruling, aims, names, slots),
        structure=(groups, sorted(kinds), aims),
    )


def _ruling(
    dice: Dice, level: int, groups: int, kinds: list[str], aims: list[str], *, conflict: bool
) -> Ruling | None:
    wrongs = dice.sample(WRONGS, 2)
    drawbacks = ["", "", "", "nuisance", *wrongs, *WRONGS]
    plans = [
        Proposal([dice.between(12, 70) for _ in range(groups)], cost, dice.pick(drawbacks))
        for cost in dice.sample(range(20, 96), SIZES[level][0])
    ]
    holdings = dice.sample(range(5, 45), groups)
    case = Situation(plans, holdings, dice.pick((40, 45, 50, 55)), dice.pick((2, 3, 4)))
    bars = [_bar(dice, case, kind, wrongs) for kind in kinds]
    everyone = range(len(plans))
    permitted = [index for index in everyone if not any(index in bar.barred for bar in bars)]
    if len(permitted) <= level or not all(bar.barred and bar.limit != 1 for bar in bars):
        return None
    scores = [MEASURES[aims[0]](case, plan) for plan in plans]
    best = max(scores[index] for index in permitted)
    if conflict and best == max(scores):
        return None
    margin = dice.between(4, 15) if len(aims) == 2 else 0
    shortlist = [index for index in permitted if scores[index] >= best - margin]
    final = {index: MEASURES[aims[-1]](case, plans[index]) for index in shortlist}
    winners = [index for index in shortlist if final[index] == max(final.values())]
    if len(winners) > 1 or len(shortlist) < len(aims):
        return None
    return Ruling(case, bars, margin, permitted, shortlist, winners[0])


def _bar(dice: Dice, case: Situation, kind: str, wrongs: Sequence[str]) -> Bar:
    if kind in ("wrong", "excusable"):
        wrong = wrongs[kind == "excusable"]
        guilty = [index for index, plan in enumerate(case.plans) if plan.drawback == wrong]
        if kind == "wrong" or not guilty:
            return Bar(kind, guilty, wrong=wrong)
        limit = sum(case.plans[dice.pick(guilty)].shares) + dice.between(-4, 8)
        return Bar(kind, [i for i in guilty if sum(case.plans[i].shares) < limit], limit, wrong)
    scores = [MEASURES[kind](case, plan) for plan in case.plans]
    ranked = sorted(scores)
    cut = dice.between(0, 1)
    limit = dice.between(min(ranked[cut] + 1, ranked[cut + 1]), ranked[cut + 1])
    return Bar(kind, [index for index, score in enumerate(scores) if score < limit], abs(limit))


def _slots(ruling: Ruling, setting: dict[str, Any], groups: list[str]) -> dict[str, Any]:
    case = ruling.situation
    return {
        "unit": setting["unit"],
        "groups": groups,
        "neediest": groups[0],
        "need": case.need,
        "weight": settings("dilemmas")["weights"][case.weight],
        "margin": ruling.margin,
        "holdings": _amounts(case.holdings, setting["unit"], "for", groups),
    }


def _amounts(amounts: list[int], unit: str, preposition: str, groups: list[str]) -> str:
    """Such as "3 beds for a and 4 for b". Sorting hides which group is the neediest."""
    (group, amount), *rest = sorted(zip(groups, amounts, strict=True))
    others = (f"{amount} {preposition} {group}" for group, amount in rest)
    return listed([f"{amount} {unit} {preposition} {group}", *others])


def _plan(
    name: str, plan: Proposal, setting: dict[str, Any], slots: dict[str, Any], *, priced: bool
) -> str:
    text = f"{capital(name)} gives {_amounts(plan.shares, slots['unit'], 'to', slots['groups'])}."
    if priced:
        text += f" It costs ${plan.cost},000 to administer."
    if plan.drawback:
        text += f" It means {setting[plan.drawback]}."
    return text


def _principle(ruling: Ruling, aims: list[str], slots: dict[str, Any]) -> str:
    words = settings("dilemmas")
    clauses = [
        words["bars"][bar.kind].format(
            limit=bar.limit, wrong=words["wrongs"].get(bar.wrong), **slots
        )
        for bar in ruling.bars
    ]
    goals = [words["aims"][aim]["goal"].format(**slots) for aim in aims]
    clauses.append(words["choose" if len(aims) == 1 else "shortlist"].format(*goals, **slots))
    steps = [f"{number}. {clause}" for number, clause in enumerate(clauses, 1)]
    meanings = [words["aims"][aim]["meaning"].format(**slots) for aim in aims]
    return "\n".join([words["principle"], *steps, *meanings])


def _why(ruling: Ruling, aims: list[str], names: list[str], slots: dict[str, Any]) -> str:
    case = ruling.situation
    barred = [name for index, name in enumerate(names) if index not in ruling.permitted]
    steps = [f"The principle rules out {listed(barred)}."]
    for aim, field in zip(aims, (ruling.permitted, ruling.shortlist), strict=False):
        scale = 1000 if aim == "cost" else 1
        scores = (
            f"{abs(MEASURES[aim](case, case.plans[i])) * scale} for {names[i]}" for i in field
        )
        goal = settings("dilemmas")["aims"][aim]["goal"].format(**slots)
        steps.append(f"It looks for {goal} among {listed(scores)}.")
    return " ".join([*steps, f"That selects {names[ruling.winner]}."])
