"""The pages, as files and in a browser that may make no outside request."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from html import unescape
from urllib.parse import unquote

import nbformat
import pandas as pd
import pytest
from commands import copy_of, run

from swarmlib import study
from swarmlib.batch.index import write_index
from swarmlib.batch.pages import as_html
from swarmlib.paths import ROOT
from swarmlib.protocol.notebooks import papers, shipped
from swarmlib.protocol.published import departures
from swarmlib.study.exhibits import Exhibits

PAGES = ["index.html", *(f"{name}/{name}.html" for name in shipped())]
in_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def page_of(*cells):
    return as_html(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# T"), *cells]), {}
    ).decode()


def test_a_page_drops_warnings_and_folders():
    warning = nbformat.v4.new_output("stream", name="stderr", text="/secret/code.py:1: UserWarning")
    given = 'datasets = ["/secret/a.csv", "iris", "C:\\\\secret\\\\b.csv"]'
    page = page_of(
        nbformat.v4.new_code_cell(given, outputs=[warning], metadata={"tags": ["injected-parameters"]})
    )
    assert "secret" not in page and all(f'"{name}"' in unescape(page) for name in ("a.csv", "iris", "b.csv"))


def test_a_users_cells_survive_bad_maths_dead_links_and_markup_in_output():
    printed = nbformat.v4.new_output("stream", name="stdout", text="\x1b[31m<script>x</script>")
    text = nbformat.v4.new_markdown_cell("## A\n\n$\\nonsense{$ and $x^2$, [mine](gone.csv)\n\n## A")
    page = page_of(text, nbformat.v4.new_code_cell("1", outputs=[printed]))
    assert "<msup>" in page and "nonsense" in page and "gone.csv" not in page and 'id="a-2"' in page
    assert "<pre>&lt;script&gt;x" in page


def test_departures_name_what_changes_a_result_and_no_folder():
    given = {"gamma": 5, "m": 2, "n_jobs": 1, "n_runs": 5, "datasets": ["/home/me/a.csv"], "sheet": "B"}
    assert departures("fafcm", given) == [
        "gamma is 5 instead of 0.9",
        "n_runs is 5 instead of the default",
        "datasets is [a.csv] instead of [iris, glass]",
        "sheet is B",
    ]


def test_without_a_history_of_cells_a_mere_variable_is_no_departure():
    namespace = {"output_dir": None, "tunable": ["gamma"], "gamma": 5.0}
    assert study.Study("fafcm", namespace).departures == ["gamma is 5.0 instead of 0.9"]


def test_a_table_keeps_its_number_and_never_takes_the_papers():
    shown = Exhibits(of_paper=True, all_formats=False, hidden=False)
    for name in ("ours", "table_1", "table_1_more", "ours"):
        shown.table(name, pd.DataFrame({"a": [1]}))
    assert [exhibit["label"] for exhibit in shown.shown.values()] == ["Table A1", "Table 1", "Table A2"]


@pytest.mark.slow
def test_an_altered_run_says_so_at_its_head_at_its_ledger_and_in_the_index(tmp_path):
    mine = copy_of("fafcm", tmp_path / "mine.ipynb", lambda code: code.replace("1e-4", "1e-3"))
    run(
        "swarmlib",
        "reproduce fafcm",
        mine,
        "-p n_runs 5 -p gamma 5 -p label $<i>$ --out",
        out := tmp_path / "out",
    )
    how, page = "gamma is 5 instead of 0.9", (out / "fafcm/fafcm.html").read_text("utf-8")
    head, *_, ledger = page[: page.index('id="FAFCM-1"')].split("<h2")
    index, stored = (out / "index.html").read_text("utf-8"), nbformat.read(out / "fafcm/fafcm.ipynb", 4)
    for text in (head, ledger, index, stored.cells[0].source):
        assert how in text and "In our published run" not in text and "$<i>" not in text
    assert "Under our default reading" not in page + index and "from 5 random starts" in page
    verdicts = re.findall(r'nowrap">([a-z ]+)</span>', head)
    assert verdicts == pd.read_csv(out / "fafcm/claims.csv").verdict.tolist()
    assert index.count("code has been edited") == 1 and "edited" not in head

    record = json.loads((out / "fafcm/run.json").read_bytes())
    del record["departures"]  # as the first release wrote it
    (out / "fafcm/run.json").write_text(json.dumps(record))
    write_index(out)
    assert (index := (out / "index.html").read_text("utf-8")).count(
        how
    ) == 2 and "an earlier release" in index


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    subprocess.run(
        [sys.executable, ROOT / "tools/build_site.py", out := tmp_path_factory.mktemp("site")], check=True
    )
    return out


@contextmanager
def browser(width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = chromium.new_page(viewport={"width": width, "height": 800}), []
        page.route(re.compile("^https?:"), lambda route: (faults.append(route.request.url), route.abort()))
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda message: faults.append(message.text)
        )  # as for a request that the page refuses
        yield page
        assert faults == []


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
def test_every_link_arrives_and_every_exhibit_has_its_parts(site, name):
    text = (path := site / name).read_text("utf-8")
    for link in re.findall(r'(?:href|src)="(?!data:)([^"]*)"', text):
        file, _, id = map(unquote, link.partition("#"))
        target = path.parent / file if file else path
        assert target.is_file() and (not id or target.read_text("utf-8").count(f' id="{id}"') == 1), link
    figures = re.findall(r"(?s)<figure.*?</figure>", text)
    assert all(re.search(r"<b>(Figure|Table) [AS]?\d+\.</b>(</a>)? [A-Z].{8,}download>", f) for f in figures)
    assert (
        sum(f.count("<img") for f in figures)
        == len(re.findall('<img [^>]*alt="[^"]{40}', text))
        == text.count("<img")
    )
    assert sum(f.count('class="dataframe"') for f in figures) == text.count('class="dataframe"')
    assert "departs from" not in text and str(ROOT) not in text


@pytest.mark.slow
@in_browser
def test_offline_on_a_phone_the_maths_is_drawn_and_nothing_overflows(site):
    formulas = 0
    with browser(360) as page:
        for name in PAGES:
            page.goto((site / name).as_uri())
            page.eval_on_selector_all("main details", "folds => folds.forEach(fold => fold.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == 360, name
            assert min(page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")) > 300
            heights = page.eval_on_selector_all(
                "math", "all => all.map(m => m.getBoundingClientRect().height)"
            )
            formulas += sum(height > 0 for height in heights)
            lines = "all => all.map(td => { const r = new Range(); r.selectNodeContents(td); return r.getBoundingClientRect().height })"  # noqa: E501
            assert max(page.eval_on_selector_all(".dataframe td:not(.long)", lines), default=0) < 25, name
            page.eval_on_selector_all("pre, code", "all => all.forEach(code => code.remove())")
            assert not re.search(r"\$|\\[a-zA-Z]{2}|\*\*", page.inner_text("main")), name
    assert formulas > 127


@pytest.mark.slow
@in_browser
@pytest.mark.parametrize("width", [1152, 1600])
def test_on_a_desktop_no_table_leaves_the_window_and_a_column_has_one_alignment(site, width):
    last_column = "all => [...new Set(all.map(cell => getComputedStyle(cell).textAlign))]"
    with browser(width) as page:
        page.goto((site / "your_optimiser/your_optimiser.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.eval_on_selector_all("#Table-1 td:last-child", last_column) == ["right"]
        page.goto((site / "your_data/your_data.html").as_uri())
        assert page.eval_on_selector_all("#Table-1 td:last-child", last_column) == ["left"]


@pytest.mark.slow
@in_browser
def test_a_reader_gets_from_a_claim_to_its_evidence_and_back(site):
    with browser(1280) as page:
        for name in papers():
            page.goto((site / "index.html").as_uri())
            claims = pd.read_csv(site / name / "claims.csv").claim
            page.locator(".claims").get_by_role("link", name=claims.iloc[-1], exact=True).click()
            page.wait_for_url(f"**/{name}.html#{claims.iloc[-1]}")
            assert all(page.locator(f"#{claim} a").count() for claim in claims)
            page.locator(f"#{claims.iloc[-1]} a").first.click()
            assert 0 <= page.locator("figure:target").bounding_box()["y"] < 100
            assert page.locator("nav a:visible").count() > 10
            assert 0 < page.locator("pre:visible").count() < page.locator("pre").count() / 5
            page.get_by_text("← All results").click()
            page.wait_for_url("**/index.html")


@pytest.mark.slow
@in_browser
def test_an_animation_plays_pauses_and_steps(site):
    with browser(1280) as page:
        page.goto((site / PAGES[1]).as_uri())
        player = page.locator(".player").first
        page.wait_for_function("document.querySelector('.player input').value > 1")
        player.get_by_text("Pause").click()
        frame, picture = int(player.get_by_label("Frame").input_value()), player.locator("img").screenshot()
        page.wait_for_timeout(600)
        assert player.locator("img").screenshot() == picture
        player.get_by_label("Step forward").click()
        assert int(player.get_by_label("Frame").input_value()) == (frame + 1) % 31
        assert player.locator("img").screenshot() != picture
