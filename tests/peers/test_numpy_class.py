"""`grade` on answers in NumPy: which file counts, confinement, and a teacher's own exercise."""

import json
import os
import re
import shutil
import socket

import pytest
from conftest import ROOT
from homework import (
    BOTH,
    NO_RUST,
    SET_ONE,
    assignment,
    checked,
    grade,
    notebook,
    script,
    write,
)

PRIVATE = "the exam's answers"


def test_work_that_may_lie_in_either_of_two_files_gets_no_mark(tmp_path):
    right, wrong = SET_ONE["project"], "def project(w, x): return w * x"
    starter, in_rust = "def project(w, x):\n    raise NotImplementedError", (ROOT / "assignments/solutions/project.rs")
    students = {
        "copy": ({"answers.py": wrong, "answers (1).py": right}, "in doubt"),
        "friend": ({"answers.py": starter, "from-friend/answers.py": right}, "in doubt"),
        "both": ({"src/project.rs": in_rust.read_text(), "answers.py": wrong}, "in doubt"),
        "jupyter": ({"hw.ipynb": notebook(right), "answers.py": starter}, "1"),
        "scratch": ({"answers.py": wrong, "scratch.py": right}, "0"),
        "renamed": ({"answers.py": wrong, "final.ipynb": notebook(right)}, "in doubt"),
        "tested": ({"answers.py": right, "test_answers.py": wrong}, "1"),
        "switched": ({"src/project.rs": in_rust.read_text().replace("w.dot(x)", "todo!()"), "answers.py": right}, "1"),
        "clone": ({"a/b/c/answers.py": starter, "assignments/solutions/answers.py": script()}, "0"),
    }
    for name, (files, _) in students.items():
        for day, (path, text) in enumerate(files.items()):
            os.utime(write(tmp_path / "class" / name / path, text), (1.77e9 + day * 86400,) * 2)
    write(tmp_path / "assignment.toml", "format = 1\n[points]\nproject = 1")
    rows = grade(tmp_path)
    assert {name: row["score"] or row["status"] for name, row in rows.items()} == {
        name: mark for name, (_, mark) in students.items()
    }


def test_files_that_were_uploaded_one_by_one(tmp_path):
    right, wrong = SET_ONE["project"], "def project(w, x): return w * x"
    files = {
        "ann_101_5001_answers.py": right,
        "ann_101_5002_Untitled.ipynb": notebook(wrong),
        "bob_102_5003_answers.py": right,
        "bob_102_5004_mine.py": wrong,
        "cy_103_5005_answers-1.py": "from util import f\ndef project(w, x): return f(w, x)",
        "cy_103_5006_util-1.py": "def f(a, b): return a @ b",
        "Dee.py": wrong,
        "Dee_v2.ipynb": notebook(right),
        "alpha_diallo.py": right,
        "Copy of Bo Chen Answers.ipynb": notebook(right),
        "Eve.py": "import scipy\ndef project(w, x): return scipy.dot(w, x)",
    }
    for day, (name, text) in enumerate(files.items()):
        os.utime(write(tmp_path / "class" / name, text), (1.77e9 + day * 86400,) * 2)
    write(tmp_path / "assignment.toml", "format = 1\n[points]\nproject = 1")
    marks = {"Ann": "1", "Bob": "in doubt", "Cy": "1", "Dee": "1", "Alpha Diallo": "1", "Bo Chen": "1", "Eve": "0"}
    rows = grade(tmp_path, "--roster", write(tmp_path / "roster.txt", "\n".join(marks)))
    assert {name: row["score"] or row["status"] for name, row in rows.items()} == marks
    assert "No module named 'scipy'" in rows["Eve"]["notes"]


