"""Left alone, glibc keeps a heap for each thread, and large blocks once they are freed."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LIBC = ctypes.CDLL(None)


def configure() -> None:
    if set_option := getattr(_LIBC, "mallopt", None):
        set_option(_M_ARENA_MAX, 2)
        # Any lower, and each embedding of a long text would ask for its pages anew.
        set_option(_M_MMAP_THRESHOLD, 4 << 20)
        set_option(_M_TRIM_THRESHOLD, 16 << 20)


def return_freed() -> None:
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
