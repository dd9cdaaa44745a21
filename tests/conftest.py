import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ["MPLBACKEND"] = "Agg"
# The tests fill the cores themselves, and idle library threads would spin against them.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def draw_other_tables(shift):
    """Give the tests' own generators other seeds, and leave the product's as they are."""
    import numpy as np  # only once its threads are limited

    unshifted = np.random.default_rng

    def default_rng(seed=None):
        if sys._getframe(1).f_globals["__name__"].startswith("tests."):
            seed = [shift, *np.ravel(seed)]
        return unshifted(seed)

    np.random.default_rng = default_rng


if shift := int(os.environ.get("ANTSIFT_TEST_SEED", 0)):
    draw_other_tables(shift)


def pytest_collection_finish():
    # Each full collection would scan the libraries' objects, and statsmodels asks for many.
    gc.freeze()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data beside the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def browser_page():
    """A Chromium page that reaches only files and loopback; `.blocked` lists what it refused."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=[
                "--disable-background-networking",
                "--disable-quic",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.blocked = []

        def only_local(route):
            if route.request.url.startswith(("file:", "http://127.0.0.1:")):
                route.continue_()
            else:
                page.blocked.append(route.request.url)
                route.abort()

        page.route("**/*", only_local)
        yield page
        browser.close()
