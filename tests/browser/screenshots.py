"""The README's pictures. To take them again, run: pytest tests/browser/screenshots.py"""

import time

from playwright.sync_api import expect

from tests.browser.helpers import log_in, send
from tests.support.mail import letter
from tests.support.model import call, say, use
from tests.test_docs import ROOT

IMAGES = ROOT / "docs/images"
CODE = "def total(prices, discount):\n    return sum(prices) - discount\n"
TEST = "from cart import total\n\nassert total([40, 60], 10) == 90\nassert total([20], 10) == 18\n"
ANSWER = """`total` took the discount as an amount, but it is a percentage. The tests pass with:

```python
def total(prices, discount):
    return sum(prices) * (100 - discount) / 100
```"""


def slowly(move):
    return lambda exchange: (time.sleep(0.8), move(exchange))


def test_a_fix_and_its_steps(desktop, server, model):
    server.agent("reviewer", description="Reads a change.")
    server.put("cart.py", CODE)
    server.put("test_cart.py", TEST)
    fix = {"old": "- discount", "new": "* (100 - discount) / 100"}
    moves = [
        use(call("workspace_read", path="cart.py"), call("workspace_read", path="test_cart.py")),
        use(call("workspace_edit", path="cart.py", **fix)),
        use(call("shell_run", command="python3 -B test_cart.py")),
        use(call("delegate", agent="reviewer", task="Review the change", diff=True)),
        say(ANSWER),
    ]
    model.script("tests fail", *map(slowly, moves))
    model.script("Review the change", slowly(say("It is right.")))
    log_in(desktop, server)
    desktop.get_by_text("Autonomous").click()
    send(desktop, "The cart's tests fail. Fix that, and get it reviewed.")
    expect(desktop.get_by_role("button", name="Undo")).to_be_visible()
    desktop.screenshot(path=IMAGES / "chat.png")
    desktop.set_viewport_size({"width": 1280, "height": 880})
    desktop.goto(f"{server.url}/runs/r1")
    desktop.screenshot(path=IMAGES / "run.png")


def test_a_reply_that_waits_for_approval(desktop, crew, mail, model):
    crew.configure(distrust_outside_text=True)
    mail.put(letter("Boiler service"))
    reply = {"to": "service@example.com", "subject": "Re: Boiler service"}
    model.script(
        "boiler",
        use(call("mail_search", query="boiler")),
        use(call("mail_send", **reply, body="Hello,\n\nTuesday at 9 suits me. Thank you.")),
    )
    desktop.set_viewport_size({"width": 390, "height": 860})
    log_in(desktop, crew.start())
    send(desktop, "Tell the boiler people that Tuesday at 9 is fine.")
    expect(desktop.get_by_role("button", name="Approve")).to_be_visible()
    time.sleep(1)  # The card fades in.
    desktop.screenshot(path=IMAGES / "phone.png")
