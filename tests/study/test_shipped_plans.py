"""What each shipped study says that it detects and costs, held to `wordtrial plan`."""

import json
import re
import shutil
from datetime import UTC, datetime
from functools import partial

import genai_prices
import pytest
import yaml
from typer.testing import CliRunner

from tests.support.commands import ROOT
from wordtrial.cli import app
from wordtrial.providers import prices

PRICED_ON = datetime(2027, 1, 1, 12, tzinfo=UTC)
STUDIES = sorted(path.name for path in (ROOT / "studies").glob("*.yaml"))
MUSR = {"murder_mysteries": "murder_mystery"}
SMALLER_EFFECTS = {"vocabulary-bans-powered.yaml": 3.7, "etymology-powered.yaml": 2.5}


def text(number, characters):
    return f"Item {number} asks" + " about things" * (characters // 13) + "?"


def stand_in(name):
    """Rows in the layout of a data set that only the Hub has. Its study names their length."""
    if "wmt" in name:
        return [{"translation": {"de": text(n, 130), "en": text(-n, 130)}} for n in range(600)]
    return [
        {"question_id": n, "question": text(n, 700), "options": [f"Option {m}" for m in range(10)]}
        | {"answer": "ABCDEFGHIJ"[n % 10], "answer_index": n % 10, "category": category}
        for n, category in enumerate(
            ["law", "health"] * 600 + ["biology", "chemistry", "physics"] * 200
        )
    ]


def offline_copy(name, folder, reference_data):
    shutil.copytree(ROOT / "studies", folder / "studies")
    study = folder / "studies" / name
    content = yaml.safe_load(study.read_text(encoding="utf-8"))
    content["tasks"] = [{"task": t} if isinstance(t, str) else t for t in content["tasks"]]
    for task in content["tasks"]:
        if task["task"] == "gsm8k":
            task["items"] = str(reference_data() / "gsm8k" / "test.jsonl")
        elif task["task"] == "musr":
            split = task.pop("split", "murder_mysteries")
            task["items"] = str(reference_data() / "musr" / f"{MUSR.get(split, split)}.csv")
        elif task.get("items", "").startswith("hf:"):
            (folder / "rows.json").write_text(json.dumps(stand_in(task["items"])))
            task["items"] = str(folder / "rows.json")
            task.pop("split"), task.pop("subset", None)
    study.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return study


def planned(study):
    """The line that a study file should have."""
    runner = CliRunner(env={"COLUMNS": "250"})
    output = runner.invoke(app, ["plan", str(study)], catch_exceptions=False).output
    _, calls, *_, cost = re.split(r"\s{2,}", re.search(r"^ *(total .*?) *$", output, re.M)[1])
    detects = re.search(r"power: (.*)\.", output)[1]
    return f"# Detectable effect: {detects}. Calls: {calls}. Cost: {cost}."


@pytest.fixture(autouse=True)
def prices_of_one_day(monkeypatch):
    """genai-prices also lists prices that start on a later date."""
    on_that_day = partial(genai_prices.calc_price, genai_request_timestamp=PRICED_ON)
    monkeypatch.setattr(genai_prices, "calc_price", on_that_day)
    prices._listed_price.cache_clear()
    yield
    prices._listed_price.cache_clear()


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_states_its_detectable_effect_and_its_cost(name, tmp_path, request):
    line = planned(offline_copy(name, tmp_path, lambda: request.getfixturevalue("reference_data")))
    assert line in (ROOT / "studies" / name).read_text(encoding="utf-8").splitlines()
    if name in SMALLER_EFFECTS:
        assert float(re.search(r"[\d.]+(?= points)", line)[0]) <= SMALLER_EFFECTS[name]
