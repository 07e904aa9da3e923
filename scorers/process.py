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
        process = self._process if self._process and self._process.poll() is None else self._start()
        assert process.stdout is not None
        print(request, file=process.stdin, flush=True)
        return str(process.stdout.readline())

    def _start(self) -> subprocess.Popen[str]:
        self._end()
        # Run as a file, since importing this package would import Inspect too.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-B", str(self._script)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        if not (self._process.stdout and self._process.stdout.readline()):
            raise RuntimeError(f"{self._script.name} did not start, so replies cannot be scored.")
        return self._process

    def _end(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