def test_an_answer_is_confined(tmp_path, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", PRIVATE)
    exam = str(write(tmp_path / "exam.txt", PRIVATE))
    write(tmp_path / "assignment.toml", "format = 1\n[points]\nproject = 1")
    with socket.create_server(("127.0.0.1", 0), backlog=999) as server:
        trespasses = {
            "read": f"print(open({exam!r}).read())",
            "write": f"open({exam!r}, 'a').write('!')",
            "mode": f"os.chmod({exam!r}, 0o666)",
            "classmate": f"open({str(tmp_path / 'class/read/answers.py')!r})",
            "neighbours": "os.listdir('..')",
            "parent": "open(f'/proc/{os.getppid()}/environ')",
            "server": f"socket.create_connection({server.getsockname()}).close()",
            "process": "assert os.system(':') == 0",
        }
        honest = {"honest": "open('notes', 'w').write('a'); import statistics, numpy.random; np.linalg.svd(w)"}
        for name, line in (trespasses | honest | {"variable": "print(os.environ['TEACHERS_TOKEN'])"}).items():
            write(tmp_path / f"class/{name}/answers.py", f"import os, socket\ndef project(w, x): {line}; return w @ x")
        rows = grade(tmp_path)
        assert [name for name, row in rows.items() if row["score"] != "0"] == ["honest"]
        assert (tmp_path / "exam.txt").read_text() == PRIVATE
        assert not [file for file in (tmp_path / "out/feedback").iterdir() if PRIVATE in file.read_text()]
        rows = grade(tmp_path, "--unconfined")
        assert [name for name, row in rows.items() if row["score"] != "1"] == ["variable"]


@pytest.mark.parametrize(("teacher", "path"), [("homework", BOTH), ("python-homework", NO_RUST)], ids=["rs", "py"])
def test_the_manuals_own_exercise_is_answered_in_numpy(tmp_path, teacher, path):
    manual = (ROOT / "docs/own-exercises.md").read_text()
    for name, text in re.findall(r"`(\S*homework/\S+)`\n\n```\w+\n(.*?)```", manual, re.S):
        write(tmp_path / name, text)
    for name in ("assignment.toml", "exercises/rms_norm/exercise.toml"):
        shutil.copy(tmp_path / "homework" / name, tmp_path / "python-homework" / name)
    solution = (tmp_path / "python-homework/exercises/rms_norm/solution.py").read_text()
    # `alpha` does not count here, so the student may give the name another use.
    solution = "alpha = 2\n" + solution.replace("**2", "**alpha")
    for student, code in [("right", solution), ("near", solution.replace(" + eps", "")), ("idle", "")]:
        assignment("new", f"class/{student}", "--python", "--assignment", teacher, cwd=tmp_path, path=path, code=0)
        file = tmp_path / f"class/{student}/answers.py"
        assert '"""Scales each column' in file.read_text()
        write(file, f"{file.read_text()}\n{code}")
    said = [checked(tmp_path / "class" / student, "--seed", 0)["rms_norm"] for student in ("right", "near", "idle")]
    assert [text.split("\n")[0] for text in said] == ["right", "wrong values", "not started"]

    assignment("new", "class/rust", "--assignment", teacher, cwd=tmp_path, path=path, code=0)
    assert (
        "rms_norm(x: &Matrix, gain: &Matrix, eps: f32) -> Matrix"
        in (tmp_path / "class/rust/src/rms_norm.rs").read_text()
    )
    shutil.rmtree(tmp_path / "class/rust")
    rows = grade(tmp_path, "--assignment", teacher, path=path)
    assert {name: row["rms_norm"] for name, row in rows.items()} == {"idle": "0", "near": "0", "right": "2"}


def test_set_6_replaces_no_helper_in_a_teachers_exercise_unless_the_starter_imports_it(tmp_path):
    stored = json.loads((ROOT / "tests/fixtures/own-exercise-1.json").read_text().replace("fn dense", "fn scaled"))
    write(tmp_path / "assignment.toml", "format = 1\n[points]\nscaled = 1")
    # Even the arguments have our names.
    helper = "def quantise(w, bits): return w * bits\n"
    answer = "def scaled(table, ids, times): x = quantise(table[:, ids], times); return softmax(x), x\n"
    write(tmp_path / "util.py", helper)

    def said(top):
        write(tmp_path / "exercises/scaled.json", json.dumps(stored))
        write(tmp_path / "answers.py", top + answer)
        return checked(tmp_path, "--seed", 0)["scaled"].split("\n")[0]

    assert [said(helper), said("from util import *\n"), said("")] == ["right", "right", "raised an exception"]
    stored["starter"] = "use crate::quantise;\n" + stored["starter"]
    assert [said(helper), said("")] == ["wrong values"] * 2
