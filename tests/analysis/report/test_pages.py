"""A report from logs in which every name and text is hostile, as each kind of reader opens it."""

import csv
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.trial_logs import make_logs, save_log, write_study_record
from tests.support.trials import simulate_trials
from wordtrial.analysis.report import write_report
from wordtrial.errors import printable
from wordtrial.records import ARM_KEY, REWRITTEN_TEXT_KEY, SOURCE_TEXT_KEY

MARKUP = '<img src=x onerror="window.hit=1"><script>window.hit=1</script></pre> [a](b) | **c**'
MODEL = f"=model {MARKUP}"
TASK = "@$\\frac{a$ <i>task\x1b 任務"
ARM = "-$\\oops$ <u>arm & co"
REPLY = f"It is {MARKUP}\n```\n# heading\n{'unbroken' * 80}\r=1+1\nANSWER: A"
PROMPT = f"\nFirst line\n```\n{MARKUP} {{{{ 7 * 7 }}}}"
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def as_rewrite(log):
    log.eval.metadata[ARM_KEY] |= {"rewrite": "anglish", "rejected": {"lost": MARKUP}}
    for sample in log.samples:
        sample.metadata[SOURCE_TEXT_KEY] = f"A residence {MARKUP}"
        sample.metadata[REWRITTEN_TEXT_KEY] = f"A house {MARKUP}"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    arms = ["control", "anglish", "e_prime", "no_have", ARM]
    trials = simulate_trials(conditions=arms, models=[MODEL], tasks=[TASK, "b"], items=8, trials=1)
    trials = trials.assign(response=REPLY, item=f"+{MARKUP}" + trials["item"])
    for log in make_logs(trials, system_prompt=PROMPT):
        if log.eval.metadata[ARM_KEY]["condition"] == "anglish":
            as_rewrite(log)
        save_log(log, folder / "trials")
    write_study_record(trials, folder, primary=[("e_prime", "control")])
    assert write_report(folder, folder / "report", responses=True).failures == ()
    return folder / "report"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


def test_the_page_in_a_browser(out, browser, tmp_path):
    alone = tmp_path / "report.html"
    shutil.copy(out / "report.html", alone)
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(alone.as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert complaints == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".verdicts li").nth(1).bounding_box()["y"] < 700
    assert page.locator("a[href='papers.html']").bounding_box()["y"] < 300
    assert (
        page.locator(".verdicts li", has_text="e_prime").locator(".tag").inner_text() == "planned"
    )
    assert page.evaluate(
        "[...document.links].every(a => !a.hash || document.querySelector(a.hash))"
    )

    assert "The rewrite of 2 items was rejected" in page.locator(".verdicts").inner_text()
    assert page.locator("script, u, [onerror]").count() == 0
    assert page.locator(".claim b", has_text=ARM).count() == 1
    assert page.locator("#methods pre").first.text_content() == PROMPT
    assert set(page.locator(".text mark").all_text_contents()) == {"is"}
    assert set(page.locator(".text del").all_text_contents()) == {"residence "}
    assert set(page.locator(".text ins").all_text_contents()) == {"house "}
    assert set(page.locator(".halves .text").all_text_contents()) == {printable(REPLY)}

    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    left, right = page.locator("#examples details").first.locator(".halves > div").all()
    for width, side_by_side in ((1500, True), (360, False)):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (left.bounding_box()["y"] == right.bounding_box()["y"]) == side_by_side

    page.set_viewport_size({"width": 390, "height": 844})
    first = page.locator(".verdict").first.bounding_box()
    assert first["y"] + first["height"] < 844
    cells = page.locator("#effects table").first.locator("td:nth-child(2)").all()
    assert {cell.inner_text() for cell in cells} <= {"helps", "hurts", "inconclusive"}
    for verdict in (*page.locator(".verdict").all(), *cells):
        box = verdict.bounding_box()
        assert box["x"] + box["width"] <= 390


def test_plots_show_names_as_typed(out):
    forest, heat_map = (
        list(ElementTree.parse(out / f"figures/{name}.svg").getroot().itertext())
        for name in ("forest", "heat_map")
    )
    assert ARM in forest
    assert {ARM, TASK.replace("\x1b", " ")} <= set(heat_map)


def test_markdown_holds_no_markup_of_anyone_elses(out):
    parser = MarkdownIt("commonmark").enable("table")
    blocks = parser.parse((out / "report.md").read_text(encoding="utf-8"))
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    tags = {token.content.strip("</>") for token in tokens if token.type.startswith("html")}
    assert tags == {"br", "strong", "del", "ins"}
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens]
    assert all((out / target).is_file() for target in filter(None, targets))
    texts = {token.content for token in tokens}
    assert {ARM, f"{PROMPT}\n"} <= texts
    assert any(MODEL in text for text in texts)
    assert "heading" not in texts


def test_no_cell_of_a_csv_file_starts_a_formula(out):
    cells = set()
    for path in out.rglob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            cells |= {cell for row in csv.reader(file) for cell in row}
    assert {f"'{MODEL}", f"'{ARM}", printable(f"'{TASK}"), printable(REPLY)} <= cells
    for cell in cells:
        if cell.startswith(("=", "+", "-", "@")):
            assert float(cell) <= 0


def test_no_text_file_holds_a_control_character(out):
    for path in out.rglob("*.*"):
        if path.suffix != ".pdf":
            text = path.read_bytes().decode().replace("\r\n", "\n")
            assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f]", text), path


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_tables_and_figures_compile(out, tmp_path):
    body = [rf"\input{{{path}}}\par" for path in sorted(out.glob("tables/*.tex"))]
    body += [rf"\includegraphics{{{path}}}\par" for path in sorted(out.glob("figures/*.pdf"))]
    assert {"effects.tex", "forest.pdf"} <= {path.name for path in out.glob("*/*")}
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([start, *body, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert ran.returncode == 0, ran.stdout[-1500:]
