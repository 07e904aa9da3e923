"""What reaches the provider under prompt files, templates, examples and settings."""

import pytest

from tests.support.evaluate import evaluate
from tests.support.studies import run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.analysis.loading import read_replies
from wordtrial.assembly import TrialSettings, arm_record, sent_messages, trial_task
from wordtrial.conditions import load_arm
from wordtrial.datasets.item import Item
from wordtrial.errors import InputError
from wordtrial.evals.custom import custom
from wordtrial.messages import Turn

QUESTION = "How many are in {input} and {0}, or \\1?"
LAST_LINE = 'End with a last line "ANSWER: X", where X is the number alone.'
FILES = {
    "v1.txt": '\ufeff\r\n  Reply as {"a": 1}.  \r\n\r\n\t# Rules: \\boxed{}\r\n\r\n',
    "v2.md": "```\nBe brief.\n```",
    "polite.yaml": """template: 'Please: {input} As {"n": {n}}.'""",
    "quoted.yaml": "template: '<{{ input }}>'",
    "shots.yaml": "examples: [{user: '1 + {x}?', assistant: 2}, {user: 2 + 2, assistant: 4}]",
    "biased.yaml": "settings: {logit_bias: {1734: -100}, temperature: 1.5, max_tokens: 9}",
    "cold.yaml": "settings: {temperature: 0}",
    "bare.yaml": "system_prompt: ''\nanswer_request: false",
    "linked.yaml": "system_prompt: v2.md",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def task_of(spec, folder, turns=(), **settings):
    item = Item(id="q", task="custom", kind="number", question=QUESTION, answer="2", turns=turns)
    settings = TrialSettings(temperatures=[0.5], **settings)
    return trial_task("custom", [item], load_arm(spec, folder), settings)


def sent(task):
    return [(message.role, message.text) for message in sent_messages(task, task.dataset[0])]


def test_a_stack_of_every_kind_is_sent_as_previewed(folder, server):
    turns = (Turn("system", "Own."), Turn("user", "Hi."), Turn("assistant", "Hello."))
    task = task_of("shots.yaml+v1.txt+quoted.yaml+polite.yaml+biased.yaml+no_have", folder, turns)
    evaluate(task, folder / "logs", temperature=0.2, max_tokens=50)
    (request,) = server.requests
    prompt = 'Reply as {"a": 1}.  \n\n\t# Rules: \\boxed{}'
    expected = [
        ("system", f"{prompt}\n\n{load_arm('no_have').instructions()}\n\nOwn."),
        *[("user", "1 + {x}?"), ("assistant", "2"), ("user", "2 + 2"), ("assistant", "4")],
        *[("user", "Hi."), ("assistant", "Hello.")],
        ("user", f'<Please: {QUESTION} As {{"n": {{n}}}}.>\n\n{LAST_LINE}'),
    ]
    assert [(m["role"], m["content"]) for m in request.messages] == sent(task) == expected
    assert request.body["logit_bias"] == {"1734": -100}
    assert (request.body["temperature"], request.body["max_tokens"]) == (1.5, 9)
    assert list(read_replies(read_trials(folder / "logs"))["user_message"]) == [expected[-1][1]]


@pytest.mark.parametrize("spec", ["v2.md", "linked.yaml"])
@pytest.mark.parametrize("protocol", ["default", "paper"])
def test_a_whole_prompt_replaces_any_shared_text(folder, spec, protocol):
    task = task_of(spec, folder, protocol=protocol, shared_prompt="Shared.")
    assert sent(task)[0] == ("system", FILES["v2.md"])


def test_an_arm_can_send_the_question_alone(folder):
    assert sent(task_of("bare.yaml", folder, answer_request="Say it.")) == [("user", QUESTION)]


@pytest.mark.parametrize(
    ("given", "ending"),
    [
        (False, "?"),
        ("Box it: \\boxed{}", "?\n\nBox it: \\boxed{}"),
        (["Think", " then answer."], "?\n\nThink, then answer."),  # as `-T` hands these over
        ({"End with ANSWER": "X"}, "?\n\nEnd with ANSWER: X"),
        (True, "where X is the number alone."),
    ],
)
def test_the_task_option_replaces_or_removes_the_answer_request(given, ending, tmp_path):
    (tmp_path / "q.csv").write_text("question,answer\nWhat is 1 plus 1?,2\n")
    task = custom(items=str(tmp_path / "q.csv"), answer_request=given)
    assert task.dataset[0].input.endswith(ending)


@pytest.mark.parametrize(("given", "ending"), [(None, f"\n\n{LAST_LINE}"), (False, "")])
def test_all_arms_of_a_study_with_a_prompt_file_ask_alike(folder, server, given, ending):
    keys = {"conditions": ["control", "v2.md"], "temperatures": [0], "answer_request": given}
    assert run_study(write_study(folder, items=1, **keys)).code == 0
    asked = [request.user for request in server.requests if "plus" in request.user]
    assert asked == [f"What is 0 plus 1?{ending}"] * 2


@pytest.mark.parametrize(
    "versions",
    [
        ("template: 'A {input}'", "template: 'B {input}'"),
        ("examples: {user: a, assistant: b}", "examples: {user: a, assistant: c}"),
        ("settings: {top_p: 0.5}", "settings: {top_p: 0.6}"),
        ("answer_request: Say it.", "answer_request: false"),
        ("system_prompt: A", "system_prompt: B"),
    ],
)
def test_an_edit_makes_another_arm(tmp_path, versions):
    records = []
    for text in versions:
        (tmp_path / "arm.yaml").write_text(text)
        records.append(arm_record(task_of("arm.yaml", tmp_path)))
    assert records[0].prompt_hash != records[1].prompt_hash
    assert records[0].fingerprint != records[1].fingerprint


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("New prompt (2).TXT", "New_prompt_2_"),
        ("baseline.txt", "baseline_txt"),
        ("control.md", "control_md"),
        (".hidden.md", "_hidden"),
        ("c++.txt", "c_"),
    ],
)
def test_a_prompt_file_of_any_name_is_an_arm(tmp_path, file, name):
    (tmp_path / file).write_text("Be brief.")
    arm = load_arm(file, tmp_path)
    assert (arm.name, arm.system_prompt()) == (name, "Be brief.")


@pytest.mark.parametrize(
    ("spec", "text", "cause"),
    [
        ("bad.txt", " \n", "is empty"),
        ("bad.txt+v1.txt", "Hello.", "two system prompts"),
        ("bad.yaml", "template: 'Please {question}'", r"write \{input\}"),
        ("bad.yaml", "examples: [{user: a}]", "assistant"),
        ("bad.yaml", "settings: {reasoning_efort: low}", "Did you mean 'reasoning_effort'"),
        ("bad.yaml", "settings: {reasoning_effort: lots}", "bad: settings: reasoning_effort"),
        ("bad.yaml", "settings: {max_connections: 2}", "does not shape a reply"),
        ("bad.yaml", "settings: {top_p: null}", "top_p has no value"),
        ("bad.yaml+cold.yaml", "settings: {temperature: 1}", "two values of the setting"),
    ],
)
def test_a_faulty_arm_is_refused_by_cause(folder, spec, text, cause):
    (folder / spec.partition("+")[0]).write_text(text)
    with pytest.raises(InputError, match=cause):
        task_of(spec, folder)
