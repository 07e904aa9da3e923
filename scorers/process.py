"""A helper process for work that might never end, which only ending a process can interrupt."""

import atexit
import json
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any


class HelperProcess:
    """Runs a script that prints "ready", and then answers each line of JSON with another.

    The script keeps its own time limit, and exits when that is up. It starts on first use, and
    again after it has ended.
    """

    def __init__(self, script: Path) -> None:
        self._script = script
        self._process: subprocess.Popen[str] | None = None
        self._one_at_a_time = threading.Lock()
        atexit.register(self._end)

    def ask(self, request: object) -> Any:
        """The script's answer, or None if it ended without one."""
        with self._one_at_a_time:
            line = ""
            try:
                line = self._exchange(json.dumps(request, default=str))
            finally:
                if not line:  # after Ctrl-C, its late answer would be taken for the next one
                    self._end()
            return json.loads(line) if line else None

    def _exchange(self, request: str) -> str:
        is_new = self._process is None or self._process.poll() is not None
        if self._process is None or is_new:
            self._end()
            # Run as a file, since importing this package would import Inspect too.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-B", str(self._script)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        if is_new and not answers.readline():
            raise RuntimeError(f"{self._script.name} did not start, so replies cannot be scored.")
        print(request, file=requests, flush=True)
        return answers.readline()

    def _end(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
