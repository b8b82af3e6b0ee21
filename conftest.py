"""What the tests and the examples in the docs share."""

import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import bayesnets as bn

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _examples(request, doctest_namespace):
    """Examples know `bn` and `pd`, and write their files in a scratch folder."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(bn=bn, pd=pd)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture(scope="session")
def samples():
    """The folder that holds public files: `tables/`, `networks/` and `data/`."""
    if not os.environ.get("BAYESNETS_SAMPLES"):
        pytest.skip("set BAYESNETS_SAMPLES to a folder of public sample files")
    return Path(os.environ["BAYESNETS_SAMPLES"]).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report
