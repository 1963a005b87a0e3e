"""`lab` as a learner meets it: new notebooks, a real browser and the real kernel."""

import base64
import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.request
import zlib
from pathlib import Path

import nbformat
import pytest
from conftest import BINARY, RELEASES, ROOT, released, steps
from playwright.sync_api import expect

TOOLS = Path(os.environ.get("TRANSFORMER_STEPS_HOME") or Path.home() / ".local/share/transformer-steps")
SETUP = ':dep transformer-steps = { path = "..", default-features = false }\nuse transformer_steps::prelude::*;'


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """CI names its own course folder, whose library is built already."""
    folder = Path(os.environ.get("STEPS_COURSE") or tmp_path_factory.mktemp("lab") / "我的 课程")
    if folder.exists():
        shutil.rmtree(folder / "notebooks")
    return folder


@contextlib.contextmanager
def lab(course, *flags, **environment):
    command = [BINARY, "lab", course, "--no-browser", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, **environment}) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def open_notebook(browser, address, name):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    workspace = f"/lab/workspaces/{name[:2]}-{time.time_ns()}/tree/notebooks/{name}"
    page.goto(address.replace("/lab/tree/notebooks/00-the-task", workspace))
    expect(page.locator(".jp-Notebook h1")).to_be_visible(timeout=60_000)
    return page


def ready(course):
    return TOOLS / f"builds/ready-{zlib.crc32(os.fsencode(course)):08x}"


@contextlib.contextmanager
def as_on_the_first_day(course):
    """Lets the set-up finish, and then hides that it has."""
    with (TOOLS / "set-up.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    hidden = ready(course).rename(TOOLS / "builds/hidden")
    try:
        yield
    finally:
        hidden.rename(ready(course))


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()


def test_a_typed_sentence_is_drawn_while_another_notebook_runs(browser, course, tmp_path, screenshots):
    with lab(course, JUPYTER_DATA_DIR=str(tmp_path)) as address:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(address.split("/lab/")[0] + "/api/contents")
        with as_on_the_first_day(course):
            first = open_notebook(browser, address, "00-the-task")
            expect(first.get_by_text("Rust | Idle")).to_be_visible(timeout=60_000)
            picture, too_early = first.locator(".jp-OutputArea img").first, first.get_by_text("Step 2 of 2")
            stored = picture.get_attribute("src")
            for image in (picture, first.locator(".jp-MarkdownOutput img").first):
                expect(image).not_to_have_js_property("naturalWidth", 0)
            run_all(first)
            expect(too_early.nth(1)).to_be_attached(timeout=60_000)
            expect(picture).to_have_attribute("src", stored)
            expect(first.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=60_000)
            first.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTop = 900")
            first.screenshot(path=screenshots / "too-early.png")

        page = open_notebook(browser, address, "04-self-attention")
        cell = page.locator(".jp-CodeCell", has_text="let mine")
        while not cell.is_visible():
            page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTop += 400")
            page.wait_for_timeout(200)
        hidden = "editors => editors.filter(editor => editor.scrollWidth > editor.clientWidth + 1).length"
        assert page.locator(".jp-CodeCell .cm-scroller").evaluate_all(hidden) == 0, "long lines wrap"
        cell.locator(".cm-line").first.click()
        page.keyboard.press("Home")
        page.keyboard.press("Shift+End")
        page.keyboard.insert_text('let mine: Sentence = lexicon.embed("a walrus eats 米饭 then it sleeps")?;')
        run_all(first)
        run_all(page)

        deadline, svg = time.monotonic() + 1500, ""
        while "walrus*" not in svg:
            assert time.monotonic() < deadline
            page.wait_for_timeout(500)
            sources = cell.locator("img").evaluate_all("images => images.map(image => image.src)")
            svg = "".join(base64.b64decode(source.split(",")[1]).decode() for source in sources)
        assert "米饭" in svg
        cell.scroll_into_view_if_needed()
        page.screenshot(path=screenshots / "lab.png")
        expect(first.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=300_000)
        expect(first.locator(".jp-InputPrompt", has_text=re.compile("[1-9]")).first).to_be_attached()
        expect(too_early).to_have_count(0)
        expect(first.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    assert not list(tmp_path.iterdir()), "the user's own Jupyter folder is left alone"


def test_it_starts_again_without_a_network_and_keeps_edits(course):
    steps("lab", course, "--check", "--only", "01")
    edited = course / "notebooks/02-attention-weights.ipynb"
    edited.write_text(edited.read_text().replace("The question", "My question"))
    started = time.monotonic()
    with lab(course, CARGO_NET_OFFLINE="true", PIP_NO_INDEX="1") as address:
        print(f"a second start took {time.monotonic() - started:.1f} s")
        assert urllib.request.urlopen(address.replace("/lab/tree/", "/api/contents/")).status == 200
    assert "My question" in edited.read_text()


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ('let n: usize = "three";', "mismatched types"),
        ("assert_eq!(1 + 1, 3);", "panicked"),
        ("MultiHead::seeded(512, 7, 0)?;", "7 heads"),
    ],
)
def test_check_fails_on_a_compile_error_a_panic_and_an_err(course, cell, said):
    (course / "notebooks").mkdir(parents=True, exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in (SETUP, cell)])
    nbformat.write(notebook, course / "notebooks/bad.ipynb")
    out = steps("lab", course, "--check", "--only", "bad", code=1).stdout
    assert "FAILED bad.ipynb, code cell 2" in out and said in out


