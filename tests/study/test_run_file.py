import pytest

from tests.support.commands import ROOT
from tests.support.studies import write_study
from wordtrial.errors import InputError
from wordtrial.rewriting.targets import check_validation
from wordtrial.spec.building import load_study
from wordtrial.spec.cells import expand
from wordtrial.spec.models import ModelEntry
from wordtrial.store.folder import file_name

SUMS = {"task": "custom", "items": "sums.jsonl"}


def test_the_ban_papers_study_has_its_full_size_and_loads_without_a_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    study = load_study(ROOT / "studies" / "vocabulary-bans.yaml")
    cells = expand(study)
    assert len(study.models) == 6
    assert len({cell.key for cell in cells}) == 210
    assert sum(cell.record.trials for cell in cells) == 15_600
    assert {cell.settings.protocol for cell in cells} == {"paper"}
    assert len(study.file.predictions["e_prime"]) == 7


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"modles": []}, "Did you mean 'models'"),
        ({"format": 2}, "upgrade wordtrial"),
        ({"models": None}, "pass --model"),
        ({"models": ["gpt-4o"]}, "provider/name"),
        ({"models": ["openai/a", "openai/a"]}, "its own `label`"),
        ({"models": [{"model": "openai/a", "settings": {"top-p": 1}}]}, "Did you mean 'top_p'"),
        ({"models": [{"model": "openai/a", "settings": {"top_p": "high"}}]}, "top_p"),
        ({"models": [{"model": "openai/a", "settings": {"system_message": "x"}}]}, "system_prompt"),
        ({"conditions": ["control", "eprime"]}, "Did you mean 'e_prime'"),
        ({"conditions": ["control", "baseline"]}, "'control' is listed 2 times"),
        ({"conditions": ["e_prime", "no_have"]}, "set `baseline` to one of: e_prime, no_have"),
        ({"conditions": []}, "conditions"),
        ({"tasks": ["sylogisms"]}, "Did you mean 'syllogisms'"),
        ({"tasks": [SUMS, SUMS]}, "its own `name`"),
        ({"tasks": [SUMS | {"score": "match"}]}, "only for another package's task"),
        ({"tasks": [{"task": "a/b", "split": "test"}]}, "under `args`"),
        ({"tasks": [{"task": "a/b", "seed": 7}]}, "needs `count`"),
        ({"primary": ["e_prime"]}, "not among the study's conditions"),
        ({"primary": ["control"]}, "with itself"),
        ({"predictions": {"neutral_ban": {"sums": "improves"}}}, "Unknown task under"),
        ({"predictions": {"neutral_ban": {"custom": "up"}}}, "'improves'"),
        ({"retries": {"control": 1}}, "Retries need a ban"),
        ({"conditions": ["control", "anglish"]}, "must name a `translator`"),
        ({"rewrites": {"anglish": "a.jsonl"}}, "no condition of the study rewrites"),
        ({"validation": True}, "`validation` needs"),
        ({"system_prompt": "absent.txt"}, "absent.txt"),
        ({"cap": {"dollars": 3}}, "Valid choices: cost, tokens"),
    ],
)
def test_an_invalid_study_is_refused_with_its_cause(tmp_path, keys, message):
    with pytest.raises(InputError) as refusal:
        check_validation(load_study(write_study(tmp_path, **keys)), {})
    assert message in refusal.value.message


def test_conditions_are_known_by_their_arms_however_spelt(tmp_path):
    (tmp_path / "brief.yaml").write_text("name: terse\ninstruction: Be brief.\n")
    path = write_study(
        tmp_path,
        conditions=["baseline", "no_have+e_prime", "brief.yaml"],
        baseline="brief.yaml",
        primary=["e_prime + no_have", ["terse", "baseline"]],
        retries={"no_have+e_prime": 4},
    )
    study = load_study(path)
    assert study.baseline == "terse"
    assert study.primary == [("e_prime+no_have", "terse"), ("terse", "control")]
    assert [arm.retries for arm in study.arms] == [0, 4, 0]


