"""A memory for each user of an app, over REST, with the standard library only."""

import hashlib
import json
import os
import re
import urllib.error
import urllib.request

URL = os.environ.get("CAIRN_URL", "http://127.0.0.1:7411")
TOKEN = os.environ.get("CAIRN_TOKEN")


def project_of(user_id):
    """The project that the library's forUser gives the same id."""

    def escape(found):
        code = ord(found[0])
        return f"%{code:02X}" if code < 256 else f"%u{code:04X}"

    name = "users/" + re.sub(r"[%*,\x00-\x1f\x7f-\x9f\ud800-\udfff]|\A | \Z", escape, user_id)
    if len(name.encode()) <= 1024:
        return name
    return "users/%%" + hashlib.sha256(name.encode()).hexdigest()


def call(user_id, operation, **fields):
    headers = {"Content-Type": "application/json"}
    if TOKEN:
        headers["Authorization"] = f"Bearer {TOKEN}"
    body = json.dumps({**fields, "project": project_of(user_id)}).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(f"{URL}/v1/{operation}", body, headers), timeout=60) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        raise RuntimeError(error.read().decode()) from None


if __name__ == "__main__":
    mira, oskar = "sample-mira", "sample-oskar"
    call(mira, "ingest", source="chat-1", messages=[{"speaker": "user", "text": "I am allergic to peanuts."}])

    def knows(user_id):
        text = call(user_id, "context", prompt="Suggest a snack", tokens=500)["text"]
        return "yes" if "peanuts" in text else "no"

    print("In Mira's next prompt:", knows(mira))
    print("In Oskar's:", knows(oskar))
    print("In her export:", "yes" if "peanuts" in call(mira, "export_user")["data"] else "no")
    call(mira, "erase_user")
    print("After erasing her:", knows(mira))
