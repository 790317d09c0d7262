"""A reader of docs/segment-format.md, which shares no code with the product."""

from itertools import groupby

import zstandard

import batch_format
from batch_format import Reader, fixed, require, sized, text, unsigned


def table(reader, columns):
    count, packed, rows = reader.unsigned(), Reader(reader.sized()), []
    for first in range(0, count, 64):
        size, blocks = min(64, count - first), []
        for _ in range(columns):
            least, bits = packed.signed(), packed.unsigned()
            number = int.from_bytes(packed.take((size * bits + 7) // 8), "little")
            blocks.append([least + (number >> i * bits) % 2**bits for i in range(size)])
        rows += zip(*blocks)
    require(packed.at_end(), "bytes follow a table")
    return rows


def series_of(reader, from_ms):
    known = dict(type=0, from_ms=from_ms)
    while not reader.at_end():
        known = batch_format.decode_record(reader, known | dict(owner=reader.text()))
        samples, end_ms = [], known["from_ms"]
        for pause_ms, length_ms, *readings in table(reader, 5):
            end_ms += pause_ms + length_ms
            samples.append(
                batch_format.sample(known["owner"], end_ms - length_ms, end_ms, *readings))
        yield known, samples


def records_within(all_series, from_ms, to_ms):
    for allocation, samples in all_series:
        start = max(from_ms, allocation["from_ms"])
        end = min(to_ms, batch_format.end_ms(allocation))
        if start < end:
            yield allocation | dict(from_ms=start, duration_ms=end - start)
            yield from (sample for sample in samples if start <= sample["from_ms"] < end)


def batches_of(block):
    reader = Reader(block)
    simulated, key_id, run, boot = reader.unsigned(), reader.fixed(), reader.fixed(), reader.fixed()
    first, node, sender = reader.unsigned(), reader.text(), reader.text()
    to_ms, last_ms, frames = reader.unsigned(), reader.unsigned(), table(reader, 4)
    endorsements = [reader.take(80) for _ in frames]
    all_series = list(series_of(reader, to_ms))
    for i, (pause_ms, length_ms, signing_ms, travel_ms) in enumerate(frames):
        from_ms, to_ms = to_ms + pause_ms, to_ms + pause_ms + length_ms
        parts = [batch_format.encode_part(owner, records, from_ms) for owner, records in groupby(
            records_within(all_series, from_ms, to_ms), key=lambda record: record["owner"])]
        yield to_ms + signing_ms + travel_ms, b"".join([
            b"GMB\x01\x01", unsigned(simulated), fixed(key_id), fixed(run), unsigned(first + i),
            text(node), text(sender), unsigned(to_ms + signing_ms), unsigned(from_ms),
            unsigned(to_ms), fixed(boot),
            batch_format.digest(b"".join(batch_format.hashes_of(parts, endorsements[i][64:]))),
            endorsements[i], *map(sized, parts)])
    require(to_ms == last_ms, "the column block ends at another time")


def entries(file):
    """Yields each batch with its arrival and epoch."""
    require(file[:4] in (b"GMS\x01", b"GMS\x02"), "not a segment of version 1 or 2")
    content = Reader(zstandard.decompress(file[4:]))
    while not content.at_end():
        is_block, number = content.unsigned(), content.unsigned()
        if is_block:
            for arrived_ms, batch in batches_of(content.sized()):
                yield arrived_ms, number, batch
        else:
            yield content.unsigned(), number, content.sized()
