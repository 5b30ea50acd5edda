"""Lists 100 messages with Google's Python client, in the largest batches that the cap admits.

Usage: google_list.py DISCOVERY_DOCUMENT, with ACCESS_TOKEN set.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

discovery: Any = import_module("googleapiclient.discovery")
oauth: Any = import_module("google.oauth2.credentials")

BATCH = 20


def main() -> None:
    credentials = oauth.Credentials(os.environ["ACCESS_TOKEN"])
    gmail = discovery.build_from_document(Path(sys.argv[1]).read_text(), credentials=credentials)
    messages = gmail.users().messages()
    found = messages.list(userId="me", q="in:inbox", maxResults=100).execute()["messages"]
    wanted = {"format": "metadata", "metadataHeaders": ["From", "Subject", "Date"]}
    rows: list[object] = []
    for start in range(0, len(found), BATCH):
        batch = gmail.new_batch_http_request(lambda _id, row, _error: rows.append(row))
        for message in found[start : start + BATCH]:
            batch.add(messages.get(userId="me", id=message["id"], **wanted))
        batch.execute()
    json.dump({"messages": [row for row in rows if row]}, sys.stdout)


if __name__ == "__main__":
    main()
