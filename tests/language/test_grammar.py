"""The built-in bans. In each sentence, braces mark what must be found."""

import json
import re

import pytest

from benchmarks.compliance import CHECKERS, accuracy
from wordtrial.language import find_violations


def marked(sentence, ban, method="default"):
    text = re.sub(r"[{}]", "", sentence)
    for violation in reversed(find_violations(text, ban, method=method)):
        text = f"{text[: violation.start]}{{{violation.word}}}{text[violation.end :]}"
    return text


@pytest.mark.parametrize(
    "sentence",
    [
        "It {is} what it {was}, and they {weren't} {being} fair.",
        "**{Is}** it _{BEEN}_ or __{be}__? `{are}` {ISN’T}",
        "{I'm} sure {you’re} right, and {that's} that. It {ain't} so.",
        "**{It**'s} late.",
        "{It's} called a syllogism. {It's} said that {he's} tired.",
        "It's {been} a day. She's got it. He's already taken the key. What's it mean?",
        "Let's check John's car, the 1990's and the dog's big, red ball.",
        "John's in-laws read Orwell's The Road. We ate at Ralph's in town.",
        "The argument's logical form and the team's already strong record hold.",
        "The {answer's} B. The {food's} okay, but the {price's} not. {Mary's} going to win.",
        "{John's} a doctor, and the {key's} in the drawer.",
        "The patient's right to refuse outweighs the nation's good.",
        "At 9 AM, 9:30 am, ten am or 7 a.m., on AM radio.",
        "I {AM} here. {Am} I late?",
        "A human being, her well-being, a rational being. It came into being.",
        "With A {being} the cause, it {is} {being} tested.",
        "A would-be has-been meets the is-ought gap.",
        "This island bears is_valid at https://example.org/what/is/it today.",
    ],
)
def test_be(sentence):
    assert marked(sentence, "e_prime") == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "She {has} a key, {had} left, and {hasn’t} {had} time. {Having} none, {we've} lost.",
        "{It's} been a day. {She's} got it. {He's} already taken the key.",
        "It's broken. It's called a syllogism. It's used every day. Let's go.",
        "{He'd} left, {she'd} never seen it and {you'd} better go.",
        "He'd leave, she'd need it and I'd rather not. She OK'd it.",
        "The best the {world's} ever seen. {John's} been here. John's stolen car.",
        "The skills {she's} built. {He's} met Chloe. The day he's arrested, he's named Tom.",
        "They {should've} known. Behave, and shave.",
    ],
)
def test_have(sentence):
    assert marked(sentence, "no_have") == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "It is {very}, **{Really}** and {quite} {simply} wrong. Every adjustment counts.",
        "Tea rather than coffee, not this but rather that, just as before.",
        "Rather, it fails. I would rather go. Or rather, stay. It is {rather} odd.",
        "A just law. The law is just. A fair and just outcome. A more just world needs just wars.",
        "It is {just} a guess, not {just} luck. Option A {just} restates it.",
        "It may {just} cause harm.",
        "{Just} look.\nANSWER: A",
        "We treat fairly.",
        "Treat them fairly and pay staff fairly for work that is fairly distributed.",
        "To fairly allocate it seems {fairly} easy and is {fairly} convincing.",
        "A pretty dress. She is pretty. The pretty dress fits. Pretty flowers grow.",
        "A {pretty} good idea, a {pretty} convincing case, and {pretty} much {pretty} obvious.",
        "A {pretty} lightweight weapon, a {pretty} niche topic, and a pretty summer dress.",
        "A pretty cat sleeps here. We treat fairly everyone involved.",
    ],
)
def test_fillers(sentence):
    assert marked(sentence, "neutral_ban") == sentence


@pytest.mark.parametrize(
    ("ban", "sentence"),
    [
        ("e_prime", "At 9 {AM} a human {being} says {it's} {been} fun. Let's see John's car."),
        ("no_have", "{We've} {had} it, but he'd left and it's been fun."),
        ("neutral_ban", "A {just} law, a {pretty} dress; rather than, but rather, just as."),
    ],
)
def test_the_papers_checker_has_only_its_exemptions(ban, sentence):
    assert marked(sentence, ban, "paper") == sentence


@pytest.mark.parametrize("verb", ["be", "have"])
def test_treebank_precision_and_recall(reference_data, verb):
    with (reference_data / "verbs" / "ewt_dev.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for right, total in accuracy(rows, verb, CHECKERS["ours"]):
        assert right / total >= 0.99
