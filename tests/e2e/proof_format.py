"""A reader and writer of docs/proof-format.md, which shares no code with the product."""

import base64
import json
from fractions import Fraction

from nacl.signing import SigningKey, VerifyKey

from batch_format import Reader, digest, labels_of, read_header, require, verify_excerpt


def read(text):
    """The lines before the signature, as (name, value), once all checks and the signature fit."""
    running, lines = bytes(32), []
    for line in text.encode().splitlines():
        before, running = running, digest(line[28:], key=running)
        (_, check), member = json.loads(line).items()
        require(check == running.hex()[:16], "a line is changed")
        lines.append(member)
    version = lines[0][1]["version"]
    require(version in (1, 2), "the version is unknown")
    has_ends = any("until_ms" in value for name, value in lines if name == "price")
    require(version >= 2 or not has_ends, "a price has an end in version 1")
    has_shares = any("shares" in value if name == "restated" else
                     any(piece[4:] for pieces in value["only"].values() for piece in pieces)
                     for name, value in lines if name in ("restated", "evidence"))
    require(version >= 2 or not has_shares, "usage is split in version 1")
    has_labels = any(name in ("tenant", "labels") or name in ("price", "restated")
                     and "labels" in value for name, value in lines)
    require(version >= 2 or not has_labels, "there are labels in version 1")
    require(version >= 2 or "billing_start" not in dict(lines), "there is a start in version 1")
    server_key = VerifyKey(bytes.fromhex(lines[1][1]["public_key"]))
    server_key.verify(b"GMP\x01" + before, bytes.fromhex(lines[-1][1]))
    return lines[:-1]


def write(lines, seed):
    running, text = bytes(32), ""
    for name, value in [*lines, ("signature", None)]:
        value = value or SigningKey(seed).sign(b"GMP\x01" + running).signature.hex()
        rest = json.dumps({name: value})[1:]
        running = digest(rest.encode(), key=running)
        text += f'{{"check":"{running.hex()[:16]}",{rest}\n'
    return text


def price_at(lines, meter, sku, instant_ms, labels=""):
    """The first tier of the on-demand price for usage with these labels, in billionths."""
    has = labels_of(dict(lines).get("tenant", {}).get("labels", "")) | labels_of(labels)
    plans = [""] + [value["plan"] for name, value in lines if name == "contract"]
    in_force = [(("state" in wanted, bool(price["tenant"]), bool(price["plan"]), len(wanted),
                  price["sku"] != "*", int(price["from_ms"]), position), int(price["nanos"]))
                for position, (name, price) in enumerate(lines) if name == "price"
                and (wanted := labels_of(price.get("labels", ""))).items() <= has.items()
                and (price["meter"], price["class"], price["above"]) == (meter, "0", "0")
                and price["sku"].lower() in ("*", sku.lower()) and price["plan"] in plans
                and int(price["from_ms"]) <= instant_ms < int(price.get("until_ms", 2**63))]
    return max(in_force)[1]


def count_of_share(shares, first, end):
    """How many of the things in [first, end) go to the last of some percentages, as in "50,30"."""
    def before(things):
        unshared = 100
        for share in map(Fraction, shares.split(",")):
            own = things * share // unshared
            things, unshared = things - own, unshared - share
        return own
    return before(end) - before(first)


def records(lines):
    """Those of every excerpt, each verified with its node's key."""
    keys = {value["node"]: value["public_key"] for name, value in lines if name == "key"}
    for data in (base64.b64decode(value["excerpt"]) for name, value in lines if name == "evidence"):
        reader = Reader(data)
        node = read_header(reader)["node"]
        shown = dict(header=data[:reader.offset], signature=reader.take(64))
        for side in "hashes_before", "hashes_after":
            hashes = reader.sized()
            shown[side] = [hashes[at:at + 32] for at in range(0, len(hashes), 32)]
        shown |= dict(salt=reader.take(32), part=reader.sized())
        require(reader.at_end(), "bytes follow the part")
        yield from verify_excerpt(shown, keys[node])[1]
