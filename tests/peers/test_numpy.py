"""`new`, `check` and `hint` for answers in NumPy. Unless a test says otherwise, there is no Rust on the PATH."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from homework import (
    BOTH,
    EVERY_SET,
    EXERCISES,
    IN_NUMPY,
    NAMES,
    SET_ONE,
    SOLUTIONS,
    assignment,
    checked,
    edited,
    known_mistakes,
    names_of,
    notebook,
    rounds,
    script,
    with_body,
    write,
)

OF_RUST = r"f32|Axis\(|Matrix::|\.dot\b|\.t\(\)|\(&|ndarray|mapv|\.rs\b|todo!"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_starters_run_and_score_0_and_nothing_speaks_of_rust(tmp_path, language):
    assignment("new", tmp_path, "--python", *EVERY_SET, "--language", language, code=0)
    subprocess.run([sys.executable, "-W", "error", tmp_path / "answers.py"], check=True)
    assert set(names_of(checked(tmp_path)).values()) == {f"not started (notebook {e['notebook']})" for e in EXERCISES}
    text = (tmp_path / "answers.py").read_text()
    for name in NAMES:
        rust = (ROOT / f"assignments/solutions/{name}.rs").read_text().split("pub fn")[1].split("\n")[0]
        assert f"def {name}({', '.join(re.findall(r'([a-z_]+): ', rust))}):" in text
    hints = "".join(assignment("hint", name, "--stage", 9, cwd=tmp_path, code=0).stdout for name in NAMES)
    for words in (text, hints, *(page.read_text() for page in tmp_path.glob("*.md"))):
        assert not re.search(OF_RUST, words) and bool(re.search("[一-龥]{12}", words)) <= (language == "zh"), words
    assert ("词元" in text) == ("词元" in hints) == (language == "zh")


def test_the_solutions_score_all_and_translate(tmp_path):
    file = write(tmp_path / "mine.py", script())
    said = assignment("check", file, *EVERY_SET, "--translate", "她每天喝茶。", code=0).stdout
    assert "score: 75 of 75" in said and "She drinks tea every day." in said
    assert "茶 tea" in (tmp_path / "finale.svg").read_text()
    # Only the finale has sentences this wide, so it must be the student's own function that runs there.
    write(file, script({"dense": edited("dense", "return", "assert len(c) < 50; return")}))
    assert "assert len(c) < 50" in assignment("check", file, code=1).stderr


def test_every_known_mistake_gets_its_own_name(tmp_path):
    for seed, mistakes in enumerate(known_mistakes()):
        write(tmp_path / "answers.py", script({name: code for name, (_, code) in mistakes.items()}))
        said = checked(tmp_path, *EVERY_SET, "--seed", seed)
        assert names_of(said) == dict.fromkeys(NAMES, "right") | {name: its for name, (its, _) in mistakes.items()}
        assert not re.search(OF_RUST, str(said))


def test_other_right_answers_pass_in_either_precision(tmp_path):
    for bodies in rounds({name: IN_NUMPY[name]["right"] for name in NAMES}):
        write(tmp_path / "answers.py", script({name: with_body(name, body) for name, body in bodies.items()}))
        assert set(checked(tmp_path).values()) == {"right"}
    narrow = """
def narrow(function):
    cast = lambda x: type(x)(*map(cast, x)) if hasattr(x, "w_q") else x.astype("f4") if hasattr(x, "dtype") else x
    return lambda *arguments: function(*map(cast, arguments))
