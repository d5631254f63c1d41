"""A lesson that is closed and opened again is live, and keeps the learner's progress."""

import sys

import pytest
from playwright.sync_api import expect

from tests.browser.harness import SHOWN, fates
from tests.integration.learner import own_course
from tests.integration.programs import running
from workflowsedu.labs.lessons import batches

LESSON = "04-batches.ipynb"


@pytest.mark.parametrize("closing", ["Close Tab", "Close and Shut Down Notebook"])
def test_a_closed_lesson_opens_live_again(visit, tmp_path, closing):
    page = visit.page
    with own_course(visit, tmp_path) as server:
        visit.open(server, LESSON)
        visit.lab().get_by_role("button", name="3", exact=True).click()
        expect(visit.lab().get_by_role("button", name="✓ One error")).to_be_visible()

        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu-itemLabel", has_text=closing).click()
        if "Shut Down" in closing:
            page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.locator(SHOWN)).to_have_count(0)
        page.locator(".jp-DirListing-item", has_text=LESSON).dblclick()
        visit.wait_until_open()

        lab = visit.free_play()
        expect(lab.get_by_role("button", name="✓ One error")).to_be_visible()
        lab.get_by_role("slider", name="Batch size").press("ArrowRight")
        expect(lab.locator(".wfe-chart")).to_contain_text("7 never started")
        assert fates(lab) == [batches.lab.run(batch_size=11).fates()]


RELOADS, SLOWER = 20, 3


def test_two_used_lessons_survive_many_reloads_on_a_busy_machine(visit, tmp_path):
    page = visit.page
    with own_course(visit, tmp_path) as server:
        visit.open(server, "06-rate-limits.ipynb")
        visit.free_play()
        visit.command("docmanager:open", path=LESSON)
        visit.wait_until_open()
        visit.free_play()
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
        with running(sys.executable, "-c", "while True: pass"):
            for _ in range(RELOADS):
                page.reload()
                for lesson in ("06-rate-limits.ipynb", LESSON):
                    page.get_by_role("tab", name=lesson).click()
                    visit.wait_until_open()
                    expect(page.locator(SHOWN)).to_have_attribute("data-labs", "live")
                    expect(visit.lab().locator(".wfe-current")).to_contain_text("Free play")
