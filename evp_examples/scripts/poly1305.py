"""Nothing here names polymac. Run it as: OPENSSL_CONF=FILE python3 poly1305.py [AES-256-GCM]"""

import sys

from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.poly1305 import Poly1305

name = sys.argv[1] if len(sys.argv) > 1 else "ChaCha20-Poly1305"

# Real keys are random. A Poly1305 key serves one message, and a nonce one message under its key.
mac_key = bytes(range(32))
cipher_key = bytes(range(32, 64))
nonce = bytes(12)
message = b"hello " * 1000

print("Poly1305:", Poly1305.generate_tag(mac_key, message).hex())

cipher = {"ChaCha20-Poly1305": ChaCha20Poly1305, "AES-256-GCM": AESGCM}[name](cipher_key)
sealed = cipher.encrypt(nonce, message, b"header")
print(f"{name}:", sealed[-16:].hex())
print("opened:", len(cipher.decrypt(nonce, sealed, b"header")), "bytes")
