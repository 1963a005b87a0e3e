"""`grade` on answers in NumPy: a mixed class, confinement, and a teacher's own exercise."""

import os
import random
import re
import shutil
import socket
import time
import zipfile

import pytest
from conftest import ROOT
from homework import (
    BOTH,
    EXERCISES,
    NO_RUST,
    SET_ONE,
    assignment,
    checked,
    known_mistakes,
    near_misses,
    notebook,
    script,
    table,
    with_body,
    write,
)

COUNTED = {each["name"]: each["points"] for each in EXERCISES if each["set"] <= 4}
PRIVATE = "the exam's answers"


def grade(folder, *options, path=NO_RUST):
    said = assignment("grade", "class", "--out", "out", "--overwrite", *options, cwd=folder, path=path, code=0)
    return {row["name"]: row for row in table(folder / "out/gradebook.csv")}, said


def hand_in_python(folder, number, name, functions):
    """In one of the forms that students and platforms give it."""
    text = f"# {name}的作业\n" + script(functions) + "print(softmax(np.eye(2)))\nimport matplotlib\n"
    cells = ["%matplotlib inline\n!pip install numpy", *re.split(r"(?m)^(?=def )", text), "alpha = alpha(k, q)"]
    forms = [
        (f"{number}-{name}.py", text),
        (f"{name}_{number}_answers.py", text.replace("\n", "\r\n").encode("gbk")),
        (f"{number}{name}.ipynb", notebook(*cells)),
        (f"{name}_{number % 1000}_assignsubmission_file/answers (1).py", text.encode("utf-16")),
        (f"HW1_{number}_attempt_2026-03-01-10-00-00_作业.ipynb", notebook(*cells)),
        (f"{number}-{name}.zip", None),
    ]
    path, content = forms[number % len(forms)]
    if content:
        return write(folder / path, content)
    with zipfile.ZipFile(write(folder / path, ""), "w") as archive:
        archive.writestr("homework/answers.py", text.encode("utf-8-sig"))
        archive.writestr("homework/.ipynb_checkpoints/answers-checkpoint.py", script())
        archive.writestr("homework/old/try.py", "def softmax(scores): return scores")


def test_in_a_mixed_class_of_120_no_mark_is_wrong(tmp_path):
    dice, mistakes, misses, expected = random.Random(0), known_mistakes(), near_misses(), {}
    names = [surname + given for surname in "张王李赵陈刘杨黄周吴" for given in "伟芳娜敏静丽强磊军洋勇艳"]
    write(tmp_path / "roster.csv", "学号,姓名\n" + "".join(f"{20260001 + n},{name}\n" for n, name in enumerate(names)))
    for n, name in enumerate(names[:100]):
        pool = [(exercise, code) for each in mistakes + misses for exercise, (_, code) in each.items()]
        wrong = {exercise: code for exercise, code in dice.sample(pool, dice.randrange(9))}
        broken = ["return (", "return x，x", "return None", "raise ValueError", "while True: pass"][n % 5]
        wrong |= {exercise: with_body(exercise, broken) for exercise in dice.sample(list(COUNTED), n % 4 == 0)}
        hand_in_python(tmp_path / "class", 20260001 + n, name, wrong)
        expected[name] = set(wrong)
    started = time.monotonic()
    grade(tmp_path, "--roster", "roster.csv")
    print(f"100 students in Python: {time.monotonic() - started:.0f} s")

    for n, name in enumerate(names[100:], 100):
        folder = shutil.copytree(ROOT / "assignments/solutions", tmp_path / f"class/{20260001 + n}-{name}/src")
        (folder / "answers.py").unlink()
        wrong = dict(list(misses[n % 2].items())[n % 4 :: 4])
        for exercise, (code, _) in wrong.items():
            write(folder / f"{exercise}.rs", code)
        write(folder.parent / "plot.py", script())
        expected[name] = set(wrong)
    rows, _ = grade(tmp_path, "--roster", "roster.csv", path=BOTH)
    assert list(rows) == names
    for name, wrong in expected.items():
        marks = {exercise: str(points * (exercise not in wrong)) for exercise, points in COUNTED.items()}
        assert {exercise: rows[name][exercise] for exercise in COUNTED} == marks, rows[name]


def test_work_that_may_lie_in_either_of_two_files_gets_no_mark(tmp_path):
    right, wrong = SET_ONE["project"], "def project(w, x): return w * x"
    starter, in_rust = "def project(w, x):\n    raise NotImplementedError", (ROOT / "assignments/solutions/project.rs")
    students = {
        "copy": ({"answers.py": wrong, "answers (1).py": right}, "in doubt"),
        "friend": ({"answers.py": starter, "from-friend/answers.py": right}, "in doubt"),
        "both": ({"src/project.rs": in_rust.read_text(), "answers.py": wrong}, "in doubt"),
        "jupyter": ({"hw.ipynb": notebook(right), "answers.py": starter}, "1"),
        "scratch": ({"answers.py": wrong, "scratch.py": right}, "0"),
        "switched": ({"src/project.rs": in_rust.read_text().replace("w.dot(x)", "todo!()"), "answers.py": right}, "1"),
        "clone": ({"a/b/c/answers.py": starter, "assignments/solutions/answers.py": script()}, "0"),
    }
    for name, (files, _) in students.items():
        for day, (path, text) in enumerate(files.items()):
            os.utime(write(tmp_path / "class" / name / path, text), (1.77e9 + day * 86400,) * 2)
    write(tmp_path / "assignment.toml", "format = 1\n[points]\nproject = 1")
    rows, _ = grade(tmp_path)
    assert {name: row["score"] or row["status"] for name, row in rows.items()} == {
        name: mark for name, (_, mark) in students.items()
    }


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
        rows, _ = grade(tmp_path)
        assert [name for name, row in rows.items() if row["score"] != "0"] == ["honest"]
        assert (tmp_path / "exam.txt").read_text() == PRIVATE
        assert not [file for file in (tmp_path / "out/feedback").iterdir() if PRIVATE in file.read_text()]
        rows, _ = grade(tmp_path, "--unconfined")
        assert [name for name, row in rows.items() if row["score"] != "1"] == ["variable"]


@pytest.mark.parametrize(("teacher", "path"), [("homework", BOTH), ("python-homework", NO_RUST)], ids=["rs", "py"])
def test_the_manuals_own_exercise_is_answered_in_numpy(tmp_path, teacher, path):
    manual = (ROOT / "docs/own-exercises.md").read_text()
    for name, text in re.findall(r"`(\S*homework/\S+)`\n\n```\w+\n(.*?)```", manual, re.S):
        write(tmp_path / name, text)
    for name in ("assignment.toml", "exercises/rms_norm/exercise.toml"):
        shutil.copy(tmp_path / "homework" / name, tmp_path / "python-homework" / name)
    solution = (tmp_path / "python-homework/exercises/rms_norm/solution.py").read_text()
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
    rows, _ = grade(tmp_path, "--assignment", teacher, path=path)
    assert {name: row["rms_norm"] for name, row in rows.items()} == {"idle": "0", "near": "0", "right": "2"}
