"""Starts the Rust kernel for one notebook. usage: kernel.py EVCXR_JUPYTER CONNECTION_FILE

Until `lab` has built the kernel and this course's library, a stand-in answers, or a check waits. Each notebook then
gets a build folder of its own, because two kernels in one folder overwrite each other's code. It starts as a copy of
the finished build, and stays.
The lessons on language models need the same extra crates, so they take turns in the same folders. So do a
lesson's two editions, which have the same name.
"""

import hashlib
import itertools
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from messages import LANGUAGE

BUILDS = Path(__file__).parent / "builds"
TEMPLATE = BUILDS / "template"
READY = "TRANSFORMER_STEPS_READY"
CHECKING = "TRANSFORMER_STEPS_CHECKING"


def try_lock(path: Path) -> int | None:
    """The lock lasts until this descriptor is closed, or the kernel ends."""
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        os.close(descriptor)
        return None
    os.set_inheritable(descriptor, True)
    return descriptor


def lock_template() -> int:
    """Another course's `lab` may be building in it."""
    while (descriptor := try_lock(TEMPLATE.with_suffix(".lock"))) is None:
        time.sleep(0.1)
    return descriptor


def finished_build() -> bytes | None:
    """The stamp that `lab` leaves for this course."""
    try:
        return Path(os.environ[READY]).read_bytes()
    except FileNotFoundError:
        return None


def link_or_copy(source: str, target: str) -> None:
    """The compiler replaces these large files and never writes into them, so folders can share them."""
    Path(target).unlink(missing_ok=True)
    if source.endswith((".rlib", ".rmeta")):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)
    else:
        shutil.copy2(source, target)


def copy_build(source: Path, folder: Path) -> None:
    """Over what is there, so that a notebook keeps the extra crates it built."""
    locks = shutil.ignore_patterns(".cargo-*lock")
    shutil.copytree(source, folder, copy_function=link_or_copy, ignore=locks, dirs_exist_ok=True)


def copy_unless_building(source: Path, folder: Path) -> None:
    locks = [try_lock(path) for path in source.rglob(".cargo-lock")]
    if locks and None not in locks:
        try:
            copy_build(source, folder)
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
    for descriptor in filter(None, locks):
        os.close(descriptor)


def folder_for(notebook: str, stamp: bytes) -> Path:
    path = Path(Path(notebook).name)
    is_shared = path.is_file() and b'features = [\\"language-models\\"]' in path.read_bytes()
    name = "language-models" if is_shared else hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]
    folders = (BUILDS / f"{name}-{number}" for number in itertools.count())
    folder = next(folder for folder in folders if try_lock(folder.with_suffix(".lock")) is not None)
    if is_shared and not folder.exists():
        copy_unless_building(BUILDS / f"{name}-0", folder)
    copied = folder / "copied-from"
    if not copied.exists() or copied.read_bytes() != stamp:
        lock = lock_template()
        copy_build(TEMPLATE, folder)
        os.close(lock)
        copied.write_bytes(stamp)
    return folder


def wait_for_the_build(connection_file: str, notebook: str, evcxr: str) -> bytes:
    while (stamp := finished_build()) is None and CHECKING in os.environ:
        time.sleep(0.1)
    if stamp is not None:
        return stamp
    # Here, so that an ordinary start does not pay for loading Jupyter's libraries.
    from stand_in import StandIn

    stand_in = StandIn(Path(connection_file), Path(Path(notebook).name), Path(evcxr))
    while (stamp := finished_build()) is None:
        stand_in.answer_until_quiet()
    stand_in.leave()
    return stamp


def main() -> None:
    evcxr, connection_file = sys.argv[1:]
    notebook = os.environ.get("JPY_SESSION_NAME", "")
    # A figure's labels are in its notebook's language, whichever edition `lab` opened.
    os.environ[LANGUAGE] = "zh" if Path.cwd().name == "zh" else "en"
    if notebook == "<warm-up>":
        lock_template()
        folder = TEMPLATE
    else:
        folder = folder_for(notebook, wait_for_the_build(connection_file, notebook, evcxr))
    folder.mkdir(exist_ok=True)
    for name in ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "RUST_BACKTRACE"):
        os.environ.pop(name, None)
    # evcxr reads the user's own start-up file and rewrites the kernel.json that it finds; show it neither.
    nowhere = str(folder / "nowhere")
    os.environ.update(EVCXR_TMPDIR=str(folder), EVCXR_CONFIG_DIR=nowhere, JUPYTER_PATH=nowhere)
    # The settings of the program's own allocator.rs, so that a cell's next pass pays for no page faults.
    for name, value in {"TRIM_THRESHOLD": 1 << 30, "TOP_PAD": 64 << 20, "MMAP_THRESHOLD": 32 << 20}.items():
        os.environ.setdefault(f"MALLOC_{name}_", str(value))
    # Cells link to Rust's standard library by a relative path, which holds only from a folder as shallow as /tmp.
    libraries = subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip()
    loader = {"darwin": "DYLD_FALLBACK_LIBRARY_PATH", "win32": "PATH"}.get(sys.platform, "LD_LIBRARY_PATH")
    os.environ[loader] = os.pathsep.join(filter(None, [libraries, os.environ.get(loader)]))
    command = [evcxr, "--control_file", connection_file]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(evcxr, command)


if __name__ == "__main__":
    main()
