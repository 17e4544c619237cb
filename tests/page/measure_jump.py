"""The figure in docs/web.md. It runs only when named: `pytest -s tests/page/measure_jump.py`."""

import os
from statistics import median

_CLICK_TO_PAINT = """() => new Promise((done) => {
    const start = performance.now();
    const look = () => document.querySelector(".hit")
        ? setTimeout(() => done(performance.now() - start))
        : requestAnimationFrame(look);
    document.querySelector(".row").click();
    look();
})"""


def test_opening_5000_messages_at_a_hit(page):
    times = []
    for _ in range(21):
        page.goto("/#/search?q=quokka")
        page.wait_for_selector(".row")
        page.wait_for_timeout(300)  # As a reader would, so that the list has been painted.
        times.append(page.evaluate(_CLICK_TO_PAINT))
    print(f"median {median(times):.0f} ms, from {min(times):.0f} to {max(times):.0f}")
    print(f"load average {os.getloadavg()[0]:.1f}")
