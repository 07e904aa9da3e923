import pytest

from wordtrial.scorers.process import HelperProcess

ECHO = """
import json, os, signal, sys, time
print("ready", flush=True)
for line in sys.stdin:
    if json.loads(line) == "exit":
        break
    if json.loads(line) == "interrupt":
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(1)
    print(line.strip(), flush=True)
"""


@pytest.fixture
def echo(tmp_path):
    (tmp_path / "echo.py").write_text(ECHO)
    return HelperProcess(tmp_path / "echo.py")


def test_a_helper_that_ends_gives_no_answer_and_is_started_again(echo):
    assert [echo.ask(one) for one in (False, "exit", [1])] == [False, None, [1]]


def test_the_answer_to_an_interrupted_question_is_not_taken_for_the_next(echo):
    with pytest.raises(KeyboardInterrupt):
        echo.ask("interrupt")
    assert echo.ask("next") == "next"


def test_a_helper_that_cannot_start_is_an_error_and_not_a_wrong_answer(tmp_path):
    (tmp_path / "broken.py").write_text("raise SystemExit")
    with pytest.raises(RuntimeError, match=r"broken\.py did not start"):
        HelperProcess(tmp_path / "broken.py").ask(1)
