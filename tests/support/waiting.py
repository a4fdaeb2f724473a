"""Waiting on a condition instead of sleeping."""

import time

import psutil


def until(condition, timeout=40, explain=lambda: ""):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting\n{explain()}"
        time.sleep(0.05)
    return value


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
