import json
import shlex
import sys

import pytest

_SCRIPT = """
import json, pathlib, sys
folder, prompt = pathlib.Path(sys.argv[1]), sys.stdin.read()
with open(folder / "prompts", "a") as log:
    print(json.dumps(prompt), file=log)
rules = json.loads((folder / "rules").read_text())
cue, reply, status = next((r for r in rules if r[0] in prompt), ("", '{"notes": []}', 0))
print(reply, file=sys.stderr if status else sys.stdout)
sys.exit(status)
"""


class ScriptedModel:
    """A `model_command` whose reply depends on a phrase in the prompt. Later ones come first."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.rules = folder, []
        (folder / "model.py").write_text(_SCRIPT)
        self.command = shlex.join([sys.executable, "-IS", str(folder / "model.py"), str(folder)])
        self.says("\0", "")

    def says(self, cue, text, status=0):
        self.rules.insert(0, (cue, text, status))
        (self.folder / "rules").write_text(json.dumps(self.rules))

    def notes(self, cue, *notes):
        self.says(cue, json.dumps({"notes": notes}))

    def judges(self, verdict):
        self.says("EARLIER:", json.dumps({"verdicts": [{"pair": 1, "verdict": verdict}]}))

    def prompts(self):
        file = self.folder / "prompts"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


@pytest.fixture
def model(world, tmp_path):
    model = ScriptedModel(tmp_path / "model")
    world.configure(model_command=model.command, notes="model")
    return model
