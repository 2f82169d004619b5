// Nothing here names polymac. Run it as:
//     OPENSSL_CONF=FILE node --openssl-shared-config poly1305.js [AES-256-GCM]
const crypto = require("node:crypto");

const name = process.argv[2] ?? "ChaCha20-Poly1305";

// Real keys are random, and a nonce serves one message under its key.
const key = Buffer.from(Array.from({ length: 32 }, (_, i) => 32 + i));
const nonce = Buffer.alloc(12);
const header = Buffer.from("header");
const message = Buffer.from("hello ".repeat(1000));

const sealer = crypto.createCipheriv(name, key, nonce, { authTagLength: 16 });
sealer.setAAD(header);
const ciphertext = Buffer.concat([sealer.update(message), sealer.final()]);
console.log(`${name}:`, sealer.getAuthTag().toString("hex"));

const opener = crypto.createDecipheriv(name, key, nonce, { authTagLength: 16 });
opener.setAAD(header).setAuthTag(sealer.getAuthTag());
const plaintext = Buffer.concat([opener.update(ciphertext), opener.final()]);
console.log(`opened: ${plaintext.length} bytes`);
