"""`enforce: true`: what is refused, what a server is sent, and how a local model backtracks."""

import re
from collections import defaultdict
from itertools import count
from types import SimpleNamespace

import pytest

from tests.support.providers import body, chat
from tests.support.studies import run_study, write_study
from wordtrial.analysis import read_trials
from wordtrial.language import Ban, builtin_ban, find_violations
from wordtrial.providers.backtracking import GrowingReply, under_bans

PREVENTED = "{ban: e_prime, enforce: true, announce: false}"
LLAMA = "openai-api/llamacpp/smol"


def study_of(folder, model, **arms):
    arms = arms or {"prevented": PREVENTED}
    for name, content in arms.items():
        (folder / f"{name}.yaml").write_text(content)
    conditions = ["control", *(f"{name}.yaml" for name in arms)]
    return write_study(folder, 2, models=[model], conditions=conditions, temperatures=[0])


@pytest.fixture
def vocabulary(server, monkeypatch):
    """Ids by token, for a server whose tokens are up to six letters, with any space before."""
    ids = defaultdict(count(1).__next__)

    def script(request):
        if "messages" in request.body:
            return chat("That is one.\nANSWER: 1", model="smol")
        text = request.body.get("content") or request.body["prompt"]
        return body({"tokens": [ids[piece] for piece in re.findall(r" ?\w{1,6}|\S", text)]})

    server.script = script
    monkeypatch.setenv("LLAMACPP_BASE_URL", server.environment["OPENAI_BASE_URL"])
    monkeypatch.setenv("LLAMACPP_API_KEY", "none")
    return ids


def chats(server):
    return [request for request in server.requests if "messages" in request.body]


@pytest.mark.parametrize(
    ("model", "ban", "cause"),
    [
        ("openai/gpt-4o", "e_prime", "no way to make words impossible"),
        ("ollama/llama3", "e_prime", "no way to make words impossible"),
        ("vllm/smol", "{phrases: [not just ... but]}", "cannot block 'not just ... but'"),
        ("vllm/smol", [f"word{n}" for n in range(30)], "at most 64 spellings"),
        (LLAMA, "[of course]", "cannot block 'of course'"),
    ],
)
def test_what_cannot_be_enforced_is_refused_before_any_call(server, tmp_path, model, ban, cause):
    result = run_study(study_of(tmp_path, model, banned=f"{{ban: {ban}, enforce: true}}"))
    assert (result.code, server.requests) == (2, [])
    assert cause in result.output


def test_vllm_gets_the_words_in_enforced_arms_and_a_leak_is_a_finding(server, vocabulary, tmp_path):
    arms = {"prevented": PREVENTED, "told": "ban: e_prime", "both": "{ban: e_prime, enforce: true}"}
    assert run_study(study_of(tmp_path, "vllm/smol", **arms), report=True).code == 0
    cells = [("isn't" in r.system, "bad_words" in r.body) for r in chats(server)]
    assert sorted(cells) == sorted(2 * [(a, b) for a in (False, True) for b in (False, True)])
    sent = next(r.body for r in chats(server) if "bad_words" in r.body)
    assert {"is", "Is", "IS", "isn't", "it's", "it’s", "'re"} <= set(sent["bad_words"])
    assert len(sent["bad_words"]) <= 64
    assert sent["logit_bias"][str(vocabulary[" is"])] == -100
    warnings = (tmp_path / "out/report/tables/warnings.csv").read_text()
    leaky = set(re.findall(r"enforcement_failed.*2 of 2 replies under (\w+)", warnings))
    assert leaky == {"prevented", "both"}
    assert not re.search("ban_ignored.*ban of (prevented|both)", warnings)
    report = (tmp_path / "out/report/report.md").read_text()
    assert report.count("ban enforced in decoding") == 2
    assert report.count("Impossible to write") == 2


