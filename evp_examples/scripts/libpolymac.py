"""CLHASH-128 through libpolymac, with nothing but ctypes. It needs a key and no nonce.

If the library is not installed, run it as: LD_LIBRARY_PATH=build/lib python3 libpolymac.py
"""

from __future__ import annotations

import ctypes
import os
import weakref
from ctypes import c_char, c_int, c_size_t, c_void_p
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Buffer

TAG_SIZE = 16
KEY_OBJECT_SIZE = 12288  # sizeof(polymac_key)
OK, MISMATCH = 0, 15  # POLYMAC_OK and POLYMAC_ERR_MISMATCH
DEFAULT = 0  # POLYMAC_KEYING_DEFAULT and POLYMAC_BACKEND_AUTO

library = ctypes.CDLL("libpolymac.so.0")
library.polymac_status_text.restype = ctypes.c_char_p
library.polymac_algorithm_find.restype = c_void_p
library.polymac_key_init.argtypes = [c_void_p, c_void_p, c_int, c_void_p, c_size_t, c_int]

# Declared types would make ctypes convert every argument, which takes longer than the MAC.
_sign, _verify = library.polymac_key_sign, library.polymac_key_verify
_NO_BYTES, _TAG_BYTES = c_size_t(0), c_size_t(TAG_SIZE)
_Tag = c_char * TAG_SIZE


def _for_c(data: Buffer) -> bytes | ctypes.Array[c_char]:
    """Copies only what ctypes cannot point at: a buffer that is read-only or has gaps."""
    view = memoryview(data)
    if view.readonly or not view.c_contiguous:
        return view.tobytes()
    return (c_char * view.nbytes).from_buffer(view)


def _error(status: int) -> ValueError:
    return ValueError(library.polymac_status_text(status).decode())


class Key:
    """A prepared key, from 32 random bytes. Keep it for many messages; threads may share it."""

    def __init__(self, key: Buffer) -> None:
        key = _for_c(key)
        self._key = ctypes.byref((ctypes.c_uint64 * (KEY_OBJECT_SIZE // 8))())
        weakref.finalize(self, library.polymac_key_wipe, self._key)
        algorithm = library.polymac_algorithm_find(b"CLHASH-128")
        status = library.polymac_key_init(self._key, algorithm, DEFAULT, key, len(key), DEFAULT)
        if status != OK:
            raise _error(status)

    def sign(self, message: Buffer) -> bytes:
        data = message if type(message) is bytes else _for_c(message)
        tag = _Tag()
        status = _sign(self._key, None, _NO_BYTES, data, c_size_t(len(data)), tag, _TAG_BYTES)
        if status != OK:
            raise _error(status)
        return tag.raw

    def is_genuine(self, message: Buffer, tag: Buffer) -> bool:
        """Compares in constant time."""
        data = message if type(message) is bytes else _for_c(message)
        tag = tag if type(tag) is bytes else _for_c(tag)
        if len(tag) != TAG_SIZE:
            return False
        status = _verify(self._key, None, _NO_BYTES, data, c_size_t(len(data)), tag, _TAG_BYTES)
        if status not in (OK, MISMATCH):
            raise _error(status)
        return status == OK


if __name__ == "__main__":
    shared = Key(os.urandom(32))
    sent = shared.sign(b"open valve 1")
    for received in b"open valve 1", b"open valve 7":
        print("accepted:" if shared.is_genuine(received, sent) else "refused:", received.decode())
