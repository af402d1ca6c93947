"""What LanceDB and Arrow free stays with the process, unless their allocators are told."""

import ctypes
import platform

import pyarrow as pa

# It takes milliseconds, which a small read would not repay.
_FROM_ROWS = 20_000


def give_back_after(rows_read: int) -> None:
    if rows_read >= _FROM_ROWS:
        pa.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
