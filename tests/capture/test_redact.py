import base64
import json
import random
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_tui.redaction.redact import redact
from tests.capture import (
    fourth_secret_wordings,
    more_secret_wordings,
    secret_wordings,
    third_secret_wordings,
)

WORDINGS = secret_wordings.with_secrets() + more_secret_wordings.with_secrets()
WORDINGS += third_secret_wordings.with_secrets() + fourth_secret_wordings.with_secrets()


def made_up(length, seed=1):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


BODY = [made_up(64, seed) for seed in range(4)] + ["Qm9keQ=="]
KEY = ["-----BEGIN RSA " + "PRIVATE KEY-----", *BODY, "-----END RSA " + "PRIVATE KEY-----"]


def test_secrets_go_however_they_are_worded():
    left = [text for text, secret in WORDINGS if secret[:6] in redact(text)]
    # A hexadecimal string passed to an unknown call cannot be told from a digest.
    assert left == [
        f'new Stripe("{secret_wordings.TOKENS[1]}")',
        "hunter2go is what you need to unlock the keystore",
        "ok try again, I reset it to Maple-Door-4417 just now",
        "redis needs AUTH, use r3d1sCache77",
    ]


def test_code_hashes_paths_and_talk_about_passwords_stay():
    sets = secret_wordings, more_secret_wordings, third_secret_wordings, fourth_secret_wordings
    for text in [text for wordings in sets for text in wordings.READABLE]:
        assert redact(text) == text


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
