import pytest
from playwright.sync_api import expect

from tests.browser.helpers import box, button, log_in, send
from tests.support.model import Hold, delta_event, events, say

CODE = 'def greet(name):\n\treturn f"<b>chào {name}</b> &amp;"  # ' + "wide " * 40
WIDE = " + ".join(f"x_{{{n}}}" for n in range(60))


def pasted(page):
    box(page).press("Control+V")
    return box(page)


@pytest.mark.parametrize("has_clipboard", [True, False], ids=["secure", "plain-http"])
def test_code_is_in_colour_and_is_copied_exactly(page, server, model, has_clipboard):
    if not has_clipboard:
        page.add_init_script("delete Navigator.prototype.clipboard")
    model.script("show", say(f"```python\n{CODE}\n```"))
    log_in(page, server)
    send(page, "show")
    block = page.locator(".prose:not(.draft) .copyable")
    plain = block.locator("code").evaluate("code => getComputedStyle(code).color")
    expect(block.locator(".c-keyword").first).not_to_have_css("color", plain)
    page.wait_for_load_state()
    button(block, "Copy").press("Enter")
    expect(page.locator("#copied")).to_have_text("Copied")
    expect(button(block, "Copy")).to_be_focused()
    expect(pasted(page)).to_have_value(CODE)


def test_code_can_be_copied_while_the_reply_streams(page, server, model):
    hold = Hold()
    parts = "```sh\nls -l", " | wc\n```\nSo $x^2$"
    first, second = (delta_event({"content": part}) for part in parts)
    model.script("show", events(first, hold, second, Hold()))
    log_in(page, server)
    send(page, "show")
    copy = page.locator(".draft .copy")
    copy.focus()
    hold.release()
    expect(page.locator(".draft msup")).to_be_visible()
    expect(copy).to_be_focused()
    copy.click()
    expect(page.locator("#copied")).to_have_text("Copied")
    expect(pasted(page)).to_have_value("ls -l | wc")


def test_maths_is_typeset_and_a_wide_formula_scrolls_by_itself(page, server, model):
    text = f"It costs $5 and $10: \\(\\frac{{a}}{{b}}\\)\n\n$$\n{WIDE}\n$$\n\\({WIDE}\\)"
    model.script("show", say(text))
    log_in(page, server)
    send(page, "show")
    reply = page.locator(".message .prose:not(.draft)")
    expect(reply).to_contain_text("It costs $5 and $10")
    above, below = (each.bounding_box() for each in reply.locator("mfrac mi").all())
    assert above["y"] + above["height"] <= below["y"]
    expect(reply.locator(".maths")).to_have_count(3)
    for wide in reply.locator(".maths").all()[1:]:
        assert wide.evaluate("box => (box.scrollLeft = 50, box.scrollLeft)") > 0
