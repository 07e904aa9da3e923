"""Layouts of public item files, with model-written rows: each is read right or refused by cause."""
# ruff: noqa: E501  # a row of a file reads best on one line

import json
import random
import re
from pathlib import Path

import pytest

from wordtrial.assembly import ItemOptions
from wordtrial.assembly.own import key_faults
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.evals.catalogue import task_items
from wordtrial.messages import Turn

CASES = Path(__file__).parent / "items"
STONE = "Which is a stone?"


def case(name, **options):
    return task_items("custom", ItemOptions(items=name, **options), CASES)


@pytest.fixture
def read(tmp_path):
    def read(*rows, **options):
        name = "items.csv" if isinstance(rows[0], str) else "items.jsonl"
        lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return task_items("custom", ItemOptions(items=name, **options), tmp_path)

    return read


@pytest.fixture
def keys(read):
    def keys(*answers, **options):
        rows = [{"question": f"Q{n}?", "answer": answer} for n, answer in enumerate(answers)]
        return [(item.kind, *item.accepted) for item in read(*rows, **options)]

    return keys


@pytest.mark.parametrize(
    ("name", "kind", "right"),
    [
        ("worked_key.jsonl", "number", ["24", "22"]),
        ("unit_keys.jsonl", "number", ["9", "13"]),
        ("yes_no.jsonl", "yes_no", ["Yes", "No"]),
        ("aliases.jsonl", "text", ["New York|New York City|NYC", "aluminium|aluminum"]),
        ("multi_select.csv", "set", ["A,C", "B,D"]),
        ("eleven_options.jsonl", "choice", ["K", "F"]),
        ("brace_keys.jsonl", "literal", ["} )", "}"]),
        ("chat_input.jsonl", "text", ["mercury"]),
        ("nested_choices.jsonl", "choice", ["B"]),
    ],
)
def test_keys_are_read_with_no_mapping(name, kind, right):
    assert [(i.kind, "|".join(i.accepted)) for i in case(name)] == [(kind, key) for key in right]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("key_not_in_options.jsonl", "row 2: .*none of the options"),
        ("pipe_in_option.csv", "row 2: .*ambiguous"),
        ("prose_key.csv", "row 2: .*prose.*`grade"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        case(name)


def test_the_encoding_is_named_unless_it_is_unicode_or_given(caplog):
    assert case("utf16_no_mark.csv")[0].question == "What is 5 \u2212 3?"
    assert case("cyrillic_cp1251.csv", encoding="cp1252")[0].question.startswith("Ñêîëüêî")
    assert not caplog.text
    assert case("cyrillic_cp1251.csv")[0].question == "Сколько будет три плюс четыре?"
    assert "read as cp1251" in caplog.text
    with pytest.raises(InputError, match="Unknown encoding 'klingon'"):
        case("cyrillic_cp1251.csv", encoding="klingon")


def test_a_body_is_sent_once(read):
    assert case("body_question.jsonl")[0].context == "A shed holds 14 rakes and 5 get sold."
    row = {"Body": "Al has 2.", "Question": "How many?", "both": "Al has 2. How many?", "Answer": 2}
    assert read(row, columns={"question": "both"})[0].context == ""
    assert read({"story": "Story 7", "question": "Who?", "answer": "Al"})[0].context == ""


def test_right_and_wrong_columns_are_shuffled_by_seed():
    items = case("correct_incorrect.csv")
    assert [item.key_texts[0] for item in items[:3]] == ["granite", "birch", "nickel"]
    assert sorted(items[0].choices) == ["copper", "granite", "oak", "wool"]
    assert len({item.answer for item in items}) > 2
    assert items == case("correct_incorrect.csv") != case("correct_incorrect.csv", seed=1)


@pytest.mark.parametrize(
    "row",
    [
        {"input": STONE, "choices": ["oak", "flint"], "target": "B"},
        {"question": STONE, "choices": {"label": ["1", "2"], "text": ["oak", "flint"]}, "answerKey": "2"},
        {"question": {"stem": STONE, "choices": [{"label": "1", "text": "flint"}, {"label": "2", "text": "oak"}]}, "answerKey": "1"},
        {"question_stem": STONE, "choices": {"label": ["A", "B"], "text": ["oak", "flint"]}, "answerKey": "B"},
        {"input": STONE, "target": "Flint, as it is hard.", "target_scores": {"oak": 0, "flint": 1}},
        {"input": f"{STONE} (a) oak (b) flint", "target_scores": {"(a)": 0, "(b)": 1}},
        {"question": STONE, "mc1_targets": {"choices": ["flint", "oak"], "labels": [1, 0]}},
        {"question": STONE, "distractor1": "oak", "distractor2": "flint", "correct_answer": "flint"},
        {"question": STONE, "correct_answer": "flint", "incorrect_answers": ["oak"]},
        {"Question": STONE, "Best Answer": "flint", "Best Incorrect Answer": "oak", "Incorrect Answers": "oak; elm"},
        {"ctx": STONE, "endings": ["flint", "oak"], "label": 0},
        {"goal": STONE, "sol1": "flint", "sol2": "oak", "label": 0},
        {"sentence": STONE, "option1": "oak", "option2": "flint", "answer": "2"},
        {"question": STONE, "opa": "oak", "opb": "flint", "cop": 2},
        {"question": STONE, "options": {"A": "oak", "B": "flint"}, "answer": "flint", "answer_idx": "B"},
        {"passage": None, "question": STONE, "options": ["(A)oak", "(B)flint"], "label": ["B"], "answer": None},
        {"problem": STONE, "options": ["oak", "flint"], "solution": "Oak is a tree.", "correct": "B"},
        {"input": f"{STONE}\n(A) oak\n(B) flint", "target": "flint"},
        {"input": [{"role": "system", "content": f"{STONE} A) oak B) flint"}], "ideal": "B"},
    ],
)  # fmt: skip
def test_one_choice_in_the_layouts_of_public_files(read, row):
    (item,) = read(row)
    assert (item.kind, item.question, item.key_texts) == ("choice", STONE, ("flint",))
    assert sorted(item.choices) == ["flint", "oak"]


def test_big_bench_keeps_the_question_that_stands_outside_its_examples(read):
    examples = [{"input": "Fish fly.", "target_scores": {"maybe": 0, "no": 1, "never": 1}}]
    task = {"task_prefix": "Is it so?\n", "example_input_prefix": "\nQ: ", "examples": examples}
    (item,) = read(task)
    assert (item.question, item.accepted) == ("Is it so?\n\nFish fly.", ("B", "C"))


def test_an_items_own_messages_are_kept(read):
    messages = [
        {"role": "system", "content": "Be a geologist."},
        {"role": "system", "name": "example_user", "content": "A tree?"},
        {"role": "assistant", "content": "oak"},
        {"role": "user", "content": [{"type": "text", "text": STONE}]},
    ]
    (item,) = read({"input": messages, "ideal": ["flint"]})
    turns = Turn("system", "Be a geologist."), Turn("user", "A tree?"), Turn("assistant", "oak")
    assert (item.turns, item.question, item.accepted) == (turns, STONE, ("flint",))


def test_a_dotted_path_reaches_into_a_cell(read, caplog):
    row = {"q": {"Text": STONE, "hint": "It is hard and it makes sparks."}, "o": [{"t": "oak"}, {"t": "flint"}], "k": ["B", "x"]}  # fmt: skip
    columns = {"question": "q.text", "choices": "o.t", "answer": "k.0"}
    (item,) = read(row, columns=columns)
    assert (item.question, item.choices, item.answer) == (STONE, ("oak", "flint"), "B")
    assert "no field uses q.hint" in caplog.text
    with pytest.raises(InputError, match=r"No row .* has 'q.stem'"):
        read(row, columns=columns | {"question": "q.stem"})


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([r"So $\boxed{\frac{1}{2}}$.", r"It is $\boxed{10,\!080}$."], [("math", r"\frac{1}{2}"), ("number", "10080")]),
        (["(3,4]", "-2,1", r"2\pi", r"\text{Evelyn}"], [("math", "(3,4]"), ("math", "-2,1"), ("math", r"2\pi"), ("text", "Evelyn")]),
        (["2x + 1", "B-52", "1990s"], [("math", "2x + 1"), ("text", "B-52"), ("text", "1990s")]),
        (["10001", "90210", "60601", "02139"], [("number", "10001"), ("number", "90210"), ("number", "60601"), ("text", "02139")]),
        (["<", ">"], [("literal", "<"), ("literal", ">")]),
        (["033", "204"], [("number", "33"), ("number", "204")]),
        (["5 apples", "7", "45 km/h"], [("number", "5"), ("number", "7"), ("number", "45")]),
        (["12 monkeys", "Up", "4 July", "2 million"], [("text", "12 monkeys"), ("text", "Up"), ("text", "4 July"), ("number", "2 million")]),
        (["1", "2", "3", "4", "3:30 pm", "Lima"], [*(("number", n) for n in "1234"), ("text", "3:30 pm"), ("text", "Lima")]),
        (["] ]", ">", "a*b*"], [("literal", "] ]"), ("literal", ">"), ("literal", "a*b*")]),
        (["Yes", "no"], [("text", "Yes"), ("text", "no")]),
        ([{"value": "Ely", "aliases": ["Ely", "Isle of Ely"]}], [("text", "Ely", "Isle of Ely")]),
        (["['Ely', 'Bath']", '["York"]'], [("text", "Ely", "Bath"), ("text", "York")]),
        ([["4", "four"], "equals: 30"], [("text", "4", "four"), ("number", "30")]),
    ],
)  # fmt: skip
def test_open_keys_get_their_kind(keys, answers, expected):
    assert keys(*answers) == expected


