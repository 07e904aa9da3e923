"""The one way to the terminal. Names and replies are other people's text, so they stay text."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.segment import Segment

from wordtrial.errors import printable

_TICK_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 30.0


class Terminal(Console):
    """A console that reads no markup, and writes out control characters, as in `\\x1b`."""

    def __init__(self, *, soft_wrap: bool = True, stderr: bool = False, quiet: bool = False):
        super().__init__(
            markup=False,
            emoji=False,
            highlight=False,
            soft_wrap=soft_wrap,
            stderr=stderr,
            quiet=quiet,
        )

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        """Everything that is printed passes through here, be it a line, a table or a bar."""
        for text, style, control in super().render(renderable, options):
            yield Segment(text if control else self._shown(text), style, control)

    def say(self, *lines: str, style: str = "") -> None:
        """Print each text on exactly one line."""
        for line in lines:
            self.print(one_line(line), style=style, soft_wrap=True)

    def show(self, text: str) -> None:
        """Print a text of many lines exactly, with its tabs and trailing spaces."""
        self.file.write(f"{self._shown(text)}\n")

    @contextmanager
    def showing_stages(self) -> Iterator[Callable[[str, int, int], None]]:
        """A function to call with a stage, its steps done and its steps in all.

        It draws a bar on a terminal, and elsewhere prints a line for each stage.
        """
        from rich.progress import Progress

        errors = Terminal(stderr=True, quiet=self.quiet)
        has_bar = errors.is_interactive and not self.quiet
        stages: set[str] = set()
        with Progress(console=errors, transient=True, disable=not has_bar) as bar:
            task = bar.add_task("Starting", total=None)

            def show(stage: str, done: int, steps: int) -> None:
                if stage not in stages:
                    stages.add(stage)
                    bar.reset(task, description=stage, total=steps)
                    if not has_bar:
                        errors.say(f"{stage} ...")
                bar.update(task, completed=done)

            yield show

    def _shown(self, text: str) -> str:
        return printable(text).encode(self.encoding, "replace").decode(self.encoding)


def one_line(text: str) -> str:
    """The text with a space for whatever cannot be seen, so a name cannot start a line of its own.

    A minus sign becomes a hyphen, as a script that reads the line expects.
    """
    return "".join(c if c.isprintable() else " " for c in text.replace("−", "-"))


def how_many(count: int, noun: str) -> str:
    """The start of a sentence, such as "No findings" or "1 finding"."""
    return f"{count or 'No'} {noun}{'' if count == 1 else 's'}"


@contextmanager
def showing_progress(
    console: Console, describe: Callable[[], str], share_done: Callable[[], float] | None = None
) -> Iterator[None]:
    """While the body runs, show how far it is. A pipe gets a line at each tenth, or each 30 s."""
    columns = (BarColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True)
    row = bar.add_task(describe(), total=1 if share_done else None)
    share = share_done or (lambda: 0.0)
    ended = threading.Event()

    def follow() -> None:
        last_time, last_tenth = time.monotonic(), int(10 * share())
        while not ended.wait(_TICK_SECONDS):
            now, tenth = time.monotonic(), int(10 * share())
            if console.is_terminal:
                bar.update(row, completed=share(), description=describe(), refresh=True)
            elif tenth > last_tenth or now - last_time >= _SECONDS_BETWEEN_LINES:
                console.print(describe())
                last_time, last_tenth = now, tenth

    follower = threading.Thread(target=follow, daemon=True)
    with bar if console.is_terminal else nullcontext():
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()
