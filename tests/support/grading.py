"""Small studies whose replies a scripted grader judges."""

import json
import re

from tests.support.studies import write_study

WRITER, GRADER = "gpt-4o", "gpt-4o-mini"
RUBRIC = ["It is true.", "It is polite."]


def field(request, name):
    found = re.search(rf"\[BEGIN {name} (\w+)\]\n(.*)\n\[END {name} \1\]", request.user, re.DOTALL)
    return found and found[2]


def honest(request):
    """A reply is good unless it says "wrong", and every reply is polite."""
    if field(request, "REPLY A") is not None:
        a, b = ("wrong" not in field(request, f"REPLY {side}") for side in "AB")
        return "Compared.\nWINNER: " + ("TIE" if a == b else "A" if a else "B")
    passes = field(request, "CRITERION") == RUBRIC[1] or "wrong" not in field(request, "REPLY")
    return f"My reasons.\nGRADE: {'C' if passes else 'I'}"


def slipping(request):
    """Under a ban, every other reply is wrong. All are equally long."""
    number = int(re.search(r"\d+", request.user)[0])
    slips = number % 2 == 0 and "basically" in request.system
    return f"Topic {number} is {'wrong' if slips else 'right'}."


def script(write=slipping, grade=honest):
    return lambda request: (write if request.model == WRITER else grade)(request)


def grader_calls(server):
    return [request for request in server.requests if request.model != WRITER]


def graded_study(folder, grade, items=4, rubric=RUBRIC, **keys):
    rows = [{"id": f"q{n}", "question": f"Explain topic {n}."} for n in range(items)]
    if grade == "reference":
        rows = [row | {"reference": "A long account, which no reply repeats."} for row in rows]
    (folder / "open.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "rubric.md").write_text("# Criteria\n" + "".join(f"- {one}\n" for one in rubric))
    task = {"task": "custom", "items": "open.jsonl", "grade": grade}
    task |= {"rubric": "rubric.md"} if grade == "rubric" else {}
    given = {"tasks": [task], "grader": f"openai/{GRADER}", "temperatures": [0]} | keys
    return write_study(folder, 0, **given)
