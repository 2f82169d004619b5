# Nothing here names polymac. Run it as: OPENSSL_CONF=FILE ruby poly1305.rb [AES-256-GCM]
require "openssl"

name = ARGV.fetch(0, "ChaCha20-Poly1305")

# Real keys are random. A Poly1305 key serves one message, and a nonce one message under its key.
mac_key = [*0...32].pack("C*")
cipher_key = [*32...64].pack("C*")
nonce = "\0" * 12
message = "hello " * 1000

mac = OpenSSL::PKey.generate_key("POLY1305", "hexkey" => mac_key.unpack1("H*"))
puts "Poly1305: #{mac.sign(nil, message).unpack1("H*")}"

sealer, opener = %i[encrypt decrypt].map do |direction|
  cipher = OpenSSL::Cipher.new(name).public_send(direction)
  cipher.key = cipher_key
  cipher.iv = nonce
  cipher.auth_data = "header"
  cipher
end
ciphertext = sealer.update(message) + sealer.final
puts "#{name}: #{sealer.auth_tag.unpack1("H*")}"

opener.auth_tag = sealer.auth_tag
puts "opened: #{(opener.update(ciphertext) + opener.final).bytesize} bytes"
