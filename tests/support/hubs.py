"""The real hub, forked from a process that has done its imports and loaded the model once."""

import functools
import importlib
import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading

_MODULE = "handoff_tui.hub"  # `handoff stop` knows a hub by this argument
_starting = threading.Lock()


def start(project, variables):
    """Returns once it takes connections. Nothing happens if the project has a hub."""
    from handoff_tui.hub import control
    from handoff_tui.protocol import wire
    from tests.support.waiting import gone, until

    def listens():
        try:
            wire.Connection(str(project.sockets / wire.SOCKET), 1).close()
        except OSError:
            return False
        return True

    with _starting:
        if not control.hub_pid(project):
            parent = _parent(tuple(each for each in variables.items() if each[0].startswith("HF_")))
            print(json.dumps([str(project.worktree), variables]), file=parent.stdin, flush=True)
            pid = int(parent.stdout.readline())
            until(lambda: listens() or gone(pid))


@functools.cache
def _parent(model_variables):
    """One for each place that the model is looked for in."""
    command, pipe = [sys.executable, "-I", __file__, _MODULE], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)


def _serve():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from handoff_tui.hub import __main__, methods, server  # noqa: F401
    from handoff_tui.recall import embeddings
    from handoff_tui.redaction import redact

    for module in pkgutil.iter_modules(methods.__path__):
        importlib.import_module(f"{methods.__name__}.{module.name}")
    redact.warm()
    embeddings.onnx_runtime = functools.cache(embeddings.onnx_runtime)
    embeddings.load(embeddings.DEFAULT_MODEL, download=False)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for line in sys.stdin:
        folder, variables = json.loads(line)
        if not (pid := os.fork()):
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.setsid()
                for descriptor in (0, 1, 2):
                    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
                os.environ.clear()
                os.environ.update(variables)
                __main__.main(folder)
            finally:
                os._exit(0)
        print(pid, flush=True)


if __name__ == "__main__":
    _serve()
