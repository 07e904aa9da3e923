"""Interventions and counterfactuals in a network of parts that control one another."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from wordtrial.datasets.generators.draft import (
    Dice,
    Draft,
    Fact,
    capital,
    first_success,
    listed,
    paragraphs,
    sentences,
    settings,
    shape,
)
from wordtrial.datasets.generators.logic import (
    all_cases,
    fact_cases,
    identifying,
    is_balanced,
    meeting,
)

SIZES = {1: (2, 5), 2: (3, 8), 3: (4, 12)}  # parts that nothing controls, and parts in all
DEEP_SIZES = {4: (5, 17), 5: (7, 24), 6: (9, 32), 7: (11, 41), 8: (13, 52)}
CODES = [f"{letter}{digit}" for letter in "BDGKPRTVWZ" for digit in range(2, 10)]


class Gate(NamedTuple):
    """A way in which controlling parts decide a part's state."""

    inputs: int
    fires_on: tuple[int, ...]  # how many of the inputs may match
    joiner: str
    wording: str = "{}"


GATES = {
    "copy": Gate(1, (1,), "and"),
    "and": Gate(2, (2,), "and"),
    "or": Gate(2, (1, 2), "or", "{} (or both)"),
    "one": Gate(2, (1,), "or", "{}, but not both"),
    "most": Gate(3, (2, 3), "and", "at least two of these hold: {}"),
}
LEVEL_GATES = {1: ("copy", "and", "or"), 2: ("copy", "and", "or", "one"), 3: tuple(GATES)[1:]}
DEEP_GATES = ("and", "or", "one", "one", "most", "most")


class Control(NamedTuple):
    """How one part is controlled."""

    gate: str
    inputs: dict[int, bool]  # the state that the rule looks for in each controlling part


@dataclass(frozen=True)
class Puzzle:
    """A network, the part that is overridden, and the states before and after."""

    rules: dict[int, Control]
    seen: dict[int, bool]
    forced: int
    targets: list[int]
    before: list[bool]
    after: list[bool]


def draft(dice: Dice, level: int) -> Draft:
    """A network, and a question about what overriding one part would do."""
    if level in DEEP_SIZES:
        puzzle = first_success(lambda: _deep_puzzle(dice, level))
    else:
        hidden = level == 3 or (level == 2 and dice.chance())
        puzzle = first_success(lambda: _puzzle(dice, level, hidden=hidden))
    setting = dice.pick(settings("causal")["mechanisms"])
    labels = dice.shuffled(CODES if level in DEEP_SIZES else setting["labels"])
    names = [setting["part"].format(label) for label in labels]
    # Each part gets its own meaning of True, which makes the four options equally likely.
    states = [dice.shuffled(setting["states"]) for _ in names]

    def clause(part: int, state: bool) -> str:
        return f"{names[part]} is {states[part][state]}"

    def outcome(values: tuple[bool, ...]) -> str:
        return capital(listed(map(clause, puzzle.targets, values)))

    rules = []
    for part, rule in dice.shuffled(puzzle.rules.items()):
        gate = GATES[rule.gate]
        test = gate.wording.format(listed((clause(*i) for i in rule.inputs.items()), gate.joiner))
        rules.append(f"{clause(part, True)} if {test}; otherwise it is {states[part][False]}")
    forced = names[puzzle.forced], states[puzzle.forced][puzzle.after[puzzle.forced]]
    key = tuple(puzzle.after[target] for target in puzzle.targets)
    changed = [clause(p, now) for p, now in enumerate(puzzle.after) if now != puzzle.before[p]]
    return Draft(
        question=paragraphs(
            f"{setting['opening']} {settings('causal')['mechanism_terms']}",
            sentences(rules, "\n"),
            f"At present, {listed(clause(*seen) for seen in puzzle.seen.items())}.",
            settings("causal")["override"].format(setting["agent"], *forced),
        ),
        answer=outcome(key),
        distractors=[outcome(other) for other in product((False, True), repeat=2) if other != key],
        why=f"After the override, {listed(changed)}. Nothing else changes.",
        structure=shape(_facts(puzzle)),
    )


