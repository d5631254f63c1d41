"""A whole lesson as a page: learning from it, linking to it, presenting it, and on a phone."""

import re

import pytest
from playwright.sync_api import expect

import workflowsedu as wf
from tests.browser import slides
from tests.browser.harness import fates
from workflowsedu.files import NOTEBOOKS
from workflowsedu.labs.catalog import labs
from workflowsedu.labs.lessons import batches

CLIPPED = (
    "each => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1"
)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    path = tmp_path_factory.mktemp("lesson") / "batches.html"
    assert wf.export(NOTEBOOKS / "04-batches.ipynb", path).stat().st_size < 4_000_000
    return path.as_uri()


def button(within, name):
    return within.get_by_role("button", name=name)


def test_steps_tick_when_answered_and_are_still_ticked_the_next_day(visit, lesson):
    page = visit.page
    page.goto(lesson)
    lab = page.locator(".wfe-lab").first
    expect(lab).not_to_contain_text("never started", use_inner_text=True)
    lab.get_by_role("button", name="3", exact=True).click()
    expect(lab.get_by_role("status")).to_contain_text("Right.")
    expect(lab.locator(".wfe-chart")).to_contain_text("6 never started")
    button(lab, "Next →").click()
    lab.get_by_label("Event that fails").press("ArrowLeft")
    lab.get_by_label("Event that fails").press("ArrowLeft")
    expect(button(lab, "✓ Nine missed")).to_be_visible()
    page.goto(lesson)
    expect(button(lab, "✓")).to_have_count(2)
    expect(lab.locator("[aria-current]")).to_contain_text("Nine missed")


def test_two_tabs_keep_each_others_progress(browser, lesson):
    with browser.new_context(reduced_motion="reduce") as context:
        first, second = context.new_page(), context.new_page()
        for page in first, second:
            page.goto(lesson)
        first.get_by_role("button", name="3", exact=True).click()
        button(second, "One error stopped the rest").click()
        first.reload()
        expect(button(first, "✓")).to_have_count(2)


def test_a_link_ticks_nothing_and_names_a_value_that_the_page_lacks(visit, lesson):
    page = visit.page
    page.goto(f"{lesson}#lab=batches&step=2&set.failing_event=2")
    expect(page.get_by_text("The earlier the error")).to_be_visible()
    expect(button(page, "✓")).to_have_count(0)
    page.goto(f"{lesson}#lab=batches&step=2&set.failing_event=77")
    expect(page.get_by_text("Event that fails: 77, which this page does not have")).to_be_visible()


def test_the_address_brings_back_the_step_the_settings_and_the_moment(visit, lesson):
    page = visit.page
    page.goto(lesson)
    page.emulate_media(reduced_motion="reduce")
    lab = page.locator(".wfe-lab").first
    button(lab, "Nine missed").click()
    lab.get_by_label("Event that fails").press("ArrowRight")
    expect(lab.locator(".wfe-chart")).to_contain_text("5 never started")
    lab.get_by_role("slider", name="Time").press("Home")
    page.wait_for_url(re.compile("&t=0$"))
    link, caption = page.url, lab.locator(".wfe-captions").inner_text()
    page.goto("about:blank")
    page.goto(link)
    expect(lab.locator(".wfe-captions")).to_have_text(caption, use_inner_text=True)
    assert fates(lab) == [batches.lab.run(failing_event=5).fates()]


def test_the_keys_go_through_the_slides_also_after_a_click(visit, lesson):
    page = visit.page
    page.emulate_media(reduced_motion="reduce")
    page.goto(lesson)
    lab = page.locator(".wfe-lab").first
    button(lab, "Full screen").click()
    page.keyboard.press("ArrowRight")
    expect(lab.get_by_role("status")).to_contain_text("The answer is “3”.")
    page.keyboard.press("Space")
    expect(lab.locator(".wfe-question")).to_have_text(batches.lab.steps[1].text)
    lab.get_by_label("Event that fails").click()
    page.keyboard.press("ArrowRight")
    expect(lab.locator(".wfe-chart")).to_contain_text("8 never started")
    button(lab, "Close").click()
    expect(button(lab, "Full screen")).to_be_visible()


@pytest.mark.parametrize("screen", [(1920, 1080), (1280, 720)])
def test_every_slide_fits_and_can_be_read_from_the_back(visit, lesson, screen):
    assert slides.faults(visit.page, lesson, *screen) == []


def test_on_a_phone_the_picture_is_under_its_control_and_buttons_suit_a_thumb(visit, lesson):
    page = visit.page
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{lesson}#lab=batches&step=2")
    lab = page.locator(".wfe-lab").first
    expect(lab.locator(".wfe-leads svg")).to_be_visible()
    control, picture = (lab.locator(each).bounding_box() for each in (".wfe-inputs", ".wfe-leads"))
    assert 0 <= picture["y"] - control["y"] - control["height"] < 20
    assert min(each.bounding_box()["height"] for each in lab.locator("button:visible").all()) >= 44


@pytest.mark.parametrize("width", [390, 700])
def test_no_step_is_clipped_in_a_narrow_column(visit, lesson, width):
    page = visit.page
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(reduced_motion="reduce")
    page.goto(lesson)
    lab = page.locator(".wfe-lab").first
    for step in batches.lab.all_steps:
        button(lab, step.title).click()
        if step.options:
            button(lab, "Skip").click()
        expect(lab.locator(".wfe-story")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert not any(each.evaluate(CLIPPED) for each in lab.locator(".wfe-story *").all())


@pytest.mark.parametrize("name", [name for name, lab in labs().items() if lab.goals])
def test_an_exported_challenge_can_be_solved(visit, tmp_path, name):
    page, lab = visit.page, labs()[name]
    page.emulate_media(reduced_motion="reduce")
    page.goto(wf.export(lab, tmp_path / "a.html").as_uri())
    button(page, lab.all_steps[-1].title).click()
    expect(page.get_by_role("img", name="Not met").first).to_be_visible()
    for control, value in lab.answer.items():
        field, text = (
            page.get_by_label(lab.control(control).label, exact=True),
            lab.control(control).text(value),
        )
        if field.get_attribute("type") == "checkbox":
            field.set_checked(value)
            continue
        if field.get_attribute("type") != "range":
            field.select_option(label=text)
            continue
        field.press("Home")
        for _ in range(int(field.get_attribute("max"))):
            if field.get_attribute("aria-valuetext") != text:
                field.press("ArrowRight")
    expect(page.get_by_text("✓ Solved.")).to_be_visible()