def test_a_check_runs_on_the_real_kernel_whatever_another_lab_does(course, tmp_path):
    steps("lab", course, "--check", "--only", "01,99", code=1)
    cell = nbformat.v4.new_code_cell
    for name, code in [("two-a", "let n: usize = 1;"), ("two-b", 'panic!("it really ran");')]:
        nbformat.write(nbformat.v4.new_notebook(cells=[cell(code)]), course / f"notebooks/{name}.ipynb")
    stamp, command = ready(course).read_bytes(), [BINARY, "lab", course, "--check", "--only", "two"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as check:
        # As when another lab rebuilds this course's library between two notebooks.
        first = check.stdout.readline()
        with as_on_the_first_day(course):
            time.sleep(4)
        rest = check.stdout.read()
    assert (first[:2], check.returncode, "it really ran" in rest) == ("ok", 1, True)

    other = subprocess.Popen([BINARY, "lab", tmp_path / "other", "--check"], stderr=subprocess.PIPE, text=True)
    with other:
        next(line for line in other.stderr if "Building the library" in line)
        other.send_signal(signal.SIGINT)
    assert ready(course).read_bytes() == stamp


def test_both_editions_run_in_one_folder_on_one_build(browser, course, screenshots):
    builds = TOOLS / "builds"
    steps("lab", course, "--check", "--only", "01")
    before = sorted(builds.iterdir()), ready(course).stat().st_mtime
    path = course / "notebooks/zh/01-keys-values-queries.ipynb"
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    nbformat.write(notebook, path)
    assert "1 个通过" in steps("lab", course, "--language", "zh", "--check", "--save", "--only", "01").stdout
    assert "X 给出值和键" in path.read_text()
    assert (sorted(builds.iterdir()), ready(course).stat().st_mtime) == before

    with lab(course, "--language", "zh") as address, as_on_the_first_day(course):
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.goto(address.replace("/lab/tree/", f"/lab/workspaces/zh-{time.time_ns()}/tree/"))
        expect(page.locator(".jp-Notebook h1")).to_contain_text("任务", timeout=60_000)
        expect(page.locator(".jp-MarkdownOutput img").first).not_to_have_js_property("naturalWidth", 0)
        expect(page.get_by_text("Rust | Idle")).to_be_visible(timeout=60_000)
        run_all(page)
        expect(page.get_by_text("没有运行：内核还在构建").first).to_be_attached(timeout=60_000)
        page.screenshot(path=screenshots / "chinese.png")


def write_only(course):
    """A tools folder that cannot be made stops `lab` once it has written the course."""
    environment = {**os.environ, "TRANSFORMER_STEPS_HOME": f"{__file__}/tools"}
    assert "cannot write to" in steps("lab", course, "--check", code=1, env=environment).stderr


@pytest.mark.parametrize("commit", RELEASES)
def test_a_course_of_a_release_runs_its_edited_library_and_then_moves_on(commit, course, tmp_path):
    """Last, since it leaves a build of another library. In the same folder, only the library itself is built again."""
    write_only(course)
    current, release = json.loads((course / ".written.json").read_text()), released(commit, tmp_path)
    for folder in ("src", "notebooks", "locales"):
        shutil.rmtree(course / folder)
    tools = ("src/main.rs", "src/embedded.rs", "src/home.rs", "src/cli/", "src/lab/", "src/classroom/", "src/bin/")
    paths = [path for folder in ("src", "notebooks", "models", "locales") for path in (release / folder).rglob("*.*")]
    files = {path.relative_to(release).as_posix(): path.read_bytes() for path in paths}
    files = {name: content for name, content in files.items() if not name.startswith(tools)}
    # The first release kept a manifest for its course. Later ones cut it from their own, and a fixture has the result.
    is_first = commit == RELEASES[0]
    manifest = release / "src/lab/library.toml" if is_first else ROOT / f"tests/fixtures/course-{commit}.toml"
    files["Cargo.toml"] = manifest.read_bytes()
    for name, content in files.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_bytes(content)
    (course / ".written.json").write_text(json.dumps({name: zlib.crc32(content) for name, content in files.items()}))
    edited = course / "src/steps/context.rs"
    edited.write_text(edited.read_text().replace("    product(v, alpha)", "    Ok(product(v, alpha)? * 2.0)"))
    cell = "assert_eq!(context_vectors(&array![[3.0]], &array![[1.0]])?, array![[6.0]]);"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in (SETUP, cell)])
    nbformat.write(notebook, course / "notebooks/mine.ipynb")

    assert "stays at that release" in steps("lab", course, "--check", "--only", "mine").stderr
    if is_first:
        assert "还没有中文版" in steps("lab", course, "--language", "zh", "--check", code=1).stderr

    edited.unlink()
    write_only(course)
    assert {name: zlib.crc32((course / name).read_bytes()) for name in current} == current
    assert (
        not (course / ("src/math" if is_first else "src/models/backward")).exists()
        and (course / "notebooks/mine.ipynb").exists()
    )


def test_a_codespace_is_let_in_with_the_token_and_no_other_address_is(course):
    if not (Path(os.environ.get("TRANSFORMER_STEPS_HOME", "")) / "jupyter/config/jupyter_server_config.py").exists():
        pytest.skip("`.devcontainer/steps.sh prepare` has not been run")
    with lab(course, CODESPACE_NAME="mine", GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN="example") as address:

        def ask(host, query):
            headers = {"Host": host, "Origin": f"https://{host}"}
            url = f"{address.split('/lab/')[0]}/api/contents?{query}"
            return urllib.request.urlopen(urllib.request.Request(url, headers=headers)).headers

        token = address.split("?")[1]
        assert ask("mine-8888.example", token)["Access-Control-Allow-Origin"] == "https://mine-8888.example"
        for host, query in [("mine-8888.example", ""), ("other-8888.example", token)]:
            with pytest.raises(urllib.error.HTTPError, match="403"):
                ask(host, query)
