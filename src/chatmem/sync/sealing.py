"""What is done to a file's content: compress, pad, then encrypt under its name."""

from nacl.exceptions import CryptoError
from nacl.secret import Aead

from chatmem.records.zstd import zstd

_OVERHEAD = Aead.NONCE_SIZE + Aead.MACBYTES
_LENGTH_BYTES = 4
_SMALLEST = 4096


def pack(content: bytes) -> bytes:
    compressed = zstd.compress(content, 3)
    framed = len(compressed).to_bytes(_LENGTH_BYTES, "big") + compressed
    return framed.ljust(_padded(len(framed) + _OVERHEAD) - _OVERHEAD, b"\0")


def unpack(packed: bytes) -> bytes:
    length = int.from_bytes(packed[:_LENGTH_BYTES], "big")
    return zstd.decompress(packed[_LENGTH_BYTES : _LENGTH_BYTES + length])


def sealed_size(packed: bytes) -> int:
    return len(packed) + _OVERHEAD


def seal(key: bytes, content: bytes, context: bytes) -> bytes:
    return bytes(Aead(key).encrypt(content, context))


def unseal(key: bytes, sealed: bytes, context: bytes) -> bytes | None:
    """None unless it was sealed with this key and context, and is unchanged."""
    try:
        return Aead(key).decrypt(sealed, context) if len(sealed) >= _OVERHEAD else None
    except CryptoError:
        return None


def _padded(size: int) -> int:
    """Rounded up to four significant bits, which costs at most an eighth."""
    step = max(1 << max(size.bit_length() - 4, 0), _SMALLEST)
    return -(-size // step) * step
