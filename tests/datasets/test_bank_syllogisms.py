"""Each syllogism's key follows from its formal form, and that form from its wording."""

import re
from itertools import product

import pytest

from wordtrial.datasets.bank import core_items

OPENINGS = {
    "all": r"(All|Every|Everything) ",
    "no": r"(No|Nothing) ",
    "some": r"Some ",
    "not all": r"Not all ",
    "only": r"Only ",
}
each_syllogism = pytest.mark.parametrize("item", core_items("syllogisms"), ids=lambda item: item.id)


def statement(form, subject, predicate):
    return {"form": form, "subject": subject, "predicate": predicate}


def terms_of(claim):
    words = f"{claim['subject']} {claim['predicate']}".split()
    return [word for word in words if word not in ("not", "and", "or")]


def fits(individual, description):
    if " or " in description:
        return any(fits(individual, part) for part in description.split(" or "))
    if " and " in description:
        return all(fits(individual, part) for part in description.split(" and "))
    if description.startswith("not "):
        return not individual[description.removeprefix("not ")]
    return individual[description]


def settles(individual, claim):
    """Whether this individual proves a particular claim, or refutes a universal one."""
    pair = fits(individual, claim["subject"]), fits(individual, claim["predicate"])
    if claim["form"] == "only":
        return pair == (False, True)
    return pair == (True, claim["form"] in ("some", "no"))


def has_model(true, false=()):
    """Enumerate the kinds of individual: the world with every permitted kind is the one to try."""
    terms = sorted({term for claim in [*true, *false] for term in terms_of(claim)})
    required, forbidden = [], []
    for claims, truth in ((true, True), (false, False)):
        for claim in claims:
            is_particular = claim["form"] in ("some", "not all")
            (required if is_particular == truth else forbidden).append(claim)
    rows = product((True, False), repeat=len(terms))
    kinds = [dict(zip(terms, row, strict=True)) for row in rows]
    world = [kind for kind in kinds if not any(settles(kind, claim) for claim in forbidden)]
    return all(any(settles(kind, claim) for kind in world) for claim in required)


def verdict(premises, conclusion):
    return "INVALID" if has_model(premises, false=[conclusion]) else "VALID"


def with_existential_import(premises):
    classes = {claim[side] for claim in premises for side in ("subject", "predicate")}
    classes |= {term for claim in premises for term in terms_of(claim)}
    return [*premises, *(statement("some", name, name) for name in classes)]


def test_the_checker_finds_the_15_and_the_24_valid_classical_forms():
    modern = traditional = 0
    moods = product(("all", "no", "some", "not all"), repeat=3)
    for (major, minor, last), first, second in product(moods, ("MP", "PM"), ("SM", "MS")):
        premises = [statement(major, *first), statement(minor, *second)]
        conclusion = statement(last, "S", "P")
        modern += verdict(premises, conclusion) == "VALID"
        traditional += verdict(with_existential_import(premises), conclusion) == "VALID"
    assert (modern, traditional) == (15, 24)


@each_syllogism
def test_the_key_holds_with_and_without_existential_import(item):
    premises, conclusion = item.facts["premises"], item.facts["conclusion"]
    inhabited = with_existential_import(premises)
    assert has_model(inhabited), "contradictory premises would prove anything"
    assert verdict(premises, conclusion) == item.answer
    assert verdict(inhabited, conclusion) == item.answer


@each_syllogism
def test_the_formal_form_matches_the_wording(item):
    sentences = re.findall(r"^(?:\d\.|Conclusion:) (.+)$", item.question, re.MULTILINE)
    claims = [*item.facts["premises"], item.facts["conclusion"]]
    vocabulary = {term for claim in claims for term in terms_of(claim)}
    landmarks = re.compile(rf"\b(not\b|or\b|{'|'.join(sorted(vocabulary))})")
    for sentence, claim in zip(sentences, claims, strict=True):
        opening = re.match(OPENINGS[claim["form"]], sentence)
        assert opening, sentence
        formal = f"{claim['subject']} {claim['predicate']}".replace(" and ", " ").split()
        assert landmarks.findall(sentence, opening.end()) == formal


@pytest.mark.parametrize("form", OPENINGS)
def test_the_form_of_the_conclusion_does_not_give_the_key_away(form):
    items = core_items("syllogisms")
    keys = [item.answer for item in items if item.facts["conclusion"]["form"] == form]
    assert keys
    assert abs(keys.count("VALID") - keys.count("INVALID")) <= 1
