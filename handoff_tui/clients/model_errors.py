"""Why a call to a model failed, and what the person can do about it."""

import re
import time

from handoff_tui.clients.limits import reset_time
from handoff_tui.errors import HandoffError
from handoff_tui.redaction.redact import redact
from handoff_tui.text import one_line

_NO_CREDIT = re.compile(
    r"credit|billing|insufficient.(quota|funds|balance)|spend(ing)?.(limit|cap)|extra usage"
    r"|payment required|\b402\b",
    re.IGNORECASE,
)
_LIMITED = re.compile(
    r"(rate|usage).limit|(hit|reached) your .{0,30}limit|(weekly|hour|session) limit|quota"
    r"|resource.{0,10}exhausted|exhausted your|too many requests|\b429\b",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r"not logged in|/login|authenticat|unauthori[sz]ed|api.key|oauth|\b401\b", re.IGNORECASE
)


class ModelError(HandoffError):
    """The model gave no usable reply."""


class NoModel(ModelError):
    """No call can work until the person installs a client or logs in."""


class LoginFailed(NoModel):
    """The vendor refused the login or the key."""


class NotLoggedIn(LoginFailed):
    """The client has no login at all, so nothing was sent."""

    def __init__(self, title: str, log_in: str) -> None:
        super().__init__(f"There is no model: {title} is not logged in. {log_in}")


class UsageLimit(ModelError):
    """A rate limit, a quota or the account's credit is used up."""

    def __init__(self, message: str, resets_at: int | None) -> None:
        super().__init__(message)
        self.resets_at = resets_at
        """Epoch milliseconds, if the client said."""


class Malformed(ModelError):
    def __init__(self, prose: str) -> None:
        super().__init__("The model's reply was malformed: not the JSON asked for. Try again.")
        self.prose = prose
        """What it wrote instead, if anything. A caller that can check it may still use it."""
        self.tokens = 0
        """An estimate of what the call spent all the same."""


def failure(said: str, title: str, log_in: str, check: str, status: object = "") -> ModelError:
    """The error for what a client said as it failed. `check` is a command to try."""
    clues, shown = f"{status} {said[-4_000:]}", one_line(redact(said[-4_000:]), 300)
    resets_at = reset_time(clues)
    if str(status) != "401" and (_LIMITED.search(clues) or _NO_CREDIT.search(clues)):
        if resets_at:
            moment = time.strftime("%a %H:%M", time.localtime(resets_at / 1000))
            problem, advice = "usage limit is reached", f"Try again after {moment}."
        elif _NO_CREDIT.search(clues):
            problem, advice = "credit or quota is used up", "Add credit, or check your plan."
        else:
            problem, advice = "rate limit or quota is reached", "Try again later."
        return UsageLimit(f"The {problem} for {title} ({shown}). {advice}", resets_at)
    if _REFUSED.search(clues):
        return LoginFailed(
            f"There is no model: {title} is not logged in, or its key was refused. {log_in}"
        )
    return ModelError(f"The model call failed: {shown}. Check that `{check}` works.")
