"""Frames a second on the pages that move, in headless Chromium without a GPU: `python benchmarks/browser.py`.

A picture that has come to rest is not drawn again, so only frames in motion count. With a path as its argument, it
also writes the opinion page there as an animation.
"""

import io
import re
import shutil
import subprocess
import sys

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

TIME_FRAMES = """() => {
    window.gaps = [];
    let last = null;
    document.addEventListener("drawn", ({ detail: isMoving }) => {
        if (last) gaps.push(performance.now() - last);
        last = isMoving && performance.now();
    });
}"""


def button(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def timed(page: Page) -> str:
    page.evaluate(TIME_FRAMES)
    button(page, "Play")
    page.locator(".verdict").wait_for(timeout=120_000)
    gaps = np.array(page.evaluate("gaps"))
    return f"{1000 / gaps.mean():.0f} frames a second, and 95% of {len(gaps)} within {np.quantile(gaps, 0.95):.0f} ms"


def animate(page: Page, path: str) -> None:
    frames = []
    for _ in range(36):
        page.wait_for_timeout(300)
        frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize((960, 540), Image.LANCZOS))
        button(page, "Step")
    colors = frames[-1].quantize(64)
    first, *rest = (frame.quantize(palette=colors, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=[900, *[170] * (len(rest) - 1), 2200], loop=0)


def visit(site: str) -> None:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(viewport={"width": 1280, "height": 720})
        for name in ("opinion", "hiring", "allocation"):
            page.goto(f"{site}/{name}")
            print(f"{name}: {timed(page)}", flush=True)
        for path in sys.argv[1:]:
            page.goto(f"{site}/opinion")
            animate(page, path)


if __name__ == "__main__":
    words = [sys.executable, "-m", "intergroup.app.cli", "app", "--port=0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            visit(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
