#!/usr/bin/env python3
"""Sends a notice through Aliyun's SMS service, signed with ACS3-HMAC-SHA256.

    gpumeter notify add sms --kind command --command examples/hooks/aliyun_sms.py \\
        --severity high --to +8613800000000 --tenants phone \\
        --sender SIGN_NAME --login ACCESS_KEY_ID --secret-file FILE

Aliyun sends only approved templates, whose variables each have a type. Apply for a template for
each type of message, with the variables that VARIABLES lists, and put its code in the server's
environment: ALIYUN_SMS_TEMPLATE_FROZEN for notice.frozen, and so on. A type that has none uses
ALIYUN_SMS_TEMPLATE, whose one variable is ${title}.
"""

import hashlib
import hmac
import json
import os
import re
import sys
import time
import urllib.error
import urllib.request
import uuid
from datetime import datetime
from typing import NoReturn
from urllib.parse import quote, urlencode, urlsplit

ENDPOINT = os.environ.get("ALIYUN_SMS_ENDPOINT", "https://dysmsapi.aliyuncs.com")
TITLE_CHARACTERS_MAX = 35
NAME_CHARACTERS_MAX = 20
KEY_CHARACTERS_MAX = 8
EMPTY_BODY_DIGEST = hashlib.sha256(b"").hexdigest()

# Aliyun's types for them are user_nick for name, time for time, money for amount, and
# other_number2 for finding and key. No type can hold the link of an answer.
VARIABLES = {
    "frozen": ("name", "time"),
    "unfrozen": ("name", "time"),
    "blocked": ("name", "finding"),
    "about_tenant": ("name", "finding"),
    "question": ("name", "amount"),
    "key_question": ("name", "key", "amount"),
    "answered_mine": ("name", "finding"),
    "answered_stop": ("name", "finding"),
    "breaker": ("finding",),
    "general": ("finding",),
    "test": (),
}

# A limit or an empty balance passes, but Aliyun's other complaints about a request do not.
PERMANENT_CODES = re.compile(
    r"isv\.(?!(BUSINESS|DAY|MONTH)_LIMIT_CONTROL|AMOUNT_NOT_ENOUGH|OUT_OF_SERVICE|SYSTEM_ERROR)"
    r"|isp\.RAM_PERMISSION_DENY|InvalidAccessKeyId|SignatureDoesNotMatch")


def fail(reason: str, is_permanent: bool) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(os.EX_UNAVAILABLE if is_permanent else 1)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[:max(length - 1, 0)] + "…"


def choose_template() -> tuple[str, dict[str, str]]:
    """The code of the message's template, and the values of its variables."""
    message = json.loads(os.environ["GPUMETER_MESSAGE"])
    kind, data = message["type"].removeprefix("notice."), message["data"]
    name = data.get("name") or data["tenant"]
    key = re.sub(r"[^A-Za-z0-9]", "", data.get("api_key", ""))[-KEY_CHARACTERS_MAX:]
    if kind == "question" and key:
        kind = "key_question"
    setting = f"ALIYUN_SMS_TEMPLATE_{kind.upper()}"
    if code := os.environ.get(setting):
        made = datetime.fromisoformat(message["timestamp"].replace("Z", "+00:00")).astimezone()
        values = {"name": shorten(name, NAME_CHARACTERS_MAX), "finding": str(data["finding"]),
                  "time": made.strftime("%Y-%m-%d %H:%M:%S"), "key": key,
                  "amount": data.get("amount", "")}
        return code, {variable: values[variable] for variable in VARIABLES[kind]}
    if code := os.environ.get("ALIYUN_SMS_TEMPLATE"):
        # The name gives way, because the end of the title says what has happened.
        room = TITLE_CHARACTERS_MAX - len(data["title"]) + len(name)
        title = data["title"].replace(name, shorten(name, room), 1)
        return code, {"title": title[-TITLE_CHARACTERS_MAX:]}
    fail(f"There is no template for this message; set {setting}", is_permanent=True)


def query_of(parameters: dict[str, str]) -> str:
    return urlencode(sorted(parameters.items()), quote_via=quote)


def authorization(query: str, headers: dict[str, str], key_id: str, secret: str) -> str:
    """For a POST to / with no body. The headers' names are in lower case."""
    names = ";".join(sorted(headers))
    lines = "".join(f"{name}:{value}\n" for name, value in sorted(headers.items()))
    request = "\n".join(["POST", "/", query, lines, names, EMPTY_BODY_DIGEST])
    signed = "ACS3-HMAC-SHA256\n" + hashlib.sha256(request.encode()).hexdigest()
    signature = hmac.new(secret.encode(), signed.encode(), "sha256").hexdigest()
    return f"ACS3-HMAC-SHA256 Credential={key_id},SignedHeaders={names},Signature={signature}"


def send() -> None:
    template, variables = choose_template()
    query = query_of({
        "PhoneNumbers": re.sub(r"\(0\)|\D", "", os.environ["GPUMETER_RECIPIENT"]),
        "SignName": os.environ["GPUMETER_SENDER"],
        "TemplateCode": template,
        "TemplateParam": json.dumps(variables, ensure_ascii=False),
        "OutId": os.environ["GPUMETER_MESSAGE_ID"],
    })
    headers = {
        "host": urlsplit(ENDPOINT).netloc,
        "x-acs-action": "SendSms",
        "x-acs-version": "2017-05-25",
        "x-acs-date": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "x-acs-signature-nonce": uuid.uuid4().hex,
        "x-acs-content-sha256": EMPTY_BODY_DIGEST,
    }
    headers["authorization"] = authorization(query, headers, os.environ["GPUMETER_LOGIN"],
                                             os.environ["GPUMETER_SECRET"])
    request = urllib.request.Request(f"{ENDPOINT}/?{query}", headers=headers, method="POST")
    try:
        with urllib.request.urlopen(request, timeout=20) as response:
            reply = json.load(response)
    except urllib.error.HTTPError as refusal:
        is_json = "json" in refusal.headers.get_content_type()
        reply = json.load(refusal) if is_json else {"Code": refusal.code, "Message": refusal.reason}
    code = str(reply.get("Code"))
    if code != "OK":
        fail(f"Aliyun refused the message: {code}: {reply.get('Message')}",
             is_permanent=bool(PERMANENT_CODES.match(code)))


if __name__ == "__main__":
    send()
