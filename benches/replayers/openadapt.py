"""The job in openadapt-flow: recorded once, then replayed for each row under its at-most-once ledger."""

import csv
import os
import sys
import tempfile
from pathlib import Path

from openadapt_flow.backends.playwright_backend import PlaywrightBackend
from openadapt_flow.compiler import compile_recording
from openadapt_flow.ir import Workflow
from openadapt_flow.recorder import Recorder
from openadapt_flow.runtime.replayer import Replayer
from openadapt_flow.transaction import IdempotencyLedger
from playwright.sync_api import Page, sync_playwright

URL = sys.argv[1]
BUNDLE = Path("bundle")
STEPS = [("#add", None), ("[name=code]", ("Code", "SAMPLE")), ("[name=name]", ("Name", "Nordlys")), ("form button", None)]


def record(page: Page) -> None:
    page.goto(URL)
    recorder = Recorder(PlaywrightBackend(page), "recording", app_url=URL)
    for selector, entry in STEPS:
        box = page.locator(selector).bounding_box()
        recorder.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if entry:
            recorder.type_text(entry[1], param=entry[0])
    compile_recording(recorder.finish(), BUNDLE, name="add")


with sync_playwright() as playwright, open("rows.csv") as rows:
    page = playwright.chromium.launch(executable_path=os.environ["BROWSER"]).new_page()
    if not BUNDLE.exists():
        record(page)
    ledger = IdempotencyLedger("ledger/claims.db")
    for row in csv.DictReader(rows):
        if ledger.lookup(row["Code"]) is None:
            page.goto(URL)
            replayer = Replayer(PlaywrightBackend(page), idempotency_ledger=ledger)
            run = Path(tempfile.mkdtemp(dir="."))
            report = replayer.run(Workflow.load(BUNDLE), params=row, bundle_dir=BUNDLE, run_dir=run, idempotency_key=row["Code"])
            print(row["Code"], report.transaction_outcome, [step.error for step in report.results if step.error])