def test_the_model_flag_replaces_the_list_and_a_listed_model_keeps_its_settings(tmp_path):
    thinking = {"model": "openai/o3", "label": "on", "settings": {"max_tokens": 9000}}
    path = write_study(tmp_path, models=[thinking, "openai/unused"], max_tokens=100)
    cells = expand(load_study(path, models=["on", "openai/new"]))
    caps = {cell.record.model: cell.settings.max_tokens for cell in cells}
    assert caps == {"on": 9000, "openai/new": 100}


def test_two_files_cannot_share_a_name_in_different_arms(tmp_path):
    for file in "ab":
        (tmp_path / f"{file}.yaml").write_text(f"name: rule\ninstruction: Say {file}.\n")
    with pytest.raises(InputError, match="two different conditions named 'rule'"):
        load_study(write_study(tmp_path, conditions=["control", "a.yaml", "b.yaml+no_have"]))


def test_a_switch_is_passed_on_as_a_boolean_and_an_answer_stays_as_typed(tmp_path):
    (tmp_path / "claims.csv").write_text("question,answer\nSo?,TRUE\nAnd so?,false\n")
    (path := tmp_path / "study.yaml").write_text("""
conditions: control
models:
  - {model: a/b, label: off, args: {do_sample: False}, settings: {extra_body: {think: off}}}
tasks:
  - {task: a/b, args: {shuffle: no, language: "no"}}
  - {task: custom, items: claims.csv, answers: {true: VALID, false: INVALID}}
""")
    study = load_study(path)
    (model,), (theirs, ours) = study.models, study.tasks
    assert (model.label, model.args) == ("off", {"do_sample": False})
    assert model.reply_settings == {"extra_body": {"think": False}}
    assert theirs.entry.args == {"shuffle": False, "language": "no"}
    assert [item.answer for item in ours.items] == ["VALID", "INVALID"]


def test_a_named_task_can_appear_twice(tmp_path):
    study = load_study(write_study(tmp_path, tasks=[SUMS, SUMS | {"name": "again", "count": 2}]))
    assert [[item.task for item in task.items] for task in study.tasks] == [
        ["custom"] * 3,
        ["again"] * 2,
    ]


def test_a_models_hash_follows_what_shapes_its_replies():
    def hash_of(**keys):
        return ModelEntry.model_validate({"model": "openai/a"} | keys).hash

    assert hash_of() == hash_of(
        label="b",
        tier="small",
        base_url="http://127.0.0.1:1",
        args={"api_key": "secret"},
        settings={"max_connections": 3, "cache": True},
    )
    others = [{"model": "openai/b"}, {"settings": {"top_p": 0.5}}, {"args": {"eos_token": "x"}}]
    assert len({hash_of(), *(hash_of(**keys) for keys in others)}) == 4


def test_folder_names_are_safe_and_never_shared():
    names = ["a/b", "a--b", "A/b", "a b", "a:b", "..", "../a", "é", "x" * 300, "x" * 301]
    folders = [file_name(name) for name in names]
    assert len({folder.lower() for folder in folders}) == len(names)
    assert all(f and "/" not in f and not f.startswith(".") and len(f) < 100 for f in folders)
    assert file_name("openai/gpt-4.1") == "openai--gpt-4.1"


def test_the_command_line_can_replace_the_count_items_and_translator(tmp_path):
    listed = {"model": "openai/gpt-4.1", "label": "mine", "settings": {"seed": 1}}
    tasks = ["syllogisms", {"task": "custom", "items": "sums.jsonl"}]
    path = write_study(tmp_path, 3, tasks=tasks, translator=[listed, "openai/gpt-4"])
    study = load_study(path, count=5, translators=["mine", "openai/o3"])
    assert [len(task.items) for task in study.tasks] == [5, 3]
    assert [(t.label, t.settings) for t in study.translators] == [
        ("mine", {"seed": 1}),
        ("openai/o3", {}),
    ]
    study = load_study(write_study(tmp_path, tasks=["syllogisms"]), items="generated", count=30)
    assert len(study.tasks[0].items) == 30
