"""usage: python -I -S harness NUMPYS_FOLDER, in a folder with the file `inputs`.

`outputs` gets an empty line, and then a line of JSON for each job. The book calls jobs.py without this file.
"""

import importlib
import json
import os
import sys
import threading
import time
from pathlib import Path

MOST_BYTES = 512 << 20


def end_after(seconds: int) -> None:
    time.sleep(seconds)
    os._exit(1)


def main() -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # No other package may be imported, so that a mark does not depend on what the machine has.
    sys.path.append(sys.argv[1])
    jobs = importlib.import_module("jobs")
    harness, *sys.path, _ = sys.path
    # A student's own module may have one of these names.
    for file in Path(harness).glob("[a-z]*.py"):
        del sys.modules[file.stem]
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    # If the checker is killed on Windows, nothing else would end a hang.
    threading.Thread(target=end_after, args=[300], daemon=True).start()
    request = json.loads(Path("inputs").read_bytes())
    with Path("outputs").open("w", encoding="utf-8", newline="\n", buffering=1) as outputs:
        outputs.write("\n")
        for line in jobs.replies(request):
            outputs.write(line + "\n")
    # An answer may have left a thread running.
    os._exit(0)


main()
