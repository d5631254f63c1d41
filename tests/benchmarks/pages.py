"""What a reader waits for in a lesson's page, and in the static site."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import workflowsedu as wf
from tests.benchmarks.notebooks import PLAY, redraw_ms
from tests.benchmarks.timing import timed
from tests.browser.harness import PICTURE, Visit, launch, serve_folder
from workflowsedu.files import NOTEBOOKS
from workflowsedu.labs.pages.site import lessons_in


def lessons():
    """Each lesson as a page, opened from a file"""
    yield "Lesson", "Export, s", "kB", "Ready after, s", "Control to picture, ms", "Frames/s"
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = launch(playwright)
        for lesson in lessons_in(NOTEBOOKS):
            took, file = timed(
                wf.export, lesson.path, Path(scratch, "lesson.html"), clock=time.perf_counter
            )
            with Visit(browser) as visit:
                start = time.perf_counter()
                visit.page.goto(file.as_uri())
                lab = visit.page.locator(".wfe-lab").first
                lab.locator(PICTURE).first.wait_for()
                ready = time.perf_counter() - start
                lab.locator(".wfe-tabs button").last.click()
                redraw = redraw_ms(visit, lab) if lab.locator(".wfe-inputs label").count() else ""
                size = f"{file.stat().st_size / 1000:,.0f}"
                yield (
                    lesson.path.stem,
                    f"{took:.1f}",
                    size,
                    f"{ready:.1f}",
                    redraw,
                    lab.evaluate(PLAY),
                )


def static_site():
    """The static site over loopback, from a new browser each time"""
    yield "Text after, s", "First live picture after, s"
    with tempfile.TemporaryDirectory() as site, sync_playwright() as playwright:
        build = [sys.executable, NOTEBOOKS.parent / "binder" / "build_lite.py", site]
        subprocess.run(build, check=True, capture_output=True)
        with serve_folder(site) as address:
            for _ in range(3):
                page = launch(playwright).new_page(viewport={"width": 1366, "height": 768})
                start, seconds = time.perf_counter(), []
                page.goto(address)
                for shown in (".jp-RenderedMarkdown h1", PICTURE):
                    page.wait_for_function(f"document.querySelector('{shown}')")
                    seconds.append(f"{time.perf_counter() - start:.1f}")
                page.context.browser.close()
                yield seconds


TABLES = (lessons, static_site)
