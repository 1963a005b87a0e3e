"""Tests that need Python, a browser or a network. They run the release build."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from served_book import driven as driven
from served_book import site as site

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("TRANSFORMER_STEPS", ROOT / "target/release/transformer-steps"))
RELEASES = ["96d4e2e", "477a24e"]


def steps(*arguments, code=0, **options):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def released(commit, folder):
    """Writes a release's source."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode and (ROOT / ".git/shallow").exists():
        pytest.skip(f"a shallow clone lacks {commit}; run `git fetch --unshallow`")
    assert archive.returncode == 0, archive.stderr
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="session")
def browser():
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path, args=flags, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def screenshots(tmp_path_factory):
    """Set SCREENSHOTS to a folder to keep them."""
    return Path(os.environ.get("SCREENSHOTS") or tmp_path_factory.mktemp("screenshots"))
