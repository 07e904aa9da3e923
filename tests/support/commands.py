"""Running the real `inspect` and `wordtrial` commands."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def command_line(program, *arguments):
    return [str(Path(sys.executable).parent / program), *map(str, arguments)]


def run(program, *arguments, cwd=ROOT, stdin=None):
    """The finished process, with stderr folded into its `stdout`."""
    return subprocess.run(
        command_line(program, *arguments),
        cwd=cwd,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"COLUMNS": "200"},
        timeout=600,
    )