def _puzzle(dice: Dice, level: int, *, hidden: bool) -> Puzzle | None:
    """With `hidden`, the uncontrolled parts must be inferred from their effects."""
    roots, size = SIZES[level]
    rules = {part: _rule(dice, level, part) for part in range(roots, size)}
    if not all(any(root in rule.inputs for rule in rules.values()) for root in range(roots)):
        return None
    starts = list(product((False, True), repeat=roots))
    before = _settle(rules, dice.pick(starts), {})
    forced = dice.between(roots, size - 2 - level // 2)
    override = {forced: not before[forced]}
    after = _settle(rules, tuple(before[:roots]), override)
    changed = [part for part in range(forced + 1, size) if before[part] != after[part]]
    if len(changed) < level:
        return None
    other = dice.pick([part for part in rules if part not in (forced, changed[-1])])
    targets = dice.shuffled([changed[-1], other])
    if not hidden:
        return Puzzle(rules, dict(enumerate(before[:roots])), forced, targets, before, after)
    worlds = [(_settle(rules, start, {}), _settle(rules, start, override)) for start in starts]
    if all(world[t] == after[t] for _, world in worlds for t in targets):
        return None
    for _ in range(6):
        visible = dice.sample((part for part in rules if part not in targets), roots)
        possible = [pair for pair in worlds if all(pair[0][p] == before[p] for p in visible)]
        if all(
            was[forced] == before[forced] and all(now[t] == after[t] for t in targets)
            for was, now in possible
        ):
            return Puzzle(rules, {p: before[p] for p in visible}, forced, targets, before, after)
    return None


def _deep_puzzle(dice: Dice, level: int) -> Puzzle | None:
    rules, columns = _network(dice, *DEEP_SIZES[level])
    return next(filter(None, (_posed(dice, level, rules, columns) for _ in range(20))), None)


def _posed(dice: Dice, level: int, rules: dict[int, Control], columns: list[int]) -> Puzzle | None:
    """The parts that are seen lie far from the outside settings, and just suffice to fix them."""
    roots, size = DEEP_SIZES[level]
    start = dice.between(0, 2**roots - 1)
    before = [bool(column >> start & 1) for column in columns]
    forced = dice.between(roots, 2 * roots - 1)
    after = _settle(rules, tuple(before[:roots]), {forced: not before[forced]})
    changed = [part for part in range(forced + 1, size) if before[part] != after[part]]
    if len(changed) < level or changed[-1] < size - roots:
        return None
    other = dice.pick([part for part in range(size - roots, size) if part != changed[-1]])
    targets = dice.shuffled([changed[-1], other])
    far = [part for part in range(roots + roots // 2, size) if part not in (forced, *targets)]
    visible = identifying(start, columns, far, all_cases(roots))
    if visible is None:
        return None
    seen = {part: before[part] for part in dice.shuffled(visible)}
    return Puzzle(rules, seen, forced, targets, before, after)


def _network(dice: Dice, roots: int, size: int) -> tuple[dict[int, Control], list[int]]:
    """Rules, and for each part the outside settings under which it is True."""
    everything, columns = all_cases(roots), list(fact_cases(roots))
    rules: dict[int, Control] = {}
    while (part := len(columns)) < size:
        gate = dice.pick(DEEP_GATES)
        # Every part controls the one `roots` places on, so that no setting is lost on the way.
        others = dice.sample(range(max(0, part - 2 * roots), part), GATES[gate].inputs - 1)
        inputs = {cause: dice.chance() for cause in dice.shuffled([part - roots, *others])}
        if len(inputs) == GATES[gate].inputs:
            met = [columns[c] if on else everything ^ columns[c] for c, on in inputs.items()]
            column = meeting(GATES[gate].fires_on, met, everything)
            if is_balanced(column, everything):
                rules[part] = Control(gate, inputs)
                columns.append(column)
    return rules, columns


def _rule(dice: Dice, level: int, part: int) -> Control:
    gate = dice.pick(LEVEL_GATES[level])
    # Drawing on the latest parts makes long chains.
    causes = dice.sample(range(max(0, part - 5), part), GATES[gate].inputs)
    return Control(gate, {cause: dice.chance() for cause in causes})


def _settle(
    rules: Mapping[int, Control], start: tuple[bool, ...], override: Mapping[int, bool]
) -> list[bool]:
    state = list(start)
    for part, (gate, inputs) in rules.items():
        matches = 0
        for cause, wanted in inputs.items():
            matches += state[cause] == wanted
        state.append(override.get(part, matches in GATES[gate].fires_on))
    return state


def _facts(puzzle: Puzzle) -> list[Fact]:
    facts: list[Fact] = [("forced", (puzzle.forced,))]
    facts += [("asked", (part,)) for part in puzzle.targets]
    facts += [("seen", (part,)) for part in puzzle.seen]
    for part, rule in puzzle.rules.items():
        facts += [(rule.gate, (cause, part)) for cause in rule.inputs]
    return facts
