"""What the index needs of a passage, as two short strings that are stored with it.

Loading is then only decoding: no text is read, stemmed or embedded again.
"""

import struct
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handoff_tui.prose import cues
from handoff_tui.prose.terms import terms
from handoff_tui.recall.embeddings import Vectors

Bytes = NDArray[np.uint8]
Hashes = NDArray[np.uint32]

HEAD = np.dtype(
    [("size", "<u2"), ("place", "u1"), ("reasons", "u1"), ("open", "?"), ("turns_back", "?")]
)
"""What precedes the terms' hashes."""

_LEVELS = 16
_STEP = 1 / 3  # in standard deviations, the best for 16 levels of a bell curve
_VALUES = ((np.arange(256)[:, None] >> [4, 0] & 15) - 7.5).astype(np.float32)


def hashed(stems: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(stem.encode()) for stem in stems})


def pack_words(text: str, place: int) -> str:
    """`place` is how many passages came before it in what was said."""
    head = (
        min(len(text), 65_535),
        min(place, 255),
        cues.reasons_in(text),
        cues.is_open(text),
        cues.turns_back(text),
    )
    return pack_terms(text, head)


def pack_terms(text: str, head: tuple[int, ...] = (0, 0, 0, 0, 0)) -> str:
    """For what needs no cues."""
    hashes = hashed(terms(text))
    return b64encode(struct.pack(f"<HBB??{len(hashes)}I", *head, *hashes)).decode()


def restored(row: Mapping[str, Any], number: int) -> dict[str, Any]:
    """What a passage from an export needs, to be stored under that number."""
    position = max(row["position"], 0) if isinstance(row.get("position"), int) else 0
    return {"number": number, "ref": f"p{number}", "words": pack_words(row["text"], position)}


def unpack_words(packed: list[str]) -> tuple[NDArray[np.void], Hashes, NDArray[np.intp]]:
    """The heads, all hashes in one row, and how many of those each passage has."""
    raw, size = list(map(b64decode, packed)), HEAD.itemsize
    heads = np.frombuffer(b"".join(one[:size] for one in raw), HEAD)
    hashes = np.frombuffer(b"".join(one[size:] for one in raw), "<u4")
    return heads, hashes, np.array([(len(one) - size) // 4 for one in raw], np.intp)


def pack_vector(vector: Vectors) -> str:
    return b64encode(codes_of(vector).tobytes()).decode()


def codes_of(vector: Vectors) -> Bytes:
    """Four bits a dimension, which moves a cosine by about 0.005."""
    levels = np.floor(vector * np.sqrt(len(vector)) / _STEP + _LEVELS / 2)
    nibbles = np.append(levels.clip(0, _LEVELS - 1), [0] * (len(vector) % 2)).astype(np.uint8)
    return np.asarray(nibbles[::2] << 4 | nibbles[1::2])


def unpack_vectors(packed: list[str]) -> Bytes:
    return np.frombuffer(b"".join(map(b64decode, packed)), np.uint8).reshape(len(packed), -1)


def unit_vectors(codes: Bytes) -> Vectors:
    vectors = _VALUES.take(codes, axis=0).reshape(len(codes), 2 * codes.shape[1])
    return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None])


def signs(codes: Bytes) -> NDArray[np.uint64]:
    """One bit a dimension, in whole machine words: enough to find which vectors to look at."""
    bits = np.packbits(np.concatenate([codes & 0x80, codes & 0x08], axis=1), axis=1)
    return np.hstack([bits, np.zeros((len(bits), -bits.shape[1] % 8), np.uint8)]).view(np.uint64)
