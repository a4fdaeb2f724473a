import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff_tui.recording.shell_reads import files_shown


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cat a.py 'b c.py' d\\ e.py", ["a.py", "b c.py", "d e.py"]),
        ("sed -n '1,40p' a.py | head -n 3", ["a.py"]),
        ("head -50 a.py; tail -n +3 b.py 2>/dev/null", ["a.py", "b.py"]),
        ('cd api && grep -n -A 3 "def price" a.py', ["api/a.py"]),
        ("rg -n -g '*.py' -e one -e two a.py b.py", ["a.py", "b.py"]),
        ("grep -nC2 --color=never x -- -a.py", ["-a.py"]),
        ("(cd api; cat a.py); cat b.py", ["api/a.py", "b.py"]),
        ("nl -ba a.py | sed -n 1,9p", ["a.py"]),
        ("bash -lc 'cd api && cat ../a.py'", ["a.py"]),
        ("if true; then /bin/cat < a.py; fi", ["a.py"]),
        ('grep "$pattern" a.py "$other"', ["a.py"]),
        ('cd "$somewhere" && cat a.py', []),
        ("sed -i s/a/b/ a.py; sed -i.bak s/a/b/ a.py", []),
        ("cd api && cat a.py > b.py", []),
        ("cat > a.py <<EOF\ncat b.py\nEOF", []),
        ("echo cat a.py # cat b.py", []),
        ("cd api | cat a.py; cd api & cat b.py", ["a.py", "b.py"]),
        ("pushd api && cat a.py && popd && cat b.py", ["api/a.py", "b.py"]),
        ("timeout 5s env -i A=1 cat api/{a,b}.py", ["api/a.py", "api/b.py"]),
        ("git grep -n --after-context 3 price -- a.py", ["a.py"]),
        ("grep -rl price a.py; grep a.py", []),
    ],
)
def test_what_a_command_shows(command, shown):
    assert files_shown(command, "/shop") == [f"/shop/{path}" for path in shown]


@given(st.lists(st.sampled_from([*"'\"\\$(){}<>|&;*\n -\ud800", "cat ", "cd ", "sh -c ", "rg "])))
def test_any_text_gives_only_absolute_paths(pieces):
    assert all(path.startswith("/") for path in files_shown("".join(pieces), "/nowhere"))


def test_a_shell_read_brings_a_files_reasons_once(world):
    backend, qa = world.session("backend"), world.session("qa")
    qa.prompt("Look around")
    backend.prompt("Store prices")
    for name in ("prices", "tax", "stock"):
        backend.write(f"api/{name}.py", "x = 1\n")
        backend.decide(f"Keep {name} whole", f"The reason for {name}", files=[f"api/{name}.py"])

    assert "The reason for prices" in qa.shell("cd api && sed -n 1,5p prices.py")
    assert qa.read("api/prices.py") == ""
    told = qa.shell("head api/*.py")
    assert ("for tax" in told, "for stock" in told, "for prices" in told) == (True, True, False)
    qa.shell("grep -r x api; cat missing.py || true")
    assert len(world.query("MATCH (:Request)-[:READ]->(f) RETURN f.path")) == 3
