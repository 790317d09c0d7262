"""An encoder and verifier of docs/batch-format.md and of the chains in docs/store.md.

It shares no code with the product. Whatever does not verify raises Refused.
A public key is 32 bytes, or their hex.
"""

import hashlib
import os
import re
import unicodedata
from itertools import groupby

from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

ALLOCATION, SAMPLE, LEASE, REQUEST, ZONE, FAULT, MAPPING, ASSIGNMENT = range(1, 9)
QUANTITY, COUNTER, TOTAL, RETRACTION, LABELS = range(9, 14)
FIRST_MS, LAST_MS = 946684800000, 7258118400000
RECORDS_MAX = 65536
SKEW = range(-LAST_MS, 86400001)
RESOURCE = range(10**11 + 1)
KIND_OF_TYPE = {ALLOCATION: 1, SAMPLE: 1, LEASE: 2, REQUEST: 3, ZONE: 4, FAULT: 1, MAPPING: 5,
                ASSIGNMENT: 6, QUANTITY: 3, COUNTER: 1, TOTAL: 7, RETRACTION: 8, LABELS: 9}
SPAN_MAX_MS = {1: 3600000, 3: 86400000}

# Each type's fields in the order of their bits: text, or the range of a number.
TEXT, OPTIONAL_TEXT, LONG_TEXT, LABEL_SET = "text", "optional text", "long text", "labels"
START = range(FIRST_MS, LAST_MS + 1)
DURATION = range(1, LAST_MS - FIRST_MS + 1)
ACTIVITY, TOKENS = range(-1, 1001), range(10**12 + 1)
FIELDS = {
    ALLOCATION: dict(from_ms=START, duration_ms=DURATION, session=TEXT, sku=TEXT, device=TEXT,
                     milligpus=range(1001), job=OPTIONAL_TEXT, cluster=OPTIONAL_TEXT,
                     lease=OPTIONAL_TEXT, whole=OPTIONAL_TEXT, labels=LABEL_SET),
    SAMPLE: dict(from_ms=START, duration_ms=DURATION, memory_mib=range(-1, 2**24 + 1),
                 sm_active=ACTIVITY, busy=ACTIVITY),
    LEASE: dict(from_ms=START, duration_ms=range(-1, DURATION.stop), session=TEXT, sku=TEXT,
                milligpus=range(10**9 + 1), revision=range(2**31), job=OPTIONAL_TEXT,
                job_state=range(3), suspended_ms=range(DURATION.stop), cluster=OPTIONAL_TEXT,
                node=OPTIONAL_TEXT, gpus=LONG_TEXT, labels=LABEL_SET, cpu_steps=RESOURCE,
                ram_steps=RESOURCE, storage_steps=RESOURCE),
    REQUEST: dict(from_ms=START, id=TEXT, input_tokens=TOKENS, output_tokens=TOKENS,
                  cache_read_tokens=TOKENS, cache_write_tokens=TOKENS, api_key=OPTIONAL_TEXT,
                  sku=TEXT, source=TEXT, dialect=range(10), needs_mapping=range(2),
                  reasoning_tokens=TOKENS, audio_input_tokens=TOKENS, audio_output_tokens=TOKENS,
                  cache_write_1h_tokens=TOKENS, stated_total=range(-1, TOKENS.stop),
                  network=OPTIONAL_TEXT, labels=LABEL_SET, revision=range(2**31), skew_ms=SKEW),
    ZONE: dict(from_ms=START, zone=TEXT, revision=range(1, 2**31)),
    FAULT: dict(from_ms=START, duration_ms=DURATION, device=TEXT, fault=range(1, 5),
                xid=range(2**31)),
    MAPPING: dict(from_ms=START, tenant=OPTIONAL_TEXT, cluster=OPTIONAL_TEXT,
                  revision=range(2**31), split=LONG_TEXT),
    ASSIGNMENT: dict(from_ms=START, session=TEXT, revision=range(2**31)),
    QUANTITY: dict(from_ms=START, id=TEXT, steps=range(10**16 + 1), meter=TEXT,
                   api_key=OPTIONAL_TEXT, sku=TEXT, source=TEXT, needs_mapping=range(2),
                   labels=LABEL_SET, revision=range(2**31), skew_ms=SKEW),
    COUNTER: dict(from_ms=START, input_tokens=TOKENS, output_tokens=TOKENS,
                  cache_read_tokens=TOKENS, session=TEXT, sku=TEXT, device=TEXT,
                  cluster=OPTIONAL_TEXT),
    TOTAL: dict(from_ms=START, steps=range(2**63), weight=range(2**63), meter=TEXT, sku=TEXT),
    RETRACTION: dict(from_ms=START, run=range(-2**63, 2**63), id=OPTIONAL_TEXT,
                     source=OPTIONAL_TEXT, reason=TEXT),
    LABELS: dict(from_ms=START, labels=LABEL_SET, revision=range(1, 2**31)),
}
PARTS = dict(input_tokens=["audio_input_tokens"], cache_write_tokens=["cache_write_1h_tokens"],
             output_tokens=["reasoning_tokens", "audio_output_tokens"])
