"""The report on census, and a click in the explorer on alarm, against the times that we promise."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bayesnets as bn
from experiments.benchmarks.harness import Row, network_file, seconds

# Each click is timed until the frame that shows its answer has been painted.
CLICKS = """async () => {
  const main = document.querySelector("main"), bars = document.querySelectorAll(".bar"), times = [];
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  for (let turn = 0; turn < 30; turn++) {
    const start = performance.now();
    bars[(turn * 37) % bars.length].click();
    await new Promise((done) => new MutationObserver(
      () => main.ariaBusy === "false" && done()).observe(main, { attributes: true }));
    await frame();
    times.push((performance.now() - start) / 1000);
    await new Promise((done) => setTimeout(done, 200));
  }
  return times;
}"""


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        yield from reports(Path(name))
        yield from clicks(Path(name))


def reports(folder: Path) -> Iterator[Row]:
    command = [sys.executable, "-c", "from bayesnets.app.cli import main; main()", "report"]
    command += ["census", "--target", "income", "-o", str(folder / "report.html")]
    for case, more in {"census": [], "census, with an audit": ["--protected", "sex"]}.items():
        job = partial(subprocess.run, command + more, check=True, capture_output=True)
        yield Row("the report command, whole process", case, seconds(job, budget=2), 10, "goal", 1)


def clicks(folder: Path) -> Iterator[Row]:
    if (program := shutil.which("chromium")) is None:
        print("There is no chromium on the PATH, so clicks are not timed.", file=sys.stderr)
        return
    from playwright.sync_api import sync_playwright

    alarm = bn.load(network_file("alarm", folder))
    with sync_playwright() as tools, bn.explore(alarm, wait=False, open_browser=False) as served:
        browser = tools.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1440, "height": 820})
        page.goto(served.url)
        page.wait_for_selector('main[aria-busy="false"]')
        times = page.evaluate(CLICKS)
    for case, time in {"median": statistics.median(times), "slowest": max(times)}.items():
        yield Row("click to repaint", f"alarm, {case} of {len(times)}", time, 0.1, "goal", 1)
