"""The lab's messages in the reader's language. `lab` writes chinese.json from its catalogue."""

import json
import os
from pathlib import Path

LANGUAGE = "TRANSFORMER_STEPS_LANGUAGE"


def t(english: str, **values: object) -> str:
    is_chinese = os.environ.get(LANGUAGE) == "zh"
    catalogue: dict[str, str] = json.loads(Path(__file__).with_name("chinese.json").read_bytes()) if is_chinese else {}
    return catalogue.get(english, english).format(**values)
