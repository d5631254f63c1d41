"""Whole commands, by the clock, from a cold start."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import workflowsedu as wf
from tests.benchmarks.notebooks import PLAY, redraw_ms
from tests.benchmarks.timing import best_seconds
from tests.benchmarks.workloads import one_long_line
from tests.browser.harness import Visit, launch
from workflowsedu.files import DATA
from workflowsedu.labs.catalog import labs


def seconds(*arguments, rounds=5):
    """The best of a few rounds."""

    def run():
        done = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr  # `check` exits with 1 if it has findings.

    [best] = best_seconds(run, rounds=rounds, clock=time.perf_counter)
    return f"{best:.2f}"


def commands():
    """Commands"""
    yield "Command", "Seconds"
    yield "`import workflowsedu`", seconds("-c", "import workflowsedu")
    yield "`workflowsedu --help`", seconds("-m", "workflowsedu", "--help")
    yield "`workflowsedu run batches`", seconds("-m", "workflowsedu", "run", "batches")
    folder = Path(os.environ.get("OKTA_EXPORTS", DATA / "samples"))
    largest = max(folder.rglob("*.f*"), key=lambda path: path.stat().st_size)
    size = f"{largest.stat().st_size / 1000:,.0f} kB"
    yield f"`workflowsedu check`, {size}", seconds("-m", "workflowsedu", "check", largest)


def exports():
    """`workflowsedu export`"""
    yield "What", "Format", "Seconds", "kB"
    with tempfile.TemporaryDirectory() as scratch:
        one_long_line(1000).save(saved := Path(scratch, "500 calls.json"))
        jobs = [("batches", suffix) for suffix in (".html", ".png", ".svg", ".md", ".gif")]
        for target, suffix in [*jobs, (saved, ".html"), (saved, ".png")]:
            file = Path(scratch, f"out{suffix}")
            took = seconds("-m", "workflowsedu", "export", target, "-o", file, rounds=2)
            yield Path(target).stem, suffix, took, f"{file.stat().st_size / 1000:,.0f}"


def pages():
    """Exported pages in Chromium"""
    yield "Lab", "kB", "Ready after, s", "Control to picture, ms", "Frames/s"
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = launch(playwright)
        for name in ("batches", "queues", "timeouts-safety", "rate-limits", "streaming"):
            file = wf.export(labs()[name], Path(scratch, f"{name}.html"))
            with Visit(browser, height=1200) as visit:
                start = time.perf_counter()
                visit.page.goto(file.as_uri())
                visit.page.locator("svg text").last.wait_for()
                ready, page = time.perf_counter() - start, visit.page.locator("main")
                size = f"{file.stat().st_size / 1000:,.0f}"
                yield name, size, f"{ready:.1f}", redraw_ms(visit, page), page.evaluate(PLAY)


TABLES = (commands, exports, pages)
