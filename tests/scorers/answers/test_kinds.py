"""Yes or no, sets, 26 letters, mathematics, literal text and accepted answers. Model-written."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from string import ascii_uppercase

import pytest

from wordtrial.scorers import extract_answer, same_answer
from wordtrial.scorers.answers import math_worker, mathematics
from wordtrial.scorers.reading import Question, score_reply

MATERIALS = ["copper", "granite", "oak", "wool"]
MANY = [f"thing{number}" for number in range(26)]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("ANSWER: Yes, it can.", "Yes"),
        ("Yes, some do.\nANSWER: **no**", "No"),
        ("ANSWER: No, not true.", "No"),
        ("ANSWER: True", "Yes"),
        ('{"answer": false}', "No"),
        ("No. Goats have no wings.", "No"),
        ("Yes, there is no doubt.", "Yes"),
        ("No, it is true that they climb, but they cannot fly.", "No"),
        ("Goats have no wings, so the answer is no.", "No"),
        ("Goats climb. So, yes, it can.", "Yes"),
        ("Goats climb. So yes, it can.", "Yes"),
        ("The statement is not true.", "No"),
        ("Therefore, the claim is true.", "Yes"),
        ("ANSWER: Yes or No", None),
        ("Yes and no.", None),
        ("ANSWER: No one knows", None),
        ("ANSWER: Maybe", None),
        ("No goat has been asked.", None),
        ("Whether that is true, I cannot say.", None),
    ],
)
def test_yes_or_no(reply, expected):
    assert extract_answer(reply, "yes_no").answer == expected


@pytest.mark.parametrize(
    "reply",
    [
        "ANSWER: A,C",
        "ANSWER: C, A",
        "ANSWER: a, c",
        "ANSWER: A and C",
        "ANSWER: A C",
        "ANSWER: AC",
        "ANSWER: {A, C}",
        "ANSWER: (A), (C)",
        "ANSWER: **A** & **C**.",
        "ANSWER: A) a metal, C) a tree",
        "ANSWER: A. copper; C. oak",
        "ANSWER: copper and oak",
        "ANSWER: A, C (B is a rock)",
        "ANSWER: A and C, not B",
        "Answer:\n- A) copper\n- C) oak\n\nB is a rock.",
        '{"answer": ["C", "A"]}',
        r"$\boxed{A}$ and $\boxed{C}$",
        "B is a rock. The correct options are A and C.",
        "A and C are correct, while B and D are not.",
        "A) copper - correct\nB) granite - wrong\nC) oak - correct\nD) wool - wrong",
        "A, C",
    ],
)
def test_a_set_in_any_layout(reply):
    assert extract_answer(reply, "set", MATERIALS).answer == "A,C"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("ANSWER: B", "B"),
        ("ANSWER: A, B, C, D", "A,B,C,D"),
        ("ANSWER: A or C", None),
        ("ANSWER: A, F", None),
        ("A and C are metals.", None),
    ],
)
def test_a_set_is_read_whole_or_not_at_all(reply, expected):
    assert extract_answer(reply, "set", MATERIALS).answer == expected


@pytest.mark.parametrize("letter", ascii_uppercase)
def test_each_of_26_letters(letter):
    for reply in (
        "I think a lot.\nANSWER: {}",
        "A close call. I say the answer is {}.",
        "{} is best.",
    ):
        assert extract_answer(reply.format(letter), "choice", MANY).answer == letter
    pair = ",".join(sorted({letter, "I"}))
    assert extract_answer(f"ANSWER: {pair}", "set", MANY).answer == pair


@pytest.mark.parametrize(
    "reply", ["ANSWER: I am not sure", "I'm lost. I think so.", "ANSWER: A hard one", "As I said."]
)
def test_i_and_a_as_words(reply):
    assert extract_answer(reply, "choice", MANY).answer is None


@pytest.mark.parametrize(
    ("reply", "kind", "target", "right"),
    [
        ("ANSWER: } )", "literal", "} )", True),
        ("ANSWER: )", "literal", "} )", False),
        ("ANSWER: ) }", "literal", "} )", False),
        ("**ANSWER:** `}`", "literal", "}", True),
        ("**ANSWER: ] >**", "literal", "] >", True),
        ("Answer:\n```\n})\n```", "literal", "} )", True),
        ('{"answer": "}"}', "literal", "}", True),
        ("The answer is } ).", "literal", "} )", True),
        ("ANSWER: A*", "literal", "A", False),
        ("ANSWER: A", "literal", "A*", False),
        ("ANSWER: **", "literal", "**", True),
        ("ANSWER:*", "literal", "*", True),
        ("ANSWER: ...", "literal", "...", True),
        ('ANSWER: ""', "literal", '""', True),
        ("ANSWER: <div>", "literal", "<div>", True),
        ("ANSWER: None", "literal", "None", True),
        ('ANSWER: {"a": 1}', "literal", '{"a": 1}', True),
        ('ANSWER:\n{"a": 1}', "literal", '{"a": 1}', True),
        ("ANSWER: NYC", "text", ["New York", "NYC"], True),
        ("ANSWER: York", "text", ["New York", "NYC"], False),
        ("ANSWER: Cannot be determined.", "text", "cannot be determined", True),
        ("ANSWER: >", "text", ">", True),
        ("ANSWER: X", "text", "X", True),
        ("ANSWER: C", "choice", ["A", "C"], True),
        ("ANSWER: A", "set", "A,C", False),
        ("Yes, because goats are good at climbing up rocks.", "text", "true", True),
        ("ANSWER: False", "text", "yes", False),
        ("ANSWER: Yes, Minister", "text", "Yes, Minister", True),
        ("ANSWER: Yes", "yes_no", "Yes", True),
        (r"So $\boxed{\frac{1}{\sqrt{2}}}$.", "math", r"\frac{\sqrt2}{2}", True),
        ("**ANSWER:** $x^2 + 2x + 1$.", "math", "(x+1)^2", True),
        ("ANSWER: 2x + 1", "math", "1", False),
        ("ANSWER: sqrt(12)", "math", r"2\sqrt{3}", True),
        (r"ANSWER: The area is $8\pi$ square units.", "math", r"8\pi", True),
        (r"The roots are \boxed{3} and \boxed{2}.", "math", "2, 3", True),
        (r"The roots are \boxed{3} and \boxed{2}.", "math", "2", False),
        (
            r"Final Answer: The final answer is $\frac12$. I hope it is correct.",
            "math",
            "0.5",
            True,
        ),
        ("ANSWER: $\\boxed{\\frac12}$", "math", "0.5", True),
        ("The answer is:\n\\[\n\\frac{1}{2}\n\\]", "math", "0.5", True),
        ("We halve it, as the rule says.\nHence $x = \\frac{1}{2}$.", "math", "0.5", True),
        (r"ANSWER: \pm 12", "math", "12", False),
        ("ANSWER: (7, 2)", "math", "(2,7)", False),
        ("ANSWER: listen", "math", "silent", False),
    ],
)
def test_a_reply_against_its_keys(reply, kind, target, right):
    reading = score_reply(reply, Question(kind, MATERIALS, target))
    assert reading.answer is not None
    assert reading.correct is right


@pytest.mark.parametrize("kind", ["math", "literal"])
def test_a_label_before_blanks_is_no_answer(kind):
    assert extract_answer("ANSWER:  ", kind).answer is None


@pytest.mark.parametrize("platform", [sys.platform, "win32"])
def test_the_math_timer_ends_a_long_comparison_but_not_the_wait_for_the_next(platform):
    program = f"""if True:
        import runpy, sys, time
        time_limit = runpy.run_path({math_worker.__file__!r})["time_limit"]
        sys.platform = {platform!r}
        with time_limit(0.5):
            pass
        time.sleep(0.7)
        print("waited", flush=True)
        with time_limit(0.05):
            while True:
                pass"""
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, timeout=60, check=False
    )
    assert (ran.stdout.strip(), bool(ran.returncode)) == (b"waited", True)


def test_an_endless_expression_is_wrong_and_the_next_is_compared(monkeypatch, caplog):
    monkeypatch.setattr(mathematics, "SECONDS", 0.2)
    with ThreadPoolExecutor(1) as pool:
        assert not pool.submit(same_answer, "9^{9^{9^9}}", "2", "math").result()
    assert "counted as wrong" in caplog.text
    monkeypatch.undo()
    assert same_answer("2 + 2", "4", "math")


@pytest.mark.parametrize(
    ("answer", "key", "kind", "is_same"),
    [
        ("3244047.1", "3244047.0999999996", "number", True),
        ("0.3", str(0.1 + 0.2), "number", True),
        ("-2/3", str(-2 / 3), "number", True),
        ("0.67", str(2 / 3), "number", False),
        ("3244047.11", "3244047.0999999996", "number", False),
        ("12345678901234568", "12345678901234567", "number", False),
        ("The Denver Broncos", "Denver Broncos", "text", True),
        ("otter", "an otter", "text", True),
        ("a otter", "an otter", "text", False),
        ("b c", "a b c", "text", False),
        ("24-10", "24\u201310", "text", True),
    ],
)
def test_a_key_is_met_up_to_what_carries_no_meaning(answer, key, kind, is_same):
    assert same_answer(answer, key, kind) is is_same


@pytest.mark.parametrize("division", ["18/2", "18 / 2"])
def test_an_opening_number_that_is_then_divided_is_no_rival_answer(division):
    reply = f"Hugo has 18.\n\nMei has {division} = 9.\n\nShe gets 6, so she has 9 + 6 = 15."
    assert extract_answer(f"{reply}\n\nThe answer is X.", "number").answer == "15"
    assert extract_answer(reply.replace("Hugo has 18", "Hugo has 17"), "number").answer is None
