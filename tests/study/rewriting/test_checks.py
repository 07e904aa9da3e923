"""The checks must pass competent work and catch real faults. The texts here are model-written."""

from dataclasses import replace

import pytest

from tests.support.rewriting import PAPER_ANGLISH, PAPER_CLASSICAL, PAPER_ORIGINAL, problem
from wordtrial.conditions import load_arm
from wordtrial.conditions.rewrite import Checks, Rewrite
from wordtrial.rewriting.checks import Rewording, length_bounds, run_checks
from wordtrial.rewriting.facts import fixed_terms, names_in, number_changes
from wordtrial.rewriting.prompts import is_flagged, rewritten_text

STORY = """\
Detective Hale arrived at the mill at 9:30 on Tuesday. Suddenly the rain stopped. The victim, \
Oskar, had kept two kittens and owed Rose $1,200. Rose said that she had visited him twice that \
week, because she needed the money.

"Did you see Marek?" Hale asked. "Sure, he purchased a rope," Rose replied. Marek denied it, but a \
receipt in his coat proved the purchase. Hale thought that Marek looked very nervous."""
COMPETENT = {
    "anglish_minimal": """\
Sleuth Hale came to the mill at 9:30 on Tuesday. Swiftly the rain stopped. The slain, \
Oskar, had kept two kittens and owed Rose $1,200. Rose said that she had called on him twice that \
week, since she needed the gold.

"Did you see Marek?" Hale asked. "Yes, he bought a rope," Rose answered. Marek gainsaid it, but a \
slip in his overgarment showed the buying. Hale thought that Marek looked most uneasy.""",
    "classical_minimal": """\
Inspector Hale arrived at the factory at 9:30 on Tuesday. Abruptly the precipitation ceased. The \
victim, Oskar, had maintained two kittens and owed Rose $1,200. Rose stated that she had visited \
him twice that week, because she required the money.

"Did you observe Marek?" Hale inquired. "Certainly, he purchased a cord," Rose replied. Marek \
denied it, however a receipt in his coat proved the purchase. Hale considered that Marek appeared \
very nervous.""",
    "anglish": """\
On Tuesday at 9:30, Sleuth Hale reached the mill. All at once the rain stopped. Oskar, the dead \
man, had kept two kittens and owed Rose $1,200. Needing the gold, Rose said, she had been to see \
him two times that week.

"Did you see Marek?" asked Hale. "Yes, he bought a rope," Rose answered. Marek said he had not, \
but a slip in his cloak showed it. To Hale, Marek looked most uneasy.""",
    "paraphrase": """\
Detective Hale arrived at the mill at 9:30 on Tuesday. Abruptly the rain ended. The victim, \
Oskar, had owned two kittens and owed Rose $1,200. Rose said that she had visited him twice that \
week, because she wanted the cash.

"Have you seen Marek?" Hale asked. "Sure, he acquired a rope," Rose responded. Marek denied this, \
yet a receipt in his jacket confirmed the purchase. Hale felt that Marek seemed very anxious.""",
    "clarified_baseline": STORY.replace("visited him", "earlier visited Oskar").replace(
        "Marek denied it, but a receipt in his",
        "After that, Marek denied it, but a receipt in Marek's",
    ),
}
GOOD = COMPETENT["classical_minimal"]


def failed(text, condition="classical_minimal", source=STORY, **fields):
    rewrite = load_arm(condition).rewriting.rewrite if isinstance(condition, str) else condition
    results = run_checks(Rewording(rewrite=rewrite, source=source, text=text, **fields))
    return {name for name, fault in results.items() if fault}


@pytest.mark.parametrize("condition", COMPETENT)
def test_competent_work_passes(condition):
    assert failed(COMPETENT[condition], condition) == set()


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        ("anglish", PAPER_ANGLISH),
        ("anglish_minimal", PAPER_ANGLISH),
        ("classical_v2", PAPER_CLASSICAL),
        ("classical_minimal", PAPER_CLASSICAL),
    ],
)
def test_the_papers_examples_pass(condition, text):
    assert failed(text, condition, PAPER_ORIGINAL) == set()


def swap(text, a, b):
    return text.replace(a, "\0").replace(b, a).replace("\0", b)


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("empty", ""),
        ("cut_off", GOOD.removesuffix(" nervous.")),
        ("commentary", "Sure! " + GOOD),
        ("commentary", "Here it is:\n" + GOOD),
        ("commentary", GOOD + " (Note: done.)"),
        ("commentary", GOOD.replace("ceased", "**ceased**")),
        ("length", GOOD.replace("very", "very, " * 7 + "very")),
        ("sentences", GOOD.replace(". ", "; ", 3)),
        ("names", GOOD.replace("Oskar", "Oswald")),
        ("names", swap(GOOD, "Rose", "Marek")),
        ("numbers", GOOD.replace("1,200", "120")),
        ("numbers", GOOD.replace("two kittens", "three kittens")),
        ("numbers", GOOD.replace("twice", "frequently")),
        ("numbers", GOOD.replace("9:30", "30:9")),
        ("nomenclature", GOOD.replace("kittens", "felines")),
        ("register", COMPETENT["anglish_minimal"]),
    ],
)
def test_each_fault_fails_its_own_check_alone(check, text):
    assert failed(text) == {check}


