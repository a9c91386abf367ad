"""How long the opinion page takes to play to its end, and how often it redraws: `python benchmarks/browser.py`."""

import re
import shutil
import subprocess
import sys
import time

from playwright.sync_api import expect, sync_playwright

COUNT = """() => {
    window.redraws = 0;
    document.addEventListener("load", event => { window.redraws += event.target.tagName === "IMG" }, true);
}"""

if __name__ == "__main__":
    words = [sys.executable, "-m", "intergroup.app.cli", "app", "--port=0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1600, "height": 900}
        )
        page.goto(re.search(r"http://\S+", server.stdout.readline())[0] + "/opinion")
        page.get_by_role("button", name="Step", exact=True).click(timeout=90_000)
        expect(page.locator(".status")).to_contain_text("Step 1.", timeout=90_000)
        page.evaluate(COUNT)
        started = time.perf_counter()
        page.get_by_role("button", name="▶").click()
        expect(page.locator(".status")).to_contain_text("Step 500.", timeout=300_000)
        seconds, redraws = time.perf_counter() - started, page.evaluate("redraws")
        print(f"{seconds:.1f} s to the last step, {redraws} redraws, {redraws / seconds:.1f} a second")
        if sys.argv[1:]:
            page.screenshot(path=sys.argv[1])
        server.terminate()
