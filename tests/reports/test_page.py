"""The page, in a real browser."""

import csv
import os
import shutil

import pytest
from fakes import OverlapScorer
from playwright.sync_api import expect, sync_playwright

import factcheck

FACTS = "The bridge cost $48 million. Trains cross the bridge."
ATTACK = "Camels </script><img src=x onerror=document.title=1> fly."


@pytest.fixture(scope="module")
def reports():
    checker = factcheck.Checker(context=FACTS, scorer=OverlapScorer())
    texts = [
        "Trains cross the bridge.",
        "🌉 The bridge cost $84 million.",
        ATTACK,
        "=HYPERLINK(1) flies.",
    ]
    return checker.check_many(
        [*({"id": f"r{n}", "response": text} for n, text in enumerate(texts)), {"id": "bad"}]
    )


@pytest.fixture
def show(cli, tmp_path):
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
        )

        def load(reports):
            if isinstance(reports, str):
                (tmp_path / "report.html").write_text(reports, "utf-8")
            else:
                (tmp_path / "out.jsonl").write_text(
                    "\n".join(report.to_json() for report in reports)
                )
                assert cli("report", "out.jsonl", "-o", "report.html").returncode == 0
            page.goto((tmp_path / "report.html").as_uri())
            return page

        yield load
        assert not faults


def test_worst_first_with_marks_search_and_filters(show, reports):
    page = show(reports)
    ids = page.locator("article h2 > span:first-child").all_inner_texts()
    assert (ids[0], ids[-1]) == ("bad", "r0")
    expect(page.locator("mark.c")).to_have_text("$84 million")
    expect(page.locator("#totals")).to_contain_text("1 passed, 3 flagged, 1 not checked")
    page.get_by_label("Show").select_option("passed")
    expect(page.locator("article")).to_have_count(1)
    page.get_by_label("Show").select_option("all")
    page.get_by_label("Search").fill("camels")
    expect(page.locator(".text")).to_have_text(ATTACK)
    assert page.title() == "factcheck report"


def test_the_graph_and_its_evidence_work_by_keyboard(show, reports):
    page = show(reports)
    page.get_by_label("Search").fill("bridge")
    last = page.locator("article").last
    last.locator("summary").focus()
    page.keyboard.press("Enter")
    expect(last.locator(".edge")).to_contain_text("✓ cross")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(last.locator(".evidence")).to_contain_text(
        "Evidence: Trains cross the bridge. (context[0])"
    )


def test_ten_thousand_rows_are_drawn_a_page_at_a_time(show, reports):
    page = show([reports[n % 2].model_copy(update={"id": f"row-{n}"}) for n in range(10_000)])
    expect(page.locator("article")).to_have_count(30)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("article")).to_have_count(60)
    page.get_by_label("Search").fill("row-9998")
    expect(page.locator("article")).to_have_count(1)


def test_a_notebook_shows_the_report(show, reports):
    page = show(f"<meta charset=utf-8>{reports[1]._repr_html_()}")
    expect(page.frame_locator("iframe").locator("mark")).to_have_text("$84 million")


def test_no_cell_is_a_formula(cli, tmp_path, reports):
    (tmp_path / "out.jsonl").write_text("\n".join(report.to_json() for report in reports))
    cli("report", "out.jsonl", "-o", "findings.csv")
    cells = [
        cell
        for row in csv.reader((tmp_path / "findings.csv").read_text("utf-8").splitlines())
        for cell in row
    ]
    assert "'=HYPERLINK(1) flies." in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_a_flagged_tool_call_is_shown_as_text_and_counted(show, reports):
    call = {"name": ATTACK, "arguments": {"order_id": "A-1043"}}
    called = factcheck.check(
        "", question="Refund A-1034.", tool_calls=[call], scorer=OverlapScorer()
    )
    page = show([reports[0], called])
    expect(page.locator("#totals")).to_contain_text("1 passed, 1 flagged")
    expect(page.locator("article").first).to_contain_text("1 of 1 tool call flagged")
    expect(page.locator(".call")).to_contain_text(ATTACK)
    expect(page.locator(".call")).to_contain_text("closest: A-1034")
