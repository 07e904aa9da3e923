import random

import numpy as np
import pytest

from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.workflows.ablate.ablation import share_out
from wordtrial.workflows.ablate.prompt import split_prompt

PROMPT = """\
# Role

You are a clerk,
and a careful one.

<rules>
Always:
1. Be brief.
   - No greeting.

   ```
   2. not a rule
   ```
2. Be kind.
3. Be exact.
</rules>

```python
# nor this

- or this
```

<note>Use metres.

Use seconds.</note>
"""


def test_items_keep_their_sub_items_and_structure_is_no_rule():
    prompt = split_prompt(PROMPT)
    assert [rule.text.splitlines()[0] for rule in prompt.rules] == [
        "You are a clerk,",
        "Be brief.",
        "Be kind.",
        "Be exact.",
        "Use metres.",
        "Use seconds.",
    ]
    bare = prompt.without(prompt.rules)
    assert bare.startswith("# Role\n\n<rules>\nAlways:\n</rules>\n\n```python\n# nor this\n\n- or")
    assert bare.endswith("<note>\n</note>\n")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("1. a\n2. b\n3. c\n\n1. d\n", "1. a\n2. c\n\n1. d\n"),
        ("1. a\n1. b\n1. c", "1. a\n1. c"),
        ("a) x\r\nb) y\r\nc) z\r\n", "a) x\r\nb) z\r\n"),
        ("One.\n\nTwo.\n\nThree.\n", "One.\n\nThree.\n"),
    ],
)
def test_numbering_and_lines_close_up(text, left):
    prompt = split_prompt(text)
    assert prompt.without([prompt.rules[1]]) == left


@pytest.mark.parametrize("lead", ["Never write this:", "Never write *this:*"])
@pytest.mark.parametrize(
    "block", ["- x", "```sql\nx\n```", "~~~\nx\n~~~", "<bad>\nx\n</bad>", "> x", "| x |\n|---|"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_block_never_loses_its_lead_in(lead, block, end):
    prompt = split_prompt(f"Be brief.\n\n{lead}\n\n{block}\n".replace("\n", end))
    assert prompt.without(prompt.rules).startswith(lead)


def test_any_text_is_given_back_exactly():
    rng, lines = random.Random(0), [*PROMPT.splitlines(), "\t", "07. x", "---", "• y", "\x0c"]
    for _ in range(300):
        text = "A rule.\n\n" + rng.choice(["\n", "\r\n"]).join(rng.choices(lines, k=12))
        assert split_prompt(text).without([]) == text


def test_joins_merge_and_a_pin_holds_for_all_of_one():
    prompt = split_prompt(PROMPT, pins=["1,6"], joins=["2-3", "3,4", "5,6"])
    assert [rule.name for rule in prompt.rules] == ["2+3+4"]
    assert [rule.name for rule in prompt.pinned] == ["1", "5+6"]
    with pytest.raises(InputError, match="from 1 to 6"):
        split_prompt(PROMPT, pins=["7"])


@pytest.mark.parametrize("calls", [100, 301, 5000])
def test_the_stages_stay_within_the_calls_and_share_no_cluster(calls):
    items = [
        Item(id=str(n), task="t", kind="number", question="?", answer="1", cluster=f"c{n // 3}")
        for n in range(120)
    ]
    shares = share_out(items, np.full(len(items), 4), calls, seed=1, follow_up=0)
    assert calls - 4 < 4 * (len(shares.screen) + len(shares.confirm)) <= calls
    assert set(shares.screen // 3).isdisjoint(shares.confirm // 3)


@pytest.mark.parametrize(
    ("name", "rules", "stays"),
    [
        ("front_matter.md", 2, "---"),
        ("heading_rules.md", 2, ""),
        ("rule_per_line.txt", 5, "{{sources}}"),
    ],
)
def test_real_prompts_are_split_into_their_rules(reference_data, name, rules, stays):
    prompt = split_prompt((reference_data / "cases" / "prompts" / name).read_text())
    assert len(prompt.rules) == rules
    assert stays in prompt.without(prompt.rules)


def test_front_matter_variables_and_tags_stay_and_a_heading_goes_with_its_rule():
    prompt = split_prompt(
        "---\nname: clerk\n---\n## Never guess a price\nAsk the till.\n\n"
        "## Context\n{% if vip %}\nGreet them.\n{% endif %}\nBe brief.\nQuote {{policy}}.\n"
    )
    assert [rule.text for rule in prompt.rules] == [
        "Never guess a price\nAsk the till.",
        "Greet them.",
        "Be brief.",
    ]
    assert prompt.without(prompt.rules) == (
        "---\nname: clerk\n---\n\n## Context\n{% if vip %}\n{% endif %}\nQuote {{policy}}.\n"
    )


def test_the_user_can_split_a_rule_into_its_sentences():
    prompt = split_prompt("- Be brief. Be kind.\n- Add up.\n", splits=["1"])
    assert [rule.name for rule in prompt.rules] == ["1a", "1b", "2"]
    assert prompt.without(prompt.rules[:1]) == "- Be kind.\n- Add up.\n"


def test_a_label_is_no_rule_and_any_bullet_starts_one():
    prompt = split_prompt(
        "ルール：\n・丁寧に答える\n・短く答える\n\nExamples:\n\nSay hello first.\n"
    )
    texts = [rule.text for rule in prompt.rules]
    assert texts == ["・丁寧に答える", "・短く答える", "Say hello first."]
