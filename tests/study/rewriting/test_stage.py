import json
import shutil
from dataclasses import replace

import pytest
from filelock import FileLock

from tests.support.rewriting import problem
from tests.support.server import Reply
from tests.support.translator import is_judge_request, source_of, translate, with_translator
from wordtrial.conditions import load_arm
from wordtrial.conditions.rewrite import Rewrite
from wordtrial.datasets import rewrites
from wordtrial.datasets.rewrites import read_rows
from wordtrial.errors import InputError
from wordtrial.rewriting import UnfinishedError, rewrite_items

TRANSLATOR = "openai/gpt-4o-translator"
JUDGE = "openai/gpt-4o-judge"
ANGLISH = load_arm("anglish").rewriting
ITEMS = [problem(number) for number in (510, 520, 530)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rewrites" / "anglish.jsonl"


@pytest.fixture
def run(server, out, tmp_path):
    server.script = with_translator(None)

    def rewrite(items=ITEMS, condition=ANGLISH, **options):
        server.requests.clear()
        defaults = {"translator": TRANSLATOR, "out": out, "display": "none", "max_retries": 0}
        return rewrite_items(items, condition, log_dir=str(tmp_path / "logs"), **defaults | options)

    return rewrite


def applied(out, items=ITEMS):
    return rewrites.apply_rewrites(items, out, condition="anglish")


def test_a_finished_file_is_frozen_and_only_grows(run, server, out, tmp_path, monkeypatch):
    summary = run(ITEMS[:1])
    assert (summary.accepted, summary.made) == (1, 1) and summary.tokens > 0
    assert server.requests[0].body["temperature"] == 0
    first = out.read_text()
    shutil.rmtree(tmp_path / "logs")

    again = run(ITEMS[:1])
    assert (again.accepted, again.tokens, server.requests, out.read_text()) == (1, 0, [], first)

    assert run().made == len(server.requests) == 2
    assert out.read_text().startswith(first)
    monkeypatch.delattr(rewrites, "rewrite_measures")  # they must come from the file
    result = applied(out)
    assert (result.translator, result.prompt) == (TRANSLATOR, server.requests[0].system)
    assert all(0 < sample.record["words_changed"] < 1 for sample in result.samples)


def test_a_change_is_noticed_and_never_mixed_in(run, server, out):
    run(ITEMS[:2])
    before = out.read_text()
    changes = {
        "has changed since": {"items": [replace(ITEMS[0], question="Another?")]},
        "by the translator": {"translator": JUDGE},
        "other settings": {"model_args": {"responses_api": False}},
        "another brief": {"condition": ANGLISH.model_copy(update={"rewrite": Rewrite(brief="x")})},
        "made for 'anglish'": {"condition": load_arm("paraphrase").rewriting},
        "at temperature": {"temperature": 0.7},
        "for the main stage": {"selection": {}},
    }
    for message, change in changes.items():
        with pytest.raises(InputError, match=message):
            run(**change)
        assert (server.requests, out.read_text()) == ([], before)


def test_rewrites_follow_items_whose_ids_shift(run, server, out):
    run(ITEMS[:2])
    texts = [row.text for row in read_rows(out)]
    shifted = [replace(ITEMS[i - 1], id=ITEMS[i].id) for i in range(1, 3)]
    assert run([replace(ITEMS[2], id=ITEMS[0].id), *shifted]).made == len(server.requests) == 1
    by_item = {row.item: row.text for row in read_rows(out)}
    assert [by_item[item.id] for item in shifted] == texts

    with pytest.raises(InputError, match=f"{ITEMS[0].id}', '{ITEMS[1].id}' has changed"):
        run([replace(item, question=f"Is it {item.id}?") for item in ITEMS[:2]])


def test_feedback_names_the_failed_check_up_to_a_cap(run, server, out):
    def script(request):
        if "520" in request.user and request.attempt == 1:
            return Reply("", cut_off=True)
        return translate(request).replace("530", "53")

    server.script = script
    summary = run(max_attempts=2)
    assert (summary.accepted, summary.retried, summary.failures) == (2, 1, {"numbers": 1})
    assert "1 rejected and left out. Failed checks: numbers 1." in str(summary)
    rows = read_rows(out)
    assert [len(row.attempts) for row in rows] == [1, 2, 2]
    assert "numbers: these numbers are gone: 530" in rows[2].attempts[1].request
    assert list(applied(out).rejected) == [ITEMS[2].id]
    first_cap, second_cap = (r.body["max_tokens"] for r in server.requests if "520" in r.user)
    assert second_cap == 2 * first_cap
    assert run().rejected == 1 and not server.requests


def test_a_transport_error_is_no_rejection(run, server, out):
    server.script = lambda r: Reply("down", status=500) if "520" in r.user else translate(r)
    with pytest.raises(UnfinishedError, match=r"(?s)1 of 3 texts .* no reply.*down"):
        run()
    assert [(row.item, row.accepted) for row in read_rows(out)] == [
        (ITEMS[0].id, True),
        (ITEMS[2].id, True),
    ]
    server.script = translate
    assert run().accepted == 3
    assert [source_of(request) for request in server.requests] == [ITEMS[1].question]


def test_work_that_reached_the_logs_is_not_paid_for_again(run, server, out):
    run()
    before = out.read_text()
    out.unlink()
    assert run().accepted == 3
    assert (server.requests, out.read_text()) == ([], before)


def test_a_judge_flags_texts_without_seeing_the_key(run, server, out):
    verdicts = {"510": "VERDICT: SAME", "520": "A pear is lost.\nVERDICT: CHANGED", "530": "Hm."}
    server.script = with_translator(
        None, lambda r: next(v for n, v in verdicts.items() if n in r.user)
    )
    run()
    seen = list(server.requests)
    texts = [row.text for row in read_rows(out)]

    summary = run(judge=JUDGE)
    assert all(map(is_judge_request, server.requests))
    assert (summary.judged, summary.flagged, summary.no_verdict) == (3, 1, 1)
    samples = applied(out).samples
    assert [sample.record["judge_flagged"] for sample in samples] == [False, True, None]
    assert [sample.text for sample in samples] == texts
    sent = json.dumps([request.messages for request in seen + server.requests])
    assert not any(item.answer in sent or item.why in sent for item in ITEMS)
    assert run(judge=JUDGE).flagged == 1 and not server.requests


def test_validation_variants_follow_the_selection(run, server, out):
    options = {"variants": (1, 2, 3), "temperature": 0.7}
    run(selection={ITEMS[0].id: "hurt", ITEMS[1].id: "random"}, **options)
    assert {(r.body["temperature"], r.body["seed"]) for r in server.requests} == {
        (0.7, seed) for seed in (43, 44, 45)
    }
    assert (applied(out).stage, len(applied(out).samples)) == ("validation", 6)

    run(selection={ITEMS[0].id: "hurt,random"}, **options)
    assert not server.requests
    labels = [(s.item, s.record["variant"], s.record["selection"]) for s in applied(out).samples]
    assert labels == [(ITEMS[0], variant, "hurt,random") for variant in (1, 2, 3)]


def test_mistakes_show_before_any_call(run, server, out):
    mistakes = {
        "does not rewrite": {"condition": load_arm("e_prime").parts[0]},
        "provider/name": {"translator": "gpt-4o"},
        "Cannot use nowhere/judge": {"judge": "nowhere/judge"},
        "must end in .jsonl": {"out": out.with_suffix(".csv")},
        "at least 1 attempt": {"max_attempts": 0},
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            run(**mistake)
        assert not server.requests
    with FileLock(out.with_name(f".{out.name}.lock")), pytest.raises(InputError, match="Another"):
        run()


def test_one_rewrite_that_passes_among_the_first_lets_the_rest_be_made(run, server):
    server.script = lambda request: translate(request) if len(server.requests) == 30 else "No."
    summary = run([problem(500 + n) for n in range(33)], max_attempts=1, max_connections=1)
    assert (summary.accepted, summary.rejected, len(server.requests)) == (1, 32, 33)
