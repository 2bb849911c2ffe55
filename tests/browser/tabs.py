"""A tab of Chromium or of Firefox, driven through the same few calls.

Playwright drives only its own build of Firefox, so the installed one is spoken to in WebDriver BiDi. It gets one
smoke test, and has only the calls which that needs.
"""

import contextlib
import itertools
import json
import re
import shutil
import subprocess

from axe_playwright_python.sync_playwright import Axe
from helpers import require_browser, wait_until
from websockets.sync.client import connect

DESKTOP, PHONE = (1360, 800), (390, 700)


def serious_violations(page):
    """What axe finds inaccessible on a page of Chromium, with every fold open."""
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    serious = (found for found in Axe().run(page).response["violations"] if found["impact"] in ("serious", "critical"))
    return [(found["id"], node["html"]) for found in serious for node in found["nodes"]]


class Tab:
    """`faults` gathers the errors that its pages' scripts raise."""

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((one) => one.textContent)")

    def ask(self, selector, expression):
        """The value of an expression about `one`, the first element that the selector finds."""
        return self.run(f"((one) => {expression})(document.querySelector({json.dumps(selector)}))")

    def wait_for(self, expression):
        wait_until(lambda: self.run(f"Boolean({expression})"))

    def middle_of(self, selector, text=""):
        """Scrolls to the first element of the selector that has the text, and says where it is."""
        return self.run(f"""(async () => {{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const one = all.find((one) => one.textContent.includes({json.dumps(text)}));
            one.scrollIntoView({{block: "center", inline: "nearest"}});
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
            const box = one.getBoundingClientRect();
            return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
        }})()""")

    def click(self, selector, text=""):
        self.click_at(*self.middle_of(selector, text))

    def fill(self, selector, text):
        self.click(selector)
        for sign in text:
            self.press(sign)

    def choose(self, name, value):
        self.ask(f"select[name={name}]", f"(one.value = '{value}', one.dispatchEvent(new Event('change')))")

    def back(self):
        self.run("new Promise((done) => (addEventListener('popstate', () => setTimeout(done)), history.back()))")


class Chromium(Tab):
    def __init__(self, page):
        self.page, self.faults = page, []
        page.on("pageerror", lambda error: self.faults.append(error.message))
        self.open, self.run, self.click_at = page.goto, page.evaluate, page.mouse.click
        self.press = page.keyboard.press

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def download(self, selector, text):
        with self.page.expect_download() as download:
            self.click(selector, text)
        return download.value.path()


class Firefox(Tab):
    def __init__(self, socket):
        self._socket, self._ids, self.faults = socket, itertools.count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def open(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def run(self, expression):
        as_json = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        answer = self._send("script.evaluate", expression=as_json, target={"context": self._context}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def click_at(self, x, y):
        presses = ({"type": event, "button": 0} for event in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)

    def press(self, key):
        self._act("key", {"type": "keyDown", "value": key}, {"type": "keyUp", "value": key})


@contextlib.contextmanager
def firefox(folder):
    program = require_browser(shutil.which("firefox-esr") or shutil.which("firefox"), "`firefox-esr` or `firefox`")
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with (
        (log := folder / "log").open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            wait_until(lambda: "ws://" in log.read_text())
            with connect(re.search(r"ws://\S+", log.read_text())[0] + "/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
