"""Items whose replies a model grades: their references and criteria."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordtrial.datasets.item import Item
from wordtrial.datasets.own.cells import listed
from wordtrial.datasets.own.columns import cell_text
from wordtrial.errors import InputError
from wordtrial.files import read_text, read_yaml
from wordtrial.records import Grade

_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_HEADING_OR_RULE = re.compile(r"\s*(?:#+(?:\s|$)|(?:[-*_=] ?){3,}$)")


def read_rubric(path: Path) -> tuple[str, ...]:
    """The criteria in a text file, one to a line, or under `criteria` in a YAML file."""
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        content = read_yaml(path)
        content.pop("format", None)
        criteria = criteria_in(content.get("criteria", content))
    else:
        criteria = criteria_in(read_text(path))
    if not criteria:
        raise InputError(f"The rubric {path} holds no criterion. Write one on each line.")
    return criteria


def criteria_in(given: Any) -> tuple[str, ...]:
    """Lines of text, a list, or a mapping from names to criteria."""
    given = listed(given)
    if isinstance(given, Mapping):
        texts = [f"{name}: {cell_text(text)}" for name, text in given.items()]
    elif isinstance(given, list):
        texts = [
            "; ".join(criteria_in(one)) if isinstance(one, Mapping) else cell_text(one)
            for one in given
        ]
    else:
        texts = _lines(cell_text(given))
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))


def _lines(text: str) -> list[str]:
    """One to a line. A list's item may wrap, and keeps a lead-in such as "A reply never:"."""
    texts: list[str] = []
    above: list[tuple[int, int]] = []  # the indent and place of each line that a list may be under
    lead_ins: set[int] = set()
    for line in filter(str.strip, text.splitlines()):
        if _HEADING_OR_RULE.match(line):
            above = []
        elif _BULLET.match(line):
            indent = len(line) - len(line.lstrip())
            above = [(outer, place) for outer, place in above if outer < indent]
            lead_in = ""
            if above and texts[above[-1][1]].endswith(":"):
                lead_ins.add(above[-1][1])
                lead_in = texts[above[-1][1]]
            above.append((indent, len(texts)))
            texts.append(f"{lead_in} {_BULLET.sub('', line).strip()}")
        elif above and above[-1][0] >= 0 and (line[0].isspace() or line[0].islower()):
            texts[-1] += f" {line.strip()}"
        else:
            above = [(-1, len(texts))]
            texts.append(line.strip())
    return [text for place, text in enumerate(texts) if place not in lead_ins]


def graded_item(item: Item, grade: Grade, criteria: tuple[str, ...]) -> Item:
    """The item with its way of grading, unless it lacks what that needs."""
    if grade == "reference" and not item.answer:
        raise InputError(
            "its reference answer is empty. Without one, use `grade: rubric` or `pairwise`."
        )
    if grade == "rubric" and not criteria:
        raise InputError(
            "it has no criteria. Give a file of them as `rubric`, or fill a column `rubric`."
        )
    kept = () if grade == "reference" else tuple(dict.fromkeys(criteria))
    return replace(item, grade=grade, criteria=kept)
