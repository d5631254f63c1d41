"""Goes through a page's slides by keyboard, and measures each."""

MEASURE = """slide => {
    const size = text => parseFloat(getComputedStyle(text).fontSize);
    const labels = [...slide.querySelectorAll("svg text")].filter(text => text.textContent);
    const parts = slide.querySelectorAll("svg.marks, button, label, .wfe-question, .wfe-feedback");
    const isOff = ({ right, bottom }) => right > innerWidth + 1 || bottom > innerHeight + 1;
    const question = slide.querySelector(".wfe-question");
    return {
        name: `${slide.ariaLabel}: ${question.textContent.slice(0, 40)}`,
        state: slide.innerText,
        question: size(question),
        label: Math.min(...labels.map(text => size(text) * text.getScreenCTM().a || Infinity)),
        isCutOff: [...parts].some(part => isOff(part.getBoundingClientRect())),
    };
}"""


def each_slide(page, address, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(reduced_motion="reduce")
    page.goto(address)
    page.get_by_role("button", name="Full screen").first.click()
    last = None
    while True:
        page.wait_for_timeout(200)
        slide = page.locator(".wfe-presented").evaluate(MEASURE)
        if slide == last:
            return
        yield (last := slide)
        page.keyboard.press("ArrowRight")


def faults(page, address, width, height):
    """At 1920 x 1080 a question has 36 px and a label 24, and a smaller screen is in proportion."""
    scale = height / 1080
    return [
        (slide["name"], slide["question"], round(slide["label"], 1), slide["isCutOff"])
        for slide in each_slide(page, address, width, height)
        if slide["isCutOff"] or slide["question"] < 36 * scale or slide["label"] < 23.95 * scale
    ]
