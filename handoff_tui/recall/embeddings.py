"""Text to unit vectors, with onnxruntime or, if it is installed, sentence-transformers."""

import contextlib
import importlib.util
import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handoff_tui import locate

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

Vectors = NDArray[np.float32]
Runtime = Callable[[list[str]], Vectors]

_ONNX_COPIES = {DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}
_REVISIONS = {
    DEFAULT_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    _ONNX_COPIES[DEFAULT_MODEL]: "751bff37182d3f1213fa05d7196b954e230abad9",
}
_WEIGHTS = "onnx/model.onnx"
_PROVIDERS = ["CPUExecutionProvider"]
_NARROWING_SECONDS = 120
_MOST_TOKENS = 256  # where the reference implementation cuts
_MOST_CHARACTERS = 8 * _MOST_TOKENS
_PROMPT_CHARACTERS = 320  # the time to embed grows with the length
_TOKENS_PER_BATCH = 160  # larger batches are no faster on one core, and take more memory

log = logging.getLogger(__name__)


class Embedder:
    """Holds no lock: a hook's query runs beside a background batch, not behind it."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name = name
        self._runtime = runtime
        self.dim = int(runtime(["warm"]).shape[1])
        self._last_prompt = "", np.zeros(self.dim, np.float32)

    def of_prompt(self, prompt: str) -> Vectors:
        """Decisions and passages are both looked up by it, so the last one is kept."""
        last, text = self._last_prompt, prompt[:_PROMPT_CHARACTERS]
        if last[0] != text:
            last = self._last_prompt = text, self.embed([text])[0]
        return last[1]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row."""
        if not texts:
            return np.zeros((0, self.dim), np.float32)
        cut = [text[:_MOST_CHARACTERS].encode(errors="replace").decode() for text in texts]
        vectors = self._runtime(cut)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def load(model: str, *, download: bool) -> Embedder | None:
    """The model by its hub name or folder; None if it is not on disk and cannot be fetched."""
    name = model if "/" in model else f"sentence-transformers/{model}"
    has_library = importlib.util.find_spec("sentence_transformers") is not None
    open_runtime = library_runtime if has_library else onnx_runtime
    # The disk first: weights that are already here never cost a request.
    # If they do not load they may be cut short, so the second try fetches them anew.
    for local_only in (True, False) if download else (True,):
        if not local_only:
            _prepare_download()
        try:
            return Embedder(name, open_runtime(name, local_only))
        except Exception as error:  # the hub client and each runtime raise their own kinds
            log.info("The embedding model %s did not load: %s", name, error)
    return None


def _prepare_download() -> None:
    for name, value in os.environ.items():
        # GNOME spells a SOCKS proxy in a way that the HTTP client refuses.
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)


def library_runtime(name: str, local_only: bool) -> Runtime:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(
        name,
        device="cpu",
        revision=_REVISIONS.get(name),
        local_files_only=local_only,
        model_kwargs={"force_download": not local_only},
    )
    return lambda texts: np.asarray(model.encode(texts, batch_size=8, show_progress_bar=False))


def onnx_runtime(name: str, local_only: bool) -> Runtime:
    weights = _fetch(name, _WEIGHTS, local_only)
    description = json.loads(_fetch(name, "tokenizer.json", local_only).read_bytes())
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    # The file's own settings cut at 128 tokens, which changes the vectors of long texts.
    tokenizer = Tokenizer.from_str(json.dumps(description | {"truncation": None, "padding": None}))
    del description
    if hasattr(tokenizer, "compile"):  # tokenizers 1.0
        tokenizer = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each caller computes on its own thread
    options.enable_cpu_mem_arena = False  # an arena keeps its largest batch's memory for good
    options.enable_mem_pattern = False
    if "vnni" not in locate.read("/proc/cpuinfo"):  # without it, the quick 8-bit product overflows
        options.add_session_config_entry("session.x64quantprecision", "1")
    opened = partial(onnxruntime.InferenceSession, sess_options=options, providers=_PROVIDERS)
    # What narrowing costs any other model is not measured.
    session = (name == DEFAULT_MODEL and _open_narrowed(weights, opened)) or opened(weights)
    wanted = [port.name for port in session.get_inputs()]

    def mean_of_tokens(batch: list[list[int]]) -> Vectors:
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, {port: given[port] for port in wanted})[0]
        return np.asarray(np.einsum("btd,bt->bd", states, mask.astype(np.float32)))

    def run(texts: list[str]) -> Vectors:
        encoded = [list(tokenizer.encode(text).ids) for text in texts]
        cut = [ids[:-1][: _MOST_TOKENS - 1] + ids[-1:] for ids in encoded]
        order = sorted(range(len(cut)), key=lambda index: len(cut[index]))
        batches = _batches([cut[index] for index in order], _TOKENS_PER_BATCH)
        vectors = np.concatenate([mean_of_tokens(batch) for batch in batches])
        return np.asarray(vectors[np.argsort(order)])

    return run


def _open_narrowed(weights: Path, opened: Callable[[Path], Any]) -> Any:
    """The 8-bit copy, or None. A process of its own makes it, and so gives the memory back."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    copy = Path(HF_ASSETS_CACHE, "handoff", f"{weights.parents[1].name}-8bit.onnx")
    command = [sys.executable, "-I", "-m", f"{__package__}.quantising", str(weights), str(copy)]
    with contextlib.suppress(Exception):  # it is missing or damaged
        return opened(copy)
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(command, capture_output=True, check=True, timeout=_NARROWING_SECONDS)
        return opened(copy)
    except Exception as error:
        log.info("Using the full embedding model, as %s could not be made: %s", copy, error)
        return None


def _batches(shortest_first: list[list[int]], most: int) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for tokens in shortest_first:
        if batch and (len(batch) + 1) * len(tokens) > most:
            yield batch
            batch = []
        batch.append(tokens)
    yield batch


def _fetch(model: str, file: str, local_only: bool) -> Path:
    if Path(model).is_dir():
        return Path(model, file)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    repository = _ONNX_COPIES.get(model, model)
    if local_only:
        return _in_cache(repository, file)
    from huggingface_hub import hf_hub_download

    revision = _REVISIONS.get(repository)
    return Path(hf_hub_download(repository, file, revision=revision, force_download=True))


def _in_cache(repository: str, file: str) -> Path:
    """The cache's layout is documented, and the code that downloads would keep 10 MB for good."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))
    revision = _REVISIONS.get(repository) or locate.read(str(folder / "refs" / "main"))
    return folder / "snapshots" / revision / file