FIELDS_OF_VERSION_2 = {"reason", "stated_total", "network", "labels", "split", "cpu_steps",
                       "skew_ms", "ram_steps", "storage_steps", *sum(PARTS.values(), [])}


class Refused(ValueError):
    pass


def require(condition, why):
    if not condition:
        raise Refused(why)


def digest(message, key=b""):
    return hashlib.blake2b(message, digest_size=32, key=key).digest()


def unsigned(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + unsigned(value >> 7)


def signed(value):
    return unsigned(2 * value if value >= 0 else -2 * value - 1)


def fixed(value):
    return value.to_bytes(8, "big", signed=True)


def sized(data):
    return unsigned(len(data)) + data


def text(value):
    return sized(value.encode())


class Reader:
    def __init__(self, data):
        self.data, self.offset = data, 0

    def at_end(self):
        return self.offset == len(self.data)

    def take(self, size):
        require(self.offset + size <= len(self.data), "cut short")
        self.offset += size
        return self.data[self.offset - size:self.offset]

    def unsigned(self, bits=63):
        start, value = self.offset, 0
        for shift in range(0, 70, 7):
            byte, = self.take(1)
            value |= (byte & 127) << shift
            if byte < 128:
                break
        require(value < 2**bits and unsigned(value) == self.data[start:self.offset], "bad integer")
        return value

    def signed(self):
        value = self.unsigned(64)
        return -(value + 1) // 2 if value % 2 else value // 2

    def fixed(self):
        return int.from_bytes(self.take(8), "big", signed=True)

    def sized(self):
        return self.take(self.unsigned())

    def text(self, size_max=255):
        data = self.sized()
        value = data.decode(errors="replace")
        require(len(data) <= size_max and value.encode() == data and value != "(unattributed)"
                and all(unicodedata.category(letter) != "Cc" for letter in value), "bad text")
        return value


def allocation(owner, session, device, from_ms, to_ms, milligpus=1000, sku="H100", job="",
               cluster="", lease="", whole="", labels=""):
    return dict(type=ALLOCATION, owner=owner, session=session, device=device, sku=sku,
                from_ms=from_ms, duration_ms=to_ms - from_ms, milligpus=milligpus, job=job,
                cluster=cluster, lease=lease, whole=whole, labels=labels)


def sample(owner, from_ms, to_ms, memory_mib=-1, sm_active=-1, busy=-1):
    return dict(type=SAMPLE, owner=owner, from_ms=from_ms, duration_ms=to_ms - from_ms,
                memory_mib=memory_mib, sm_active=sm_active, busy=busy)


def end_ms(record):
    """The end of the time that a record speaks of."""
    duration_ms = record.get("duration_ms", 0)
    return 2**63 - 1 if duration_ms == -1 else record["from_ms"] + max(duration_ms, 1)


def predict(known, record_type):
    """`known` is the previous record, with the last value of every other field in its part."""
    if known["type"] == record_type:
        fields = {name: known[name] for name in FIELDS[record_type]}
        fields["from_ms"] += max(fields.get("duration_ms", 0), 0)
    else:
        fields = {name: 0 if isinstance(rule, range) else known.get(name, "")
                  for name, rule in FIELDS[record_type].items()} | dict(from_ms=known["from_ms"])
    return dict(fields, type=record_type, owner=known["owner"])


def encode_part(owner, records, from_ms):
    part, known = text(owner), dict(type=0, owner=owner, from_ms=from_ms)
    for record in records:
        predicted, mask, changes = predict(known, record["type"]), 0, b""
        for bit, (name, rule) in enumerate(FIELDS[record["type"]].items()):
            if record[name] != predicted[name]:
                mask |= 1 << bit
                changes += (signed(record[name] - predicted[name]) if isinstance(rule, range)
                            else text(record[name]))
        part += unsigned(record["type"]) + unsigned(mask) + changes
        known |= record
    return part


def labels_of(labels):
    """The labels of a set's text, as a dictionary."""
    pairs = [label.partition("=")[::2] for label in labels.split(",")] if labels else []
    names = [name.encode() for name, _ in pairs]
    require(len(labels.encode()) <= 2048 and len(pairs) <= 32 and names == sorted(set(names))
            and all(re.fullmatch(rb"[a-z0-9_./\x80-\xff-]{1,128}", name) for name in names)
            and all(re.fullmatch(rb"([^%]|%2C|%25){1,255}", value.encode()) for _, value in pairs),
            "bad labels")
    return {name: value.replace("%2C", ",").replace("%25", "%") for name, value in pairs}


def decode_record(reader, known):
    record_type, mask = reader.unsigned(), reader.unsigned()
    require(record_type in FIELDS and mask < 1 << len(FIELDS[record_type]), "bad type or mask")
    record = predict(known, record_type)
    for bit, (name, rule) in enumerate(FIELDS[record_type].items()):
        is_number = isinstance(rule, range)
        if mask >> bit & 1:
            value = (record[name] + reader.signed() if is_number
                     else reader.text(4096 if rule in (LONG_TEXT, LABEL_SET) else 255))
            require(value != record[name], f"{name} is spelled out but unchanged")
            record[name] = value
        require(record[name] in rule if is_number else record[name] or rule != TEXT,
                f"{name} is out of range")
    labels_of(record.get("labels", ""))
    for count, parts in PARTS.items() if record_type == REQUEST else ():
        require(sum(record[part] for part in parts) <= record[count], f"{count} has too many parts")
    return record


def check_order(records):
    place, room = (), None
    for record in records:
        if record["type"] == ALLOCATION:
            seat = record["session"].encode(), record["device"].encode()
            require((*seat, record["from_ms"]) >= place, "an allocation is out of order")
            place, room = (*seat, end_ms(record)), (record["from_ms"], end_ms(record))
        elif record["type"] == SAMPLE:
            require(room and room[0] <= record["from_ms"] and end_ms(record) <= room[1],
                    "a sample is out of order")
            room = end_ms(record), room[1]
        else:
            room = None


def decode_part(part, header):
    reader, (from_ms, to_ms) = Reader(part), header["covers"]
    known, records = dict(type=0, owner=reader.text(), from_ms=from_ms), []
    while not records or not reader.at_end():
        record = decode_record(reader, known)
        require(KIND_OF_TYPE[record["type"]] == header["kind"], "a record is of another kind")
        require(from_ms <= record["from_ms"] and end_ms(record) <= to_ms, "a record is outside")
        records.append(record)
        known |= record
    check_order(records)
    return records


def version_for(records):
    return 1 + any(record.get("dialect", 0) > 5 or any(map(record.get, FIELDS_OF_VERSION_2))
                   or record["type"] in (REQUEST, QUANTITY, LABELS) and record["revision"] > 0
                   for record in records)


def salt_of(salt_seed, position):
    return digest(position.to_bytes(4, "big"), key=salt_seed)


def hashes_of(parts, salt_seed):
    return [digest(part, key=salt_of(salt_seed, position)) for position, part in enumerate(parts)]


def public_key_hex(seed):
    return bytes(SigningKey(seed).verify_key).hex()


def key_bytes(public_key):
    return bytes.fromhex(public_key) if isinstance(public_key, str) else public_key


def key_id(public_key):
    return Reader(digest(key_bytes(public_key))).fixed()


def sign(seed, node, records, *, run=1, sequence=1, covers=None, simulated=False, kind=1,
         sender="", signed_ms=None, salt_seed=None, boot=1, signs_off=False, successor=b""):
    """Signs what it is given, valid or not. By default a batch covers just its records, and is
    signed as they end."""
    from_ms, to_ms = covers or (min(record["from_ms"] for record in records),
                                max(map(end_ms, records)))
    salt_seed = salt_seed or os.urandom(16)
    ordered = sorted(records, key=lambda record: record["owner"].encode())
    parts = [encode_part(owner, owned, from_ms)
             for owner, owned in groupby(ordered, key=lambda record: record["owner"])]
    header = b"".join([
        b"GMB", unsigned(version_for(records)), unsigned(kind),
        unsigned(simulated + 2 * signs_off + 4 * bool(successor)),
        fixed(key_id(public_key_hex(seed))), fixed(run), unsigned(sequence), text(node),
        text(sender), unsigned(to_ms if signed_ms is None else signed_ms), unsigned(from_ms),
        unsigned(to_ms), fixed(boot) if kind == 1 else b"", key_bytes(successor),
        digest(b"".join(hashes_of(parts, salt_seed)))])
    signature = SigningKey(seed).sign(header).signature
    return header + signature + salt_seed + b"".join(map(sized, parts))


def read_header(reader):
    require(reader.take(3) == b"GMB", "not a batch")
    version, kind, flags = reader.unsigned(), reader.unsigned(), reader.unsigned()
    require(version in (1, 2), "an unknown version")
    require(1 <= kind <= 9 and flags <= (7 if kind == 1 else 1), "bad kind or flags")
    return dict(version=version, kind=kind, simulated=bool(flags & 1), signs_off=bool(flags & 2),
                key_id=reader.fixed(), run=reader.fixed(), sequence=reader.unsigned(),
                node=reader.text(), sender=reader.text(), signed_ms=reader.unsigned(),
                covers=(reader.unsigned(), reader.unsigned()),
                boot=reader.fixed() if kind == 1 else None,
                successor=reader.take(32 if flags & 4 else 0), parts_digest=reader.take(32))


def split(batch):
    """The header's bytes, the signature, the salt seed and the parts."""
    reader, parts = Reader(batch), []
    read_header(reader)
    pieces = batch[:reader.offset], reader.take(64), reader.take(16), parts
    while not reader.at_end():
        parts.append(reader.sized())
    return pieces


def check_signature(message, signature, stated_key_id, public_key):
    require(stated_key_id == key_id(public_key), "another key")
    try:
        VerifyKey(key_bytes(public_key)).verify(message, signature)
    except BadSignatureError:
        raise Refused("bad signature") from None


def verify_header(header_bytes, signature, hashes, public_key):
    reader = Reader(header_bytes)
    header = read_header(reader)
    require(reader.at_end(), "bytes follow the header")
    check_signature(header_bytes, signature, header["key_id"], public_key)
    require(all(len(part_hash) == 32 for part_hash in hashes)
            and digest(b"".join(hashes)) == header["parts_digest"], "altered")
    from_ms, to_ms = header["covers"]
    require(header["sequence"] >= 1 and FIRST_MS <= from_ms < LAST_MS
            and 0 <= to_ms - from_ms <= SPAN_MAX_MS.get(header["kind"], 2**63), "bad header")
    return header


def verify(batch, public_key):
    """The header and the records, as allocation() and sample() make them."""
    header_bytes, signature, salt_seed, parts = split(batch)
    header = verify_header(header_bytes, signature, hashes_of(parts, salt_seed), public_key)
    owners = [Reader(part).sized() for part in parts]
    require(owners == sorted(set(owners)), "the parts are not in order of owner")
    records = [record for part in parts for record in decode_part(part, header)]
    require(len(records) <= RECORDS_MAX, "too many records")
    require(header["version"] == version_for(records), "not the lowest version")
    return header, records


def excerpt(batch, owner):
    """All that one owner is shown."""
    header_bytes, signature, salt_seed, parts = split(batch)
    position = [Reader(part).text() for part in parts].index(owner)
    hashes = hashes_of(parts, salt_seed)
    return dict(header=header_bytes, signature=signature, part=parts[position],
                salt=salt_of(salt_seed, position), hashes_before=hashes[:position],
                hashes_after=hashes[position + 1:])


def verify_excerpt(shown, public_key):
    """The header, and that owner's records."""
    own_hash = digest(shown["part"], key=shown["salt"])
    require(len(shown["salt"]) == 32, "bad salt")
    header = verify_header(shown["header"], shown["signature"],
                           [*shown["hashes_before"], own_hash, *shown["hashes_after"]], public_key)
    return header, decode_part(shown["part"], header)


def verify_chain(rows, head, public_key):
    """Takes `SELECT * FROM ledger ORDER BY position` (or audit) and that chain's row of
    `SELECT * FROM chain_heads`. Returns the number of entries."""
    name, length, head_hash, head_key_id, signature = head
    check_signature(b"GMC\x01" + text(name) + fixed(length) + head_hash, signature, head_key_id,
                    public_key)
    previous = bytes(32)
    for position, (*columns, entry_hash) in enumerate(rows, 1):
        content = b"".join(text(value) if isinstance(value, str) else fixed(value)
                           for value in columns)
        previous = digest(previous + content)
        require((columns[0], entry_hash) == (position, previous), f"entry {position} is broken")
    require((len(rows), previous) == (length, head_hash), "the head is not the last entry")
    return length
