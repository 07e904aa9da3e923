import pytest

from wordtrial.conditions import load_arm
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.language.swaps.replace import Swapper
from wordtrial.language.swaps.table import Swap, builtin_swaps
from wordtrial.rewriting.rewriter import TableRewriter

PAIRS = {
    "purchase": "buy",
    "commence": "begin",
    "conceal": "hide",
    "error": "mistake",
    "odd": "unusual",
    "difficult": "hard",
    "need": "require",
    "vehicle": "car",
    "rare": "unique",
    "true": "honest",
    "infant": "child",
    "large": "big",
}
SWAPPER = Swapper(Swap(**{"from": word, "to": other}) for word, other in PAIRS.items())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She purchased it, and he purchases more.", "She bought it, and he buys more."),
        ("It commenced. It has already commenced.", "It began. It has already begun."),
        ("Had she concealed it? She concealed it.", "Had she hidden it? She hid it."),
        ("They were commencing the hunt.", "They were beginning the hunt."),
        ("Errors creep in. WHAT ERRORS?", "Mistakes creep in. WHAT MISTAKES?"),
        ("The infants slept.", "The children slept."),
        ("An error is an error.", "A mistake is a mistake."),
        (
            "A true friend, an odd hat, a rare coin.",
            "An honest friend, an unusual hat, a unique coin.",
        ),
        ("We need a rope, and the need is great.", "We require a rope, and the need is great."),
        ("It is difficult, and more difficult now.", "It is hard, and more difficult now."),
        ("Line one has an error.\r\n  So does 2.", "Line one has a mistake.\r\n  So does 2."),
    ],
)
def test_form_capitals_and_articles_come_out_right(text, expected):
    assert SWAPPER.swapped(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "He met Mr. Large at the Odd Fellows Hall.",
        "She learnt by trial and error, by and large.",
        "The error rate of a large-scale test",
        "Seven is an odd number.",
        "Call `error` or see https://example.com/error now.",
        'Spell the word "error" backwards.',
        "The infants' toys lay there.",
        "All vehicles are cars.",
        "He came with concealed weapons.",
    ],
)
def test_names_phrases_code_and_distinct_things_stay(text):
    assert SWAPPER.swapped(text) == text


def test_shares_are_nested_and_seeded():
    text = "An error, an odd hat, a large dog, a rare coin. We need a vehicle. It is difficult."
    text += " She purchased it."

    def changed(share, seed=0):
        return set(text.split()) - set(SWAPPER.swapped(text, share=share, seed=seed).split())

    assert changed(0.25) < changed(0.5) < changed(1)
    assert [len(changed(share) - {"An", "a"}) for share in (0.25, 0.5, 1)] == [2, 4, 8]
    assert changed(0.5) == changed(0.5) != changed(0.5, seed=1)


def rewritten(spec, base=None, **fields):
    item = Item(id="1", task="custom", **{"kind": "number", "answer": "3"} | fields)
    rewriter = TableRewriter(load_arm(spec, base).rewriting.rewrite)
    return rewriter.attempts({"1": (item, 0)})["1"][0]


def test_the_built_in_tables_lead_opposite_ways_and_pass_the_checks():
    latinate = "Ann frequently purchased 3 lethal darts."
    germanic = "Ann often bought 3 deadly darts."
    assert rewritten("anglish_swap", question=latinate).text == germanic
    assert rewritten("classical_swap", question=germanic).text == latinate
    assert not rewritten("classical_swap", question=germanic).faults
    assert "changed" in rewritten("classical_swap", question="Ann has 3 darts.").faults


def test_words_of_the_question_and_the_options_stay():
    made = rewritten(
        "classical_swap",
        context="Ann often bought snakes at the shop.",
        question="What did she buy?",
        kind="choice",
        choices=("A snake", "A dog"),
        answer="A",
    )
    assert made.text == "Ann frequently bought snakes at the store."


@pytest.mark.parametrize("name", ["anglish", "classical"])
def test_a_built_in_table_names_only_classes_that_exist(name):
    known = "_ END NAME OBJECT SUBJECT DETERMINER PREPOSITION BE HAVE MODAL NUMBER SPEECH"
    known += " NOUN VERB ADJECTIVE ING CONTENT"
    contexts = " ".join(c for swap in builtin_swaps(name) for c in (*swap.only, *swap.never))
    assert {w for w in contexts.replace("/", " ").split() if w != w.lower()} <= set(known.split())


@pytest.mark.parametrize(
    ("rewrite", "table"),
    [
        ("{table: {buy: acquire}}", ""),
        ("{table: pairs.csv}", "From;To\r\nBuy;acquire\r\n"),
        ("{table: pairs.csv, register: latinate, share: 50%}", "latinate,germanic\nacquire,buy\n"),
    ],
)
def test_a_condition_brings_its_own_table(tmp_path, rewrite, table):
    (tmp_path / "pairs.csv").write_text(table)
    (tmp_path / "own.yaml").write_text(f"rewrite: {rewrite}")
    assert rewritten("own.yaml", tmp_path, question="Ann bought 3.").text == "Ann acquired 3."


@pytest.mark.parametrize(
    ("rewrite", "cause"),
    [
        ("{table: anglsh}", "anglish"),
        ("{table: anglish, share: 25}", "25%"),
        ("{table: anglish, brief: Be plain.}", "not both"),
        ("{brief: Be plain., share: 0.5}", "need a `table`"),
        ("{table: {give up: quit}}", "not a single word"),
        ("{table: pairs.csv}", "register: germanic"),
        ("{table: gone.csv}", "no file"),
    ],
)
def test_a_faulty_table_is_refused_by_cause(tmp_path, rewrite, cause):
    (tmp_path / "pairs.csv").write_text("germanic,latinate\nbuy,purchase\n")
    (tmp_path / "own.yaml").write_text(f"rewrite: {rewrite}")
    with pytest.raises(InputError, match=cause):
        load_arm("own.yaml", tmp_path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("anglish", "He waited as she approached."),
        ("anglish", "She gestured to him with unease."),
        ("anglish", "It was malicious."),
        ("anglish", "What is the final value?"),
        ("classical", "He chose it carefully."),
        ("classical", "She was also there, and found the time."),
        ("classical", "She lay lifeless, and the scent lingered on."),
        ("classical", "She said yes."),
        ("classical", "Hard work pays off."),
        ("classical", "The murder weapon lay there, as in a murder mystery."),
        ("classical", "He was not nearly done."),
    ],
)
def test_a_built_in_pair_is_not_used_in_a_sense_that_it_lacks(name, text):
    assert Swapper(builtin_swaps(name)).swapped(text) == text
