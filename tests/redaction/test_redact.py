import base64
import json
import random
import re
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_tui.events import STORED_TEXT_LIMIT
from handoff_tui.redaction.intake import captured_patch, captured_prompt
from handoff_tui.redaction.redact import redact

STAND_INS = {
    "PASSWORD": ("Zebra!Moon42", "k9vT2xQp7LmW", "winter2031", "r3d-Falc0n_77"),
    "TOKEN": ("9fK2mQ7xLp4Zr8Tn1Vb6Yc3Hd5Js0WaE", "4be1c07a9d3f48e2b6a15c7d90ef2381"),
}
_SECTIONS = Path(__file__).with_name("secret_wordings.txt").read_text().split("\n## ")[1:]
KINDS = {
    kind: [row.replace("⏎", "\n").replace("⇥", "\t") for row in rows]
    for kind, *rows in (section.strip("\n").split("\n") for section in _SECTIONS)
}
READABLE, MISSED = KINDS.pop("readable"), KINDS.pop("missed")


def filled(row):
    """Pairs of a text and the part of it that must go."""
    before, marked, after = re.split("[«»]", row)
    return [(before + secret + after, secret) for secret in STAND_INS.get(marked, [marked])]


def leaks(row):
    return any(redact(text).count(s[:6]) >= text.count(s[:6]) for text, s in filled(row))


WORDINGS = [pair for rows in KINDS.values() for row in rows for pair in filled(row)]


def made_up(length, seed=1):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


BODY = [made_up(64, seed) for seed in range(4)] + ["Qm9keQ=="]
KEY = ["-----BEGIN RSA " + "PRIVATE KEY-----", *BODY, "-----END RSA " + "PRIVATE KEY-----"]


@pytest.mark.parametrize("kind", KINDS)
def test_secrets_go_however_they_are_worded(kind):
    assert list(filter(leaks, KINDS[kind])) == []


def test_the_known_misses_are_still_missed_or_else_move_to_their_kind():
    assert list(filter(leaks, MISSED)) == MISSED


def test_code_hashes_paths_and_talk_about_passwords_stay():
    assert [redact(text) for text in READABLE] == READABLE


@pytest.mark.parametrize(
    ("name", "start", "hunk", "stored"),
    [
        (
            "a.csv",
            "user,password\n",
            " ann,tulips\n+bob,daisies",
            " ann,[redacted]\n+bob,[redacted]",
        ),
        ("a.csv", "user,flower\n", "+bob,daisies", "+bob,daisies"),
        ("a.yml", "kind: Secret\n", "-  a: b2xk\n+  a: bmV3", "-  a: [redacted]\n+  a: [redacted]"),
    ],
)
def test_the_start_of_a_file_says_what_a_hunk_far_below_holds(tmp_path, name, start, hunk, stored):
    (tmp_path / name).write_text(start)
    assert captured_patch(f"@@ -9 +9 @@\n{hunk}", str(tmp_path / name)) == f"@@ -9 +9 @@\n{stored}"


@pytest.mark.parametrize("shift", range(0, 400, 80))
def test_a_long_prompt_keeps_both_ends_and_no_piece_of_a_key_at_either_cut(shift):
    key, log = "\n".join(KEY), "12:00:01 all is well\n" * 3_000
    pieces = ["First.", log[: 23_700 + shift], key, log, key, log[: 7_700 + shift], "Fix that."]
    stored = captured_prompt("\n".join(pieces))
    assert stored.startswith("First.") and stored.endswith("Fix that.")
    assert len(stored) <= STORED_TEXT_LIMIT and "[cut by handoff]" in stored
    assert not [line for line in BODY if line[:8] in stored or line[-8:] in stored]


@pytest.mark.parametrize(
    "key",
    [
        "ghp" + "_" + made_up(36),
        "sk-ant" + "-oat01-" + made_up(80),
        "AKIA" + made_up(16).upper(),
        "xox" + "b-123456789012-1234567890123-" + made_up(24),
        "sk_" + "live_" + made_up(24),
        "eyJ" + made_up(20) + ".eyJ" + made_up(30) + "." + made_up(43),
        "dapi" + "0f3a9c1e7b5d4286a1c3e5f70928b4d6",  # known to Kingfisher alone
        base64.b64encode(("token ghp" + "_" + made_up(36)).encode()).decode(),
    ],
)
def test_a_provider_key_goes_and_the_text_around_it_stays(key):
    assert redact(f"voilà 中文 {key} fails") == "voilà 中文 [redacted] fails"


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(KEY),
        "\r\n".join(KEY),
        " ".join(KEY),
        "\n".join(KEY[:3]),
        "\n".join(KEY[2:]),
        "\n".join(f"+    {line}" for line in KEY),
        "\n".join(f'  "{line}\\n" +' for line in KEY),
        json.dumps({"private_key": "\n".join(KEY)}),
        "\n".join([KEY[0], "Proc-Type: 4,ENCRYPTED", "", *KEY[1:]]),
    ],
)
def test_a_private_key_goes_however_it_is_wrapped_or_cut(text):
    cleaned = redact(f"{text}\nand then deploy it")
    assert not [line for line in BODY if line[:6] in cleaned or line[-6:] in cleaned]
    assert cleaned.endswith("\nand then deploy it")


def test_a_patch_keeps_its_lines_and_signs():
    patch = ["@@ -0,0 +1,7 @@", *(f"+{line}" for line in KEY), " context"]
    assert [line[0] for line in redact("\n".join(patch)).split("\n")] == [row[0] for row in patch]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([text for text, _ in WORDINGS]) | st.text(), max_size=4))
def test_redacting_twice_changes_nothing_and_keeps_the_lines(pieces):
    text = " ".join(pieces)
    once = redact(text)
    assert redact(once) == once
    assert once.count("\n") == text.count("\n")


def test_threads_agree():
    texts = [text for text, _ in WORDINGS[::5]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redact, texts)) == list(map(redact, texts))


def test_nul_and_lone_surrogates_hide_nothing():
    assert redact("\0\ud800 password=" + made_up(12)) == "\0\ud800 password=[redacted]"


def test_importing_does_not_load_the_scanner():
    code = "import sys, handoff_tui.redaction.redact; sys.exit('kingfisher_sdk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
