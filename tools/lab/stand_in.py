"""Answers a notebook while the Rust kernel is being built: it says how far the build is, and runs nothing."""

import json
import sys
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.session import Session
from messages import t

TOOLS = Path(__file__).parent
# The crates that the pinned evcxr compiles on Linux.
CRATES = 273
OURS = {"stand_in": True}
INFO = {
    "protocol_version": "5.3",
    "implementation": "stand-in",
    "implementation_version": "1",
    "banner": t("The Rust kernel is still being built."),
    "language_info": {"name": "Rust", "version": "", "mimetype": "text/rust", "file_extension": ".rs"}
    | {"pygment_lexer": "rust", "codemirror_mode": "rust"},
}
Message = dict[str, Any]


def progress(evcxr: Path) -> str:
    if evcxr.exists():
        return t("Step 2 of 2: compiling the library, which takes 1 or 2 minutes the first time.")
    log = TOOLS / "kernel-install.log"
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    begun = len({line for line in lines if "Compiling " in line})
    return t(
        "Step 1 of 2: compiling part {n} of about {all}. The whole step takes 2 to 6 minutes.", n=begun, all=CRATES
    )


def stored_outputs(notebook: Path, code: str) -> list[Message]:
    """Jupyter clears a cell as it sends it, so the picture has to be sent back."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (OSError, ValueError):
        return []
    outputs: list[Message] = next((cell.get("outputs", []) for cell in cells if "".join(cell["source"]) == code), [])
    return [output for output in outputs if output.get("metadata") != OURS]


def instead_of_running(code: str, notebook: Path, evcxr: Path) -> list[tuple[str, Message]]:
    stored = stored_outputs(notebook, code)
    text = t(
        "**Not run: the kernel is still being built.** {progress} Read on. When the terminal says that it "
        "is ready, run the cells from the top.",
        progress=progress(evcxr),
    )
    text += t(" Below is the stored result.") if stored else ""
    messages: list[tuple[str, Message]] = [("display_data", {"data": {"text/markdown": text}, "metadata": OURS})]
    for output in stored:
        if "data" in output:
            data = {kind: "".join(lines) for kind, lines in output["data"].items()}
            messages.append(("display_data", {"data": data, "metadata": {}}))
        elif "text" in output:
            messages.append(("stream", {"name": output["name"], "text": "".join(output["text"])}))
    return messages


class StandIn:
    """Holds the kernel's ports until `leave`. Jupyter then connects to the real kernel by itself."""

    def __init__(self, connection_file: Path, notebook: Path, evcxr: Path) -> None:
        connection = json.loads(connection_file.read_bytes())
        self.notebook, self.evcxr = notebook, evcxr
        self.session = Session(key=connection["key"].encode(), signature_scheme=connection["signature_scheme"])
        self.context = zmq.Context()
        kinds = {"shell": zmq.ROUTER, "control": zmq.ROUTER, "iopub": zmq.PUB}
        self.sockets = {name: self.context.socket(kind) for name, kind in kinds.items()}
        for name, socket in self.sockets.items():
            socket.bind(f"{connection['transport']}://{connection['ip']}:{connection[name + '_port']}")

    def answer_until_quiet(self) -> None:
        while waiting := zmq.select([self.sockets["shell"], self.sockets["control"]], [], [], 0.2)[0]:
            for socket in waiting:
                self.answer(socket)

    def answer(self, socket: zmq.Socket[bytes]) -> None:
        sender, request = self.session.recv(socket)
        if request is None:
            return
        kind, iopub = request["msg_type"], self.sockets["iopub"]
        self.session.send(iopub, "status", {"execution_state": "busy"}, request)
        reply: Message = {"status": "error", "ename": "NotReady", "evalue": INFO["banner"], "traceback": []}
        if kind == "execute_request":
            for name, content in instead_of_running(request["content"]["code"], self.notebook, self.evcxr):
                self.session.send(iopub, name, content, request)
            # After an error, "Run All" would leave the later cells cleared. With no count, a cell stays at [*].
            reply = {"status": "ok", "execution_count": 0}
        elif kind == "kernel_info_request":
            reply = {"status": "ok", **INFO}
        elif kind in ("interrupt_request", "shutdown_request"):
            reply = {"status": "ok", **request["content"]}
        if kind.endswith("_request"):
            self.session.send(socket, kind.removesuffix("request") + "reply", reply, request, ident=sender)
        self.session.send(iopub, "status", {"execution_state": "idle"}, request)
        if kind == "shutdown_request":
            self.leave()
            sys.exit()

    def leave(self) -> None:
        self.context.destroy(linger=1000)