def test_the_original_is_no_rewrite():
    assert failed(STORY, "clarified_baseline") == {"changed"}
    assert failed(STORY.replace("looked", "seemed"), "paraphrase") == {"changed"}


def test_rephrasing_fails_only_a_minimal_arm():
    assert "structure" in failed(COMPETENT["anglish"], "anglish_minimal")


def test_a_paraphrase_must_keep_its_register():
    assert failed(GOOD, "paraphrase") == failed(COMPETENT["anglish"], "paraphrase") == {"register"}


def test_a_short_text_may_have_nothing_to_shift():
    source = "Tom has 3 small dogs and buys 2 more. How many dogs has he?"
    assert failed(source.replace("small", "little"), "anglish", source) == set()
    assert failed(source.replace("buys", "purchases"), "anglish", source) == {"register"}


def test_solving_the_problem_is_not_rewriting_it():
    source = problem(5).question
    solved = "Nora bought 5 pears and then bought 3 more. The answer is 8."
    assert failed(solved, "anglish", source) == {"commentary", "question", "numbers"}


def test_an_answer_in_place_of_the_question_fails_though_it_brings_no_new_number():
    facts = "Ida gave 9 shells to Tom and kept the other 7 in a box under her bed."
    source = f"{facts} How many shells did Ida have at first?"
    assert failed(f"{facts} Ida had 9 shells at first.", "anglish", source) == {"question"}
    assert failed(f"{facts} At the start, how many shells had Ida?", "anglish", source) == set()


def test_terms_that_the_options_use_must_stay():
    item = replace(problem(5), context=STORY, choices=("rope", "mill", "cellar"))
    assert fixed_terms(item) == ["mill", "rope"]
    assert failed(GOOD, terms=("mill", "rope")) == {"terms"}


def test_a_skipped_check_does_not_run():
    text = GOOD.replace("kittens", "felines")
    assert failed(text, Rewrite(brief="x", checks=Checks(skip=("nomenclature",)))) == set()


@pytest.mark.parametrize(
    ("count", "checks", "bounds"),
    [
        (100, Checks(), (93, 107)),
        (1000, Checks(), (930, 1070)),
        (20, Checks(), (16, 24)),
        (100, Checks(min_length=0.4, max_length=0.6), (40, 60)),
    ],
)
def test_length_bounds(count, checks, bounds):
    assert length_bounds("word " * count, checks) == bounds


def test_what_counts_as_a_name():
    assert names_in(STORY) == ["Hale", "Marek", "Oskar", "Rose", "Tuesday"]
    text = "Janet sings. Kylar’s dog barks. Unfazed, I'm sure Mr. O'Neil said, \"Well, the TV!\""
    assert names_in(text) == ["Janet", "Kylar", "O'Neil"]


@pytest.mark.parametrize(
    ("source", "text", "lost", "added"),
    [
        ("1,200.50 and .5", "1200.5 and 0.5", [], []),
        ("twenty-five or a dozen", "25 or twelve", [], []),
        ("the two men, a decade on, got 5 percent", "both men, ten years on, got 5%", [], []),
        ("no one came", "nobody came", [], []),
        ("3 cats and 3 dogs", "3 cats and some dogs", ["3"], []),
        ("it was -5", "it was 5", ["-5"], ["5"]),
        ("a third of it", "a fourth of it", ["3"], ["4"]),
        ("think twice " + "word " * 300, "reconsider " + "word " * 300, [], []),
        ("at 2 " + "word " * 300, "at noon " + "word " * 300, ["2"], []),
    ],
)
def test_number_changes(source, text, lost, added):
    assert number_changes(source, text) == (lost, added)


def test_reasoning_and_tags_are_not_part_of_the_text():
    assert rewritten_text("<think>Hm.</think>\n<text>\nShe left.\n</text>\n") == "She left."


@pytest.mark.parametrize(
    ("reply", "flagged"),
    [
        ("The rope is gone.\n**VERDICT:** Changed", True),
        ("At first, VERDICT: CHANGED. But no.\nVERDICT: SAME", False),
        ('End with "VERDICT: CHANGED" if there is one, or "VERDICT: SAME" if there is none.', None),
        ("They look the same.", None),
    ],
)
def test_reading_a_verdict(reply, flagged):
    assert is_flagged(reply) is flagged