"""
    write(tmp_path / "answers.py", narrow + script({name: "@narrow\n" + code for name, code in SOLUTIONS.items()}))
    assert set(checked(tmp_path).values()) == {"right"}


OWN_MISTAKES = {
    "project": ("print('<b>', w.shape)\nw @ x", "nothing returned", "It printed:\n<b> (2, 4)"),
    "softmax": ("e = np.exp(scores.T - scores.T.max(1))\nreturn (e / e.sum(1)).T", "keepdims missing", "e = np.exp"),
    "alpha": ("return softmax(k.T * q)", "entry by entry", "return softmax(k.T * q)"),
    "context": ("return np.dot(v，alpha)", "full-width character", "`，` is full-width"),
    "attention": ("while True:\n    pass", "too slow", "5 seconds"),
    "multi_head": ("return [attention(h, x, y) for h in heads]", "raised an exception", "name 'y' is not defined"),
    "dense": ("return project(c, w_u)", "shapes do not fit", "return project(c, w_u)\nValueError: matmul"),
    "encoder_block": ('"""Left open\nreturn x', "syntax error", "unterminated"),
    "decoder_block": ("return (z for z in u)", "wrong kind of result", "generator"),
    "scaled_scores": ("k /= np.sqrt(len(k))\nreturn k.T @ q", "input changed in place", "`k`"),
    "positions": ("return positions(d, m)", "stack overflow", "itself"),
    "causal_weights": ("import pytest\nreturn scores", "raised an exception", "Only NumPy"),
    "layer_norm": ("return (x - x.mean(0)) * gain.ravel()", "a broadcast hides a wrong shape", "(4,3) (4,)"),
    "residual": ("return np.ones((30000, 30000))", "too much memory", "512 MB"),
    "softmax_backward": ("return (alpha * d_alpha).sum(0)", "wrong shape", "(5,)"),
    "attention_backward": ("return k, v", "wrong kind of result", "3 matrices"),
    "greedy": ("while True:\n    print('x' * 999)", "too much output", "1 MB"),
    "merge_step": ("ids.append(0)\nreturn ids", "input changed in place", "`ids`"),
    "top_p": ("import os\nos._exit(0)", "stopped early", "ended"),
    "rotary": ("x = x.copy()\n\u3000\u3000return x", "full-width character", "full-width space"),
    "cached_step": ("head.w_k[0] = 9\nreturn kept_k, kept_v, x", "input changed in place", "`head`"),
    "gpt_block": ("raise NotImplementedError\nreturn x", "raised an exception", "Delete it"),
    "classify": ("return (w_head @ u + b)[:, 0]", "wrong shape", "(2,)"),
    "answer_loss": ("return -np.log(softmax(logits))[0]", "wrong shape", "one number"),
    "lora": ("w += s * b @ a\nreturn w @ x", "input changed in place", "`w`"),
    "lora_backward": ("return s * b.T @ d_y @ x.T", "wrong kind of result", "2 matrices"),
    "one_pass_step": ("return max(top, s), total, sum", "raised an exception", "np.maximum"),
}


def test_numpys_own_mistakes_are_named_with_the_students_line_and_none_of_ours(tmp_path):
    text = script({name: with_body(name, body) for name, (body, _, _) in OWN_MISTAKES.items()})
    said = checked(write(tmp_path / "answers.py", text))
    for name, (_, mistake, part) in OWN_MISTAKES.items():
        assert said[name].startswith(f"{mistake}\n") and part in said[name], said[name]
        assert not re.search(r"Traceback|harness|solutions|<cell|/\w+/", said[name]), said[name]
    line = text.split("\n").index("    return project(c, w_u)") + 1
    assert f"answers.py, line {line}:" in said["dense"]
    assert said["project"].count("<b>") == 1
    write(tmp_path / "answers.py", script({"project": with_body("project", "np.exp = 2\nreturn w @ x")}))
    assert set(checked(tmp_path).values()) == {"right"}
    # One mistake costs no other exercise.
    for name in ("context", "encoder_block", "top_p", "rotary"):
        write(tmp_path / "answers.py", script({name: with_body(name, OWN_MISTAKES[name][0])}))
        assert [other for other, text in checked(tmp_path).items() if text != "right"] == [name]


