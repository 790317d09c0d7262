"""A reader of docs/archive.md's segments, which shares no code with the product."""

import zstandard

from batch_format import Reader, require


def entries(file):
    """Yields each batch with its arrival and round."""
    require(file[:4] == b"GMS\x01", "not a segment of version 1")
    content = Reader(zstandard.decompress(file[4:]))
    while not content.at_end():
        yield content.unsigned(), content.unsigned(), content.sized()
