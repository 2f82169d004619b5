"""Nothing here names polymac. Run it as: OPENSSL_CONF=FILE python3 poly1305.py"""

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.poly1305 import Poly1305

# Real keys are random. A Poly1305 key serves one message, and a nonce one message under its key.
mac_key = bytes(range(32))
cipher_key = bytes(range(32, 64))
nonce = bytes(12)
message = b"hello " * 1000

print("Poly1305:", Poly1305.generate_tag(mac_key, message).hex())

cipher = ChaCha20Poly1305(cipher_key)
sealed = cipher.encrypt(nonce, message, b"header")
print("ChaCha20-Poly1305:", sealed[-16:].hex())
print("opened:", len(cipher.decrypt(nonce, sealed, b"header")), "bytes")
