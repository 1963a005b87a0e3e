"""Every near miss in both languages, and a mixed class. They take minutes."""

import random
import re
import shutil
import time
import zipfile

from conftest import ROOT
from homework import (
    BOTH,
    EXERCISES,
    checked,
    grade,
    known_mistakes,
    names_of,
    near_misses,
    notebook,
    script,
    with_body,
    write,
)

COUNTED = {each["name"]: each["points"] for each in EXERCISES if each["set"] <= 4}


def test_every_near_miss_fails_under_the_name_that_it_has_in_rust(tmp_path):
    named = []
    for number, misses in enumerate(near_misses()):
        for name, (code, _) in misses.items():
            write(tmp_path / f"{number}/src/{name}.rs", code)
        write(tmp_path / "answers.py", script({name: code for name, (_, code) in misses.items()}))
        in_rust, in_numpy = names_of(checked(tmp_path / str(number), path=BOTH)), checked(tmp_path / "answers.py")
        assert not [name for name in misses if in_numpy[name] == "right"]
        named += [(name, in_rust[name], its) for name, its in names_of(in_numpy).items() if name in misses]
    # These two have a name of NumPy's own. ndarray's panic does not say that a broadcast caused it.
    broadcast = ("shapes do not fit", "a broadcast hides a wrong shape")
    assert [each for each in named if each[1] != each[2]] == [("attention", *broadcast), ("multi_head", *broadcast)]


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
    rows = grade(tmp_path, "--roster", "roster.csv", path=BOTH)
    assert list(rows) == names
    for name, wrong in expected.items():
        marks = {exercise: str(points * (exercise not in wrong)) for exercise, points in COUNTED.items()}
        assert {exercise: rows[name][exercise] for exercise in COUNTED} == marks, rows[name]
