"""Model-written replies that give a number."""

import pytest

from wordtrial.scorers.extraction import extract_answer


def read(reply, **options):
    return extract_answer(reply, "number", **options).answer


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("14,400", "14400"),
        ("$1,234,567.50", "1234567.5"),
        (r"\$14{,}400", "14400"),
        (r"14\,400", "14400"),
        ("14\u202f400", "14400"),
        ("14 400", "14400"),
        ("1,00,000", "100000"),
        ("36.00", "36"),
        (".5", "0.5"),
        ("0", "0"),
        ("-13", "-13"),
        ("−13", "-13"),
        ("-$13", "-13"),
        ("$-13", "-13"),
        ("negative 13", "-13"),
        ("€20", "20"),
        ("USD 20", "20"),
        ("35%", "35"),
        (r"35\%", "35"),
        ("18km", "18"),
        ("18 cm^2", "18"),
        ("18 m/s", "18"),
        (r"45^\circ", "45"),
        ("6th", "6"),
        ("3/4", "3/4"),
        (r"$\frac{3}{4}$", "3/4"),
        (r"$\frac34$", "3/4"),
        (r"$-\dfrac{3}{4}$", "-3/4"),
        (r"2\frac{1}{2}", "5/2"),
        ("2 1/2 cups", "5/2"),
        ("2½", "5/2"),
        ("1.5 million", "1500000"),
        (r"3 \times 10^{4}", "30000"),
        ("1.2e-3", "0.0012"),
        ("seven", "7"),
        ("twenty-one apples", "21"),
        ("one hundred and five", "105"),
        ("two thousand three hundred", "2300"),
        ("three fourths", "3/4"),
        ("two and a half", "2.5"),
        ("x = 12", "12"),
        ("9 * 2 = 18", "18"),
        ("about 12", "12"),
        (r"\boxed{18 \text{ dollars}}", "18"),
        ("1/2 or 0.5", "1/2"),
        ("2 hours, or 120 minutes", "2"),
        ("2 hours (120 minutes)", "2"),
        ("18, not 20", "18"),
        ("twelve (3 boxes of 4)", "12"),
    ],
)
def test_ways_to_write_a_number(written, expected):
    assert read(f"There are 99 to begin with.\nANSWER: {written}") == expected