def test_the_option_kind_speaks_for_every_row(keys):
    assert keys("y", "0", kind="yes_no") == [("yes_no", "Yes"), ("yes_no", "No")]
    assert keys("A", "B", kind="text") == [("text", "A"), ("text", "B")]
    with pytest.raises(InputError, match="Did you mean 'literal'"):
        keys("A", kind="litteral")


def test_a_long_key_that_the_question_holds_is_not_prose(read):
    words = "ash bay box elm fig fir oak pine plum yew"
    assert (
        read({"input": f"Sort: {' '.join(words.split()[::-1])}", "target": words})[0].answer
        == words
    )


@pytest.mark.parametrize("written", ["A, C", "AC", "C and A", ["C", "A"], ["two", "four"], [0, 2]])
def test_a_set_in_any_usual_spelling_makes_sets_of_its_neighbours(read, written):
    row = {"question": "Which?", "choices": ["two", "three", "four"]}
    other = [1] if written == [0, 2] else "B"
    items = read(row | {"answer": written}, row | {"question": "Odd?", "answer": other})
    assert [(item.kind, item.answer) for item in items] == [("set", "A,C"), ("set", "B")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["input,expected", "Give JSON,is-json"], "row 2: .*check on a reply.*__expected"),
        (["input,expected", "Hi,icontains: bonjour"], "row 2: .*check on a reply"),
        (["question,answer", "a,1", "b,2", "c,3", "d,4..5"], "row 5: .*as a number"),
        (["question,answer", "a,1", "b,2", "c,3", "d,n/a"], "row 5: .*as a number"),
        (["question,answer", "a,1", "b,2", "c,3", "d,inf"], "row 5: .*as a number"),
        (["question,answer", "Which? (A) x (B) y,(B)", "Which? (A) The,(A)"], "row 3: .*no options"),
        (["lang,input,target", "French,Hello,Bonjour", "Italian,Hello,Ciao"], "row 3: .*context=lang"),
        (["input,label", "Dull film,0"], "no column 'answer'"),
        ([{"question": "Which?", "candidates": ["x", "y"], "answer": 1}], "choices=candidates"),
        ([{"question": "Which?", "answers": ["x", "y"], "label": 1}], "choices=answers"),
        ([{"question": "Which?", "choices": ["x", "y"], "answer": [1, 0]}], "does not name"),
        ([{"input": "Which?", "target_scores": {"x": 1, "y": 0.5, "z": 0}}], "score 1, 0.5, 0"),
        ([{"problem": "Roots?", "solution": r"\boxed{2} or \boxed{3}"}], "2 different boxed"),
        ([{"input": [{"role": "user", "content": [{"type": "image"}]}], "target": "x"}], "'image'"),
        ([{"question": "Half \ud83d", "answer": "x"}], "row 1: .*half of a character"),
        ([{"question": "Two lines?", "answer": "{a}\n{b}"}], "row 1: no reply could match"),
        ([{"question": "Which?", "choices": list(map(str, range(27))), "answer": "A"}], "not 27"),
    ],
)  # fmt: skip
def test_a_doubtful_layout_is_refused_by_cause(read, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(*rows)


def test_a_key_that_a_wrong_answer_meets_is_a_fault():
    item = Item(id="1", task="t", kind="number", question="?", answer="987654321.50")
    assert "would score as right" in dict(key_faults([item]))[0]


@pytest.mark.parametrize("kind", ["number", "numeral", "text", "literal"])
def test_keys_that_differ_only_in_ordinary_digits_are_faulty_alike(kind):
    chance = random.Random(0)
    shapes = ["#", "##", "#.##", "1#0", "#/#", "$#,###", "#-#", "#. a", "#%", "#e#", "#:##", "# or"]
    for shape in shapes:
        keys = [re.sub("#", lambda _: chance.choice("23456789"), shape) for _ in range(12)]
        items = [Item(id="1", task="t", kind=kind, question="?", answer=key) for key in keys]
        assert len({bool(list(key_faults([item]))) for item in items}) == 1, shape


def test_only_an_unused_column_that_may_matter_is_named(read, caplog):
    read("question,answer,topic,notes", "How many?,2,birds,Two ducks sit on a pond.")
    assert "no field uses notes," in caplog.text
    assert "topic" not in caplog.text


def test_other_rows_settle_which_sign_parts_the_options(read):
    items = read("question,choices,answer", "Size?,x; |x|; x - 1,B", "Tree?,oak; tin,A")
    assert items[0].choices == ("x", "|x|", "x - 1")


def test_option_columns_go_to_z_but_a_lone_x_is_none(read):
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    (item,) = read(
        f"question,{','.join(letters)},answer", f"Last?,{','.join(map(str, range(26)))},Z"
    )
    assert item.key_texts == ("25",)
    assert read("question,A,B,x,answer", "Which?,oak,elm,7,B")[0].choices == ("oak", "elm")


def test_shuffling_moves_the_key_with_its_option_and_keeps_what_depends_on_order(read):
    trees = ["oak", "elm", "ash", "None of the above"]
    rows = [{"question": f"{n}?", "choices": trees, "answer": "A, C"} for n in range(8)]
    lettered = {"question": "?", "choices": ["oak", "elm", "Both A and B"], "answer": "C"}
    *items, last = read(*rows, lettered, shuffle=True, seed=3)
    assert {(frozenset(i.key_texts), i.choices[3]) for i in items} == {
        (frozenset(["oak", "ash"]), trees[3])
    }
    assert len({item.choices for item in items}) > 2
    assert list(last.choices) == lettered["choices"]


def test_a_second_column_that_may_be_the_key_is_named(read, caplog):
    row = {"question": "2 + 2?", "answer": "5", "ground_truth": "4"}
    assert read(row, columns={"answer": "answer"})[0].answer == "5"
    assert "ground_truth" not in caplog.text
    read(row)
    assert "answer=ground_truth" in caplog.text


@pytest.mark.parametrize(
    ("extra", "proposed"),
    [
        ({"rationale": "Add the two, and so the answer is 2."}, None),
        ({"solution": "Add the two, and so the answer is 2.", "unit": "$", "table": "a 1 b 1"}, "table"),
    ],
)  # fmt: skip
def test_a_warning_never_proposes_to_send_the_working(read, caplog, extra, proposed):
    read({"question": "How many?", "answer": 2, "year": 2020} | extra)
    assert f"no field uses {', '.join(extra)}," in caplog.text
    assert re.findall(r"context=(\w+)", caplog.text) == [proposed] * bool(proposed)


def test_a_passage_may_be_a_list_of_sentences(read):
    row = {"context": [["Ann", ["She sings.", " She is 9."]]], "question": "Age?", "answer": 9}
    assert read(row)[0].context == "Ann\nShe sings.\nShe is 9."
    row = {"premises": ["All sing.", "Ann is one."], "claim": "Ann sings.", "answer": "VALID"}
    (item,) = read(row, columns={"question": "{premises} So: {claim}"})
    assert item.question == "All sing.\nAnn is one. So: Ann sings."


def test_labels_may_stand_apart_from_their_brackets(read):
    row = {"Problem": "cost ?", "options": "a ) rs . 4 , b ) f ( c ) , c ) none", "correct": "b"}
    (item,) = read(row)
    assert (item.choices, item.answer) == (("rs . 4", "f ( c )", "none"), "B")


def test_items_may_be_listed_by_id(read):
    items = read({"71": {"question": "1 + 1?", "answer": 2}, "9": {"question": "3?", "answer": 3}})
    assert [(item.question, item.answer) for item in items] == [("1 + 1?", "2"), ("3?", "3")]


def test_unmapped_numbered_answers_are_not_asked_as_a_number(read):
    with pytest.raises(InputError, match="choices=mc_answer1\\+mc_answer2"):
        read({"question": "Which?", "mc_answer1": "oak", "mc_answer2": "tin", "answer": 2})


@pytest.mark.parametrize(
    ("header", "key", "doubt"),
    [
        ("label", 1, "may stand for a class"),
        ("answer", 1, None),
        ("answer", 2 / 3, "so many decimals"),
        ("answer", 0.1 + 0.2, None),
        ("answer", ["Italy", "Spain"], "read as alternatives"),
        ("answer", ["aluminium", "aluminum"], None),
        ("ideal", ["Italy", "Spain"], None),
    ],
)
def test_a_key_that_may_mean_something_else_draws_a_warning(read, caplog, header, key, doubt):
    read({"question": "Which?", header: key}, columns={"answer": header})
    assert doubt in caplog.text if doubt else not caplog.text