def test_enforcing_a_stored_arm_runs_it_again(server, vocabulary, tmp_path):
    for enforce in ("false", "true"):
        run_study(study_of(tmp_path, "vllm/smol", arm=f"{{ban: [is], enforce: {enforce}}}"))
    assert ["bad_words" in r.body for r in chats(server)] == 4 * [False] + 2 * [True]
    assert len(read_trials(tmp_path / "out")) == 4


def test_llama_cpp_gets_whole_words_as_token_ids(server, vocabulary, tmp_path):
    assert run_study(study_of(tmp_path, LLAMA)).code == 0
    (first, second) = [r.body["logit_bias"] for r in chats(server) if "logit_bias" in r.body]
    blocked = {token for token, number in vocabulary.items() if [number, False] in first}
    assert first == second
    assert {" is", " Is", "Is", " IS", " isn", " being"} <= blocked
    assert blocked.isdisjoint({" it", "'", "s", "t", "is"})


def test_llama_cpp_refuses_a_word_of_several_tokens(server, vocabulary, tmp_path):
    result = run_study(study_of(tmp_path, LLAMA, long="{ban: [furthermore], enforce: true}"))
    assert result.code != 0
    assert "'furthermore' is several" in " ".join(result.output.split())
    assert not any("furthermore" in request.system for request in chats(server))


def written(ban, *preferences):
    """What a model writes that tries these replies in order. `|` separates their tokens."""
    replies = [[*reply.split("|"), ""] for reply in preferences]
    draft = GrowingReply(SimpleNamespace(decode=lambda tokens, **_: "".join(tokens)), [ban])
    while not draft.is_done:
        at = len(draft.tokens)
        offered = (reply[at] for reply in replies if reply[:at] == draft.tokens)
        token = next(one for one in offered if one not in draft.ruled_out)
        draft.add(token, is_last=not token)
    return "".join(draft.tokens)


@pytest.mark.parametrize(
    ("ban", "preferences", "expected"),
    [
        ("e_prime", ["A| be|et| is|land"], "A beet island"),
        ("e_prime", ["It| is| red", "It| I|S| red", "It| isn|’t", "It| looks"], "It looks"),
        ("e_prime", ["It|'s| red", "It| looks| red"], "It looks red"),
        ("e_prime", ["John|'s| car"], "John's car"),
        ("e_prime", ["So| it| was", "So| it| went"], "So it went"),
        ("neutral_ban", ["Tea| rather| than| milk"], "Tea rather than milk"),
        (Ban(phrases=["of course"]), ["Of| course|.", "Of| old|."], "Of old."),
    ],
)
def test_a_reply_takes_back_whole_words_and_nothing_else(ban, preferences, expected):
    assert written(builtin_ban(ban) if isinstance(ban, str) else ban, *preferences) == expected


def test_a_batch_continues_as_if_the_retracted_tokens_had_never_been_written():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    words = ["", " is", " was", " be", " red", " cat", " sun", " sat"]
    config = transformers.LlamaConfig(
        vocab_size=len(words),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.5,
        eos_token_id=None,
    )
    model = transformers.LlamaForCausalLM(config).eval()

    class Tokenizer:
        def decode(self, tokens, **_):
            return "".join(words[token] + "." for token in tokens)

    prompts = torch.tensor([[0, 0, 4, 5], [6, 7, 4, 6], [0, 5, 5, 7]])
    given = {"attention_mask": (prompts > 0).long(), "max_new_tokens": 20, "pad_token_id": 0}
    api = under_bans(SimpleNamespace(model=model, tokenizer=Tokenizer()), [builtin_ban("e_prime")])
    free = model.generate(prompts, **given)
    assert find_violations(Tokenizer().decode(free.flatten()), "e_prime")
    # Each word is one token here, so suppressing those tokens has to give the same replies.
    expected = model.generate(prompts, suppress_tokens=[1, 2, 3], **given)
    assert api.model.generate(prompts, **given).sequences.tolist() == expected.tolist()