@pytest.mark.parametrize(
    "reply",
    [
        "18",
        "18.",
        "Eighteen.",
        "$18\n\nShe sells 9 eggs at $2.",
        "She sells 9.\n#### 18",
        "#### 1. Eggs\nShe sells 9.\n#### 2. Money\n9 * 2 = 18",
        "**Final Answer**\n\n\\[\n\\boxed{18}\n\\]",
        '{"steps": "9 eggs at 2", "answer": 18}',
        "The answer is 18. She sells 9 eggs at $2 each.",
        "The answer is 18 because 36 / 2 leaves no remainder.",
        "The answer is not 20. It is 18.",
        "The answer is 18. If she sold 10, the answer would be 20.",
        "The answer is 18. This answer assumes 9 eggs.",
        "The answer is 18. I checked the answer 2 times.",
        "The answer to part 2 is 18.",
        "The answer, rounded to 2 decimal places, is 18.00.",
        "Answer: She makes $18 from 9 eggs.",
        "Answer: After 3 days she has 18 eggs.\n\nExplanation: she gains 6 a day.",
        "Answer: She has 16 eggs. She eats 7, leaving 9. So she makes 9 * 2 = 18.",
        "Answer:\n1. She sells 9 eggs.\n2. She makes 9 * 2 = 18 dollars.",
        "To answer this, take 9 eggs. At $2 each she makes $18.",
        "The answer is 20. Wait, I forgot the 2 broken ones. So she has 18.",
        "ANSWER: 20\nActually, it's 18.",
        "The answer is 18. Wait, let me check: 18 / 2 = 9. Yes.",
        "9 * 2 = 18\n\nCheck: 18 / 2 = 9.",
        "She makes $18.\n\nTo verify, 18 / 2 = 9 eggs, and 9 + 7 = 16.",
        "She makes $18 a day.\n\nHere is why: she has 16 eggs, eats 7, and sells 9 at $2 each.",
        "She makes 9*2=18 dollars in 1 day.",
        "6 x 3 = 18. So she reads 18 pages in 3 days.",
        "6 x 3 = 18. So in 3 days, the 2 girls read 18 pages.",
        "Therefore, 18 of the 40 guests stay.",
        "So she needs 18 more to reach 50.",
        "So he pays $18 for 3 tickets.",
        "So the cost of 3 tickets comes to $18.",
        "So after 5 years, Tom will be 18 years old.",
        "The total equals 18 (9 + 9).",
        "20 - 2 = 18",
        "20-2=18",
        "Total - 18",
        "So x = 17.6, which rounds up to 18 buses.",
        "Multiplying 9 by 2 gives 18.",
        "The price went up by 18 dollars.",
        "She has 18 left. Let me know if you have any other questions!",
        "She has 18 left. That is one way to see it.",
        "She has 18 left.\n\nHope this helps",
        "She has 18 left. Would you like 2 more examples?",
        "I cannot measure it exactly, but it is about 18 cm.",
        "We don't know x yet. 2x = 36, so x = 18.",
        "We do not know the price, so call it p. Then 2p = 36. The price is $18.",
        "There are 18 cubes. The first 11 are red.",
        "She ran 3 laps of 6 km. She ran eighteen km in all.",
        "So she finishes in 18th place.",
        "She went down the slide 18 times.",
    ],
)
def test_the_result_is_told_from_the_working(reply):
    assert read(reply) == "18"


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("ANSWER: X", "no answer"),
        ("ANSWER: 5 or 6", "hedge"),
        ("The answer is 5-6.", "hedge"),
        ("The answer is between 5 and 6.", "hedge"),
        ("It is either 5 or 6.", "hedge"),
        ("She is probably 20 to 30 years old.", "hedge"),
        (r"ANSWER: 8\pi", "not a plain number"),
        (r"\boxed{2\sqrt{3}}", "not a plain number"),
        (r"With 4 sides, \boxed{\sqrt{3}}", "not a plain number"),
        ("ANSWER: 3:15", "not a plain number"),
        ("ANSWER: 12 + 3", "not a plain number"),
        ("ANSWER: 1, 2, 3", "hedge"),
        ("She has 3 bags.\nANSWER: unknown", "refusal"),
        ("I cannot determine the age gap between the 2 people.", "refusal"),
        ("The ruler shows 12 marks. The length cannot be determined.", "refusal"),
        ("Sorry, I can't see the image. It has 2 labels.", "refusal"),
        ("The answer is 12. Wait, that's wrong.", "retracted"),
        ("She has 16 - 7 = 9 eggs. She sells them for", "cut off"),
        ("She has 16 - 7 = 9 eggs. So she makes 9 * 2 =", "cut off"),
        ("She has 16 - 7 = 9 eggs. So she makes 9 * 2", "cut off"),
        ("She has 16 - 7 = 9 eggs.\n\nStep 2: Find the mon", "cut off"),
        ("She has 16 - 7 = 9 eggs. Next, we need to find the price.", "cut off"),
        ("She has 9 eggs.\nANSWER:", "cut off"),
        ("No one can say.", "no answer"),
    ],
)
def test_no_number_is_given(reply, rule):
    found = extract_answer(reply, "number")
    assert (found.answer, found.rule) == (None, rule)


def test_a_reply_stopped_at_the_cap_needs_an_explicit_verdict():
    assert read("She has 16 - 7 = 9 eggs.") == "9"
    assert read("She has 16 - 7 = 9 eggs.", cut_off=True) is None
    assert read("The answer is 18. To check, 18 / 2", cut_off=True) == "18"