PLAIN = "import numpy as np\n" + "".join(
    f"# 第 {n} 题，“{name}”\n{line}\n" for n, (name, line) in enumerate(SET_ONE.items())
)
STRAYS = "\nprint(softmax(np.ones(3)))\nalpha = alpha(k, q)\ninput()\nwhile True: pass\nraise SystemExit\nf(\n"
OWN_SOFTMAX = """
def softmax(scores, axis=0):
    e = np.exp(scores - scores.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)
def alpha(k, q): return softmax(q.T @ k, axis=1).T
"""
AS_SAVED = {
    "answers.py": PLAIN.encode("utf-8-sig").replace(b"\n", b"\r\n"),
    "gbk.py": ("# -*- coding: gbk -*-\n" + PLAIN).encode("gbk"),
    "wide.PY": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "notepad.py.txt": PLAIN.replace("\n", "\r"),
    "strays.py": "import torch, numpy as np\n%matplotlib inline\n" + PLAIN + STRAYS,
    "pasted.py": f"```python\n{PLAIN}```\n'''\ndef project(w, x): return x\n'''\n",
    "starter-last.py": PLAIN + 'def context(v, alpha):\n    """The formula."""\n    raise NotImplementedError\n',
    "helpers.py": "T = {}\nT['f'] = np.matmul\n"
    + PLAIN.replace("w @ x", "g(w, x)")
    + "def g(a: Nothing, b): return T['f'](a, b)",
    "wrapped.py": "import torch, math\ndef f(z): return math.exp(z)\nf = np.vectorize(f)\n"
    + PLAIN.replace("np.exp", "f"),
    "open-bracket.py": "print('hi'\nfrom numpy import exp\n" + PLAIN.replace("np.exp", "exp"),
    "no-def.py": "import functools\n" + PLAIN.replace(SET_ONE["project"], "project = functools.partial(np.dot)"),
    "more-arguments.py": PLAIN + OWN_SOFTMAX,
    "hw.ipynb": notebook(
        "!pip install numpy\n%load_ext autoreload",
        "%%bash\necho '''(",
        "def project(w, x): return x",
        "%%time\n" + PLAIN.replace(SET_ONE["context"], ""),
        "  def context(v, alpha):\n      %time c = v @ alpha\n      display(c)\n      return c",
        "np.dot?",
        "%%script false\ndef project(w, x): return x",
        STRAYS,
    ),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_file_as_students_save_it_gets_the_same_marks(tmp_path, name):
    write(tmp_path / name, AS_SAVED[name])
    assert checked(tmp_path, "--set", 1) == dict.fromkeys(SET_ONE, "right")


def test_a_notebooks_error_names_its_cell_and_a_file_past_a_limit_is_refused(tmp_path):
    file = write(tmp_path / "a.ipynb", notebook("1", "%%time\ndef project(w, x):\n    return w[9]"))
    assert "a.ipynb, cell 2, line 3:\n    return w[9]\nIndexError" in checked(file, "--set", 1)["project"]
    for name, text, cause in [
        ("a.ipynb", notebook(PLAIN)[:-9], "not a whole notebook"),
        ("a.ipynb", notebook(PLAIN, "#" * 200_000), "limit of 200000"),
        ("a.ipynb", notebook(PLAIN, language="rust"), "no exercise file"),
        ("a.py", PLAIN + "#" * 200_000, "limit of 200000"),
    ]:
        assert cause in assignment("check", write(tmp_path / name, text), code=1).stderr


def test_a_students_own_module_can_be_imported_and_cannot_stand_in_for_numpy(tmp_path):
    write(tmp_path / "answers.py", "from values import times\n" + PLAIN.replace("w @ x", "times(w, x)"))
    write(tmp_path / "values.py", "import matplotlib\ndef times(a, b): return a @ b\nwhile True: pass")
    write(tmp_path / "numpy.py", "raise SystemExit")
    assert "score: 10 of 10" in assignment("check", "--set", 1, cwd=tmp_path, code=0).stdout


def test_beside_rust_a_script_counts_by_its_name_and_is_never_passed_over_in_silence(tmp_path):
    write(tmp_path / "src/project.rs", (ROOT / "assignments/solutions/project.rs").read_text())
    file = write(tmp_path / "week2.py", SET_ONE["alpha"])
    assert "score: 1 of 10 (week2.py was not marked" in assignment("check", tmp_path, "--set", 1, path=BOTH).stdout
    file.rename(tmp_path / "answers.py")
    assert "score: 3 of 10 (--seed" in assignment("check", tmp_path, "--set", 1, path=BOTH).stdout


def test_a_set_is_added_to_the_students_file_and_nothing_is_lost(tmp_path):
    assignment("new", tmp_path, "--python", "--set", 1, code=0)
    file = write(tmp_path / "answers.py", PLAIN.rstrip().encode("gbk"))
    assert "UTF-8" in assignment("new", tmp_path, "--set", 2, code=1).stderr
    assert file.read_bytes() == PLAIN.rstrip().encode("gbk") and not (tmp_path / "set-2.md").exists()
    write(file, PLAIN.rstrip())
    for _ in range(2):
        assignment("new", tmp_path, "--set", 2, code=0)
    assert file.read_text().startswith(PLAIN) and file.read_text().count("def dense") == 1
    assert "score: 10 of 19" in assignment("check", tmp_path).stdout and not (tmp_path / "src").exists()


def test_a_missing_python_or_numpy_gets_the_command_that_installs_it(tmp_path):
    write(tmp_path / "a/answers.py", PLAIN)
    assert "`sudo apt install python3 " in assignment("check", tmp_path / "a", path=str(tmp_path), code=1).stderr
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    said = assignment("grade", tmp_path / "a", "--out", tmp_path / "out", path=str(tmp_path / "bare/bin"), code=1)
    assert "`python3 -m pip install numpy`" in said.stderr and not (tmp_path / "out").exists()


def test_a_worksheets_bug_is_in_numpy_and_its_key_mends_it(tmp_path):
    write(tmp_path / "roster.txt", "".join(f"Ann,{1000 + n}\n" for n in range(30)))
    options = ["--roster", "roster.txt", "--secret", "s", "--out", "sheets", "--python"]
    assignment("worksheet", *EVERY_SET, *options, cwd=tmp_path, code=0)
    key = (tmp_path / "sheets/key/key.html").read_text().replace("&gt;", ">").replace("&lt;", "<")
    blocks = re.findall("<pre>(.*?)</pre>", key, re.S)
    assert len(blocks) == 2 * 6 * 30 and not re.search(OF_RUST, key)
    for bug, mended in zip(blocks[::2], blocks[1::2], strict=True):
        compile(bug, "the sheet", "exec")
        assert mended in SOLUTIONS[re.match(r"def (\w+)", bug)[1]] and f" {mended}\n" not in bug


def test_each_row_of_the_manuals_table_gives_the_same_numbers_in_both(tmp_path):
    rows = re.findall(r"(?m)^\| [^|]+ \| `(.+?)` \| `(.+)` \|$", (ROOT / "docs/numpy.md").read_text())
    assert len(rows) == 30
    a, b = [[0.5, -1.0, 2.0], [1.5, 0.25, -3.0]], [[1.0, 2.0, -0.5], [0.0, -2.0, 4.0]]
    lines = [f"let (a, b): (Matrix, Matrix) = (array!{a}, array!{b});"]
    lines += [f'println!("{{}};", {rust.replace(chr(92), "")});' for _, rust in rows]
    source = "use ndarray::{Axis, array, concatenate, s}; type Matrix = ndarray::Array2<f32>; fn main() {%s}"
    write(tmp_path / "main.rs", source % "\n".join(lines))
    built = subprocess.check_output(["cargo", "test", "--no-run", "--message-format=json"], cwd=ROOT, text=True)
    built = [each for each in map(json.loads, built.splitlines()) if each.get("target", {}).get("name") == "ndarray"]
    flags = [f"--extern=ndarray={built[0]['filenames'][0]}", f"-L{ROOT}/target/debug/deps"]
    subprocess.run(["rustc", "--edition=2024", "main.rs", *flags], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "main", text=True).split(";")[:-1]
    for (python, _), rust in zip(rows, printed, strict=True):
        ours = np.array(eval(python, {"np": np, "a": np.array(a), "b": np.array(b)}), float)
        np.testing.assert_allclose(np.array(json.loads(rust), float), ours, rtol=1e-6, strict=True, err_msg=python)
