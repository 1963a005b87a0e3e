"""Runs notebooks on the real kernel, and fails on a compile error, a panic or an `Err`.

The kernel reports a panic or an `Err` only on standard error, and calls the cell a success. So anything on standard
error counts as a failure here, except a download's progress. A cell whose metadata has `needs_model` is skipped, with
a message, where that model cannot be fetched.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
import zlib
from pathlib import Path

import nbformat
from jupyter_core.utils import run_sync
from kernel import CHECKING
from messages import t
from nbclient import NotebookClient
from nbformat import NotebookNode

CELL_SECONDS = 1800
WARM_UP = """:dep transformer-steps = { path = "..", default-features = false }
use transformer_steps::prelude::*;
let x: Matrix = random_matrix(2, 2, 0)?;"""


def say(line: str) -> None:
    print(line, flush=True)


def is_progress(output: NotebookNode) -> bool:
    return output.get("name") == "stderr" and all(
        re.match(r"downloading \S+: \d+%|\s*Compiling \S+ v", line) for line in output.text.splitlines()
    )


def failure_in(cell: NotebookNode) -> str:
    errors = [
        "\n".join(output.traceback) or output.evalue if output.output_type == "error" else output.text
        for output in cell.outputs
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    return re.sub(r"\x1b\[[0-9;]*m", "", "".join(errors))


def tidy(cell: NotebookNode) -> None:
    """Drops progress lines, and joins the single lines that the kernel sends."""
    outputs: list[NotebookNode] = []
    for output in (output for output in cell.outputs if not is_progress(output)):
        if outputs and output.output_type == "stream" and outputs[-1].get("name") == output.name:
            outputs[-1].text += output.text
        else:
            outputs.append(output)
    cell.outputs = outputs


def run(notebook: NotebookNode, name: str, folder: Path) -> bool:
    client = NotebookClient(
        notebook, kernel_name="rust", timeout=CELL_SECONDS, startup_timeout=600, allow_errors=True, record_timing=False
    )
    client.reset_execution_trackers()
    seconds: list[float] = []
    started = time.monotonic()
    environment = {**os.environ, "JPY_SESSION_NAME": name, CHECKING: "1"}
    with client.setup_kernel(cwd=str(folder), env=environment, stdout=subprocess.DEVNULL):
        assert client.kc is not None
        answer = client.wait_for_reply(client.kc.kernel_info())
        if answer is None or "evcxr" not in answer["content"].get("implementation", ""):
            raise RuntimeError(t("the Rust kernel did not answer"))
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type != "code" or not cell.source.strip():
                continue
            stored = list(cell.outputs), cell.execution_count
            client.execute_cell(cell, index, execution_count=len(seconds) + 1)
            seconds.append(time.monotonic() - started - sum(seconds))
            # Standard error travels apart from the reply, and can come after it.
            time.sleep(0.05)
            cell.outputs += late_errors(client)
            tidy(cell)
            failure = failure_in(cell)
            if "needs_model" in cell.metadata and failure.startswith(f"{cell.metadata.needs_model}: "):
                say(t("skipped {name}, code cell {n}: {why}", name=name, n=len(seconds), why=failure.strip()))
                cell.outputs, cell.execution_count = stored
            elif failure:
                say(t("FAILED {name}, code cell {n}:", name=name, n=len(seconds)) + f"\n{cell.source}\n---\n{failure}")
                return False
    later = t(", later cells' median {time} s", time=f"{statistics.median(seconds[1:]):.1f}") if seconds[1:] else ""
    whole, first = f"{sum(seconds):.0f}", f"{sum(seconds[:1]):.1f}"
    say(t("ok     {name}: {whole} s; start and first cell {first} s", name=name, whole=whole, first=first) + later)
    return True


def late_errors(client: NotebookClient) -> list[NotebookNode]:
    assert client.kc is not None
    channel, outputs = client.kc.iopub_channel, []
    while run_sync(channel.msg_ready)():
        message = run_sync(channel.get_msg)()
        if message["msg_type"] == "stream":
            outputs.append(nbformat.v4.output_from_msg(message))
    return outputs


def save(notebook: NotebookNode, path: Path) -> None:
    """The checksum lets a test notice code that changed after its outputs were made."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    notebook.metadata["outputs_made_from"] = zlib.crc32(code.encode())
    partial = path.with_suffix(".partial")
    nbformat.write(notebook, partial)
    partial.replace(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--warm-up", action="store_true")
    parser.add_argument("--save", action="store_true")
    parser.add_argument("only", nargs="*")
    arguments = parser.parse_intermixed_args()
    if arguments.warm_up:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(WARM_UP)])
        return int(not run(notebook, "<warm-up>", arguments.folder))
    paths = sorted(
        path for path in arguments.folder.glob("*.ipynb") if path.name.startswith(tuple(arguments.only or [""]))
    )
    missing = [start for start in arguments.only if not any(path.name.startswith(start) for path in paths)]
    if missing or not paths:
        print(t("no notebook's name begins with {names}", names=t(" or ").join(missing)), file=sys.stderr)
        return 1
    passed = 0
    for path in paths:
        try:
            notebook = nbformat.read(path, as_version=4)
            ran = run(notebook, path.name, arguments.folder)
        except (ValueError, RuntimeError, TimeoutError) as error:
            say(t("FAILED {name}: {why}", name=path.name, why=error))
            continue
        passed += ran
        if ran and arguments.save:
            save(notebook, path)
    say(t("notebooks: {passed} passed, {failed} failed", passed=passed, failed=len(paths) - passed))
    return int(passed < len(paths))


if __name__ == "__main__":
    sys.exit(main())
