"""CLHASH-128 through libpolymac, with nothing but ctypes. It needs a key and no nonce.

If the library is not installed, run it as: LD_LIBRARY_PATH=build/lib python3 libpolymac.py
"""

import ctypes
import os

TAG_SIZE = 16
OK, MISMATCH = 0, 15  # POLYMAC_OK and POLYMAC_ERR_MISMATCH

library = ctypes.CDLL("libpolymac.so.0")
library.polymac_status_text.restype = ctypes.c_char_p
library.polymac_algorithm_find.restype = ctypes.c_void_p
# The algorithm, then a pointer and a size for each of key, iv, message and tag.
for function in library.polymac_sign, library.polymac_verify:
    function.argtypes = [ctypes.c_void_p] + 4 * [ctypes.c_char_p, ctypes.c_size_t]

algorithm = library.polymac_algorithm_find(b"CLHASH-128")


def call(function, key, message, tag):
    status = function(algorithm, key, len(key), None, 0, message, len(message), tag, len(tag))
    if status not in (OK, MISMATCH):
        raise ValueError(library.polymac_status_text(status).decode())
    return status == OK


def sign(key: bytes, message: bytes) -> bytes:
    tag = ctypes.create_string_buffer(TAG_SIZE)
    call(library.polymac_sign, key, message, tag)
    return tag.raw


def is_genuine(key: bytes, message: bytes, tag: bytes) -> bool:
    """Compares in constant time."""
    return len(tag) == TAG_SIZE and call(library.polymac_verify, key, message, tag)


if __name__ == "__main__":
    key = os.urandom(32)
    tag = sign(key, b"open valve 1")
    for received in b"open valve 1", b"open valve 7":
        print("accepted:" if is_genuine(key, received, tag) else "refused:", received.decode())
