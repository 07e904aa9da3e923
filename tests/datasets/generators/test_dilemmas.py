"""Keys are checked by parsing the plans and the principle, and following it clause by clause."""

import re

from tests.datasets.generators.reading import key_text, numbers, only, parts

SIGNS = {
    "breaking a promise": r"promised|pledge|word to",
    "deceiving anyone": r"false|untrue|falsified|lying|fake|misleading|invented",
    "using anyone's property": r"refused|against|said no|without",
}


def amounts(text, preposition):
    found = (re.fullmatch(rf"(\d+) .*?{preposition} (.+)", part) for part in parts(text))
    return {match[2]: int(match[1]) for match in found}


def cost(description):
    return numbers(re.search(r"costs (\S+)", description)[1])[0]


def is_ruled_out(clause, shares, description):
    values, limit = shares.values(), next(iter(numbers(clause)), None)
    for wrong, signs in SIGNS.items():
        if wrong in clause:
            excused = "unless it gives at least" in clause and sum(values) >= limit
            return bool(re.search(signs, description)) and not excused
    if "costs more than" in clause:
        return cost(description) > limit
    for words, broken in {
        "gives fewer than": sum(values) < limit,
        "any group fewer than": min(values) < limit,
        "any one group more than": max(values) > limit,
        "differ by more than": max(values) - min(values) > limit,
    }.items():
        if words in clause:
            return broken
    return shares[re.search(r"gives (.+) fewer than", clause)[1]] < limit


def measure(name, text, shares, description, plans):
    values = shares.values()
    if name == "cost":
        return cost(description)
    if name == "priority share":
        return shares[re.search(r"priority share is what it gives to (.+?),", text)[1]]
    if name == "weighted total":
        group, times = re.search(r"counts what it gives to (.+?), .+?, (\w+)", text).groups()
        weight = {"twice": 2, "three": 3, "four": 4}[times]
        return sum(share * (weight if who == group else 1) for who, share in shares.items())
    if name == "shortfall":
        need = int(re.search(r"needs a plan to give it (\d+)", text)[1])
        return sum(need - share for share in values if share < need)
    if name == "top complaint":
        return max(other[group] - shares[group] for other, _ in plans.values() for group in shares)
    if name == "floor":
        held = amounts(re.search(r"there are already (.+?)\.", text)[1], "for")
        return min(held[group] + shares[group] for group in shares)
    gap = max(values) - min(values)
    return {"total": sum(values), "minimum share": min(values), "gap": gap}[name]


def solve(text):
    plans = {
        name: (amounts(gifts, "to"), description)
        for name, gifts, description in re.findall(r"^(The \w+ plan) gives (.+?)\.(.*)", text, re.M)
    }
    left = list(plans)
    for clause in re.findall(r"Rule out any plan (.+)", text):
        assert any(is_ruled_out(clause, *plan) for plan in plans.values()), "an idle clause"
        left = [name for name in left if not is_ruled_out(clause, *plans[name])]
    goals = r"with the (largest|highest|smallest|lowest) ([a-z ]+)(?:, along .*? than (\d+))?"
    for direction, goal, margin in re.findall(goals, text):
        scores = {name: measure(goal, text, *plans[name], plans) for name in left}
        best = (max if direction in ("largest", "highest") else min)(scores.values())
        left = [name for name in left if abs(scores[name] - best) <= int(margin or 0)]
    return only(left)


def test_the_principle_selects_exactly_the_key(thousand, level):
    for item in thousand("ethical_dilemmas", level)[:300]:
        assert solve(item.question) == key_text(item), item.question
