"""What lm-evaluation-harness writes with `--log_samples`: a row for each document and filter."""

import json
import re
from collections import defaultdict
from typing import Any

from wordtrial.analysis.loading.tools.trials import ToolResult, ToolResults
from wordtrial.errors import InputError
from wordtrial.files import decoded
from wordtrial.records import content_hash
from wordtrial.store.folder import Location

Json = dict[str, Any]

_DATE = r"(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)"
SAMPLES_FILE = re.compile(rf"samples_(?P<task>.+)_{_DATE}\.jsonl")
_RUN_FILE = re.compile(rf".*_{_DATE}\.json")  # `--output_path run.json` gives run_DATE.json
_NOTHING_READ = "[invalid]"
_SHAPES_THE_PROMPT = ("system_instruction", "chat_template_sha", "fewshot_as_multiturn")
# The harness's own names for being right, which need no results file to say that higher is better.
_ACCURACY = re.compile(r"(\w+_level_\w+_)?acc(_norm)?|exact_match|em|f1|math_verify|pass@\d+")


def samples_of_run(results_file: Location) -> list[Location]:
    """The files of samples that were written with this file of averages."""
    run = _RUN_FILE.fullmatch(results_file.name)
    beside = results_file.path.parent.glob(f"samples_*_{run['date']}.jsonl") if run else ()
    if not (found := [results_file.parent / path.name for path in sorted(beside)]):
        raise InputError(
            f"{results_file} holds only averages. Run lm-eval with --log_samples, and name the "
            "folder or the file of samples."
        )
    return found


def read_lm_eval(rows: list[Json], file: Location) -> ToolResults:
    """The results in the rows of a file of samples."""
    task, run = _task_and_run(file)
    config = run.get("configs", {}).get(task, {})
    higher = {one["metric"]: one.get("higher_is_better") for one in config.get("metric_list", [])}
    higher |= run.get("higher_is_better", {}).get(task, {})
    settings = content_hash(
        [run.get(key) for key in _SHAPES_THE_PROMPT], run.get("n-shot", {}).get(task)
    )
    by_document = defaultdict(list)
    for row in rows:
        by_document[row["doc_id"]].append(row)

    results = []
    for filtered in by_document.values():
        first, reply = filtered[0], filtered[0]["resps"][0][0]
        scored = {
            f"{metric},{row.get('filter', 'none')}": (row, metric)
            for row in filtered
            for metric in _metrics(row)
        }
        results.append(
            ToolResult(
                model=run.get("model_name") or run.get("model_source"),
                task=task,
                id=str(first["doc_id"]),
                content=content_hash(first["doc"]),
                fields=first["doc"] if isinstance(first["doc"], dict) else {},
                scores={name: row[metric] for name, (row, metric) in scored.items()},
                higher_is_better={
                    name: _is_higher_better(metric, higher) for name, (_, metric) in scored.items()
                },
                settings=f"system instruction and examples {settings[:6]}",
                columns={"response": reply} if isinstance(reply, str) else {},
                by_score={
                    name: {"answered": row["filtered_resps"][0] != _NOTHING_READ}
                    for name, (row, _) in scored.items()
                },
            )
        )
    return ToolResults(results)


def _task_and_run(file: Location) -> tuple[str, Json]:
    """The task's name, and the results file of the same run, or else the folder's only one."""
    named, folder = SAMPLES_FILE.fullmatch(file.name), file.path.parent
    dated = list(folder.glob(f"*_{named['date']}.json")) if named else []
    beside = dated or [
        path
        for path in folder.glob("*.json")
        if path.name.startswith("results") or _RUN_FILE.fullmatch(path.name)
    ]
    run: Json = {}
    if len(beside) == 1:
        try:
            run = dict(json.loads(decoded(beside[0].read_bytes(), beside[0]).text))
        except json.JSONDecodeError as error:
            raise InputError(f"{beside[0]} is cut short, or is not valid JSON.") from error
    if named:
        return named["task"], run
    # Early releases put the model before the task in the file's name, and people rename files.
    tasks = list(run.get("configs") or run.get("higher_is_better") or ())
    fitting = [task for task in tasks if task in file.path.stem or len(tasks) == 1]
    return max(fitting, key=len, default=file.path.stem), run


def _is_higher_better(metric: str, stated: Json) -> bool | None:
    if stated.get(metric) is not None:
        return bool(stated[metric])
    return True if _ACCURACY.fullmatch(metric) else None


def _metrics(row: Json) -> list[str]:
    """Older releases do not list them."""
    numbers = (key for key, value in row.items() if isinstance(value, int | float))
    return list(row.get("metrics") or (key for key in numbers if key not in ("doc_id", "target")))
