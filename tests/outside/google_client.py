"""Checks that Google's own Python client works against the emulator.

Usage: python google_client.py GMAIL_EMULATOR DISCOVERY_DOCUMENT

Needs google-api-python-client. Every endpoint that it is given is on loopback.
"""

import argparse
import base64
import io
import json
import subprocess
import tempfile
from collections.abc import Callable
from email.message import EmailMessage
from importlib import import_module
from pathlib import Path
from typing import Any

# Google's packages carry few types, so they are used untyped.
discovery: Any = import_module("googleapiclient.discovery")
errors: Any = import_module("googleapiclient.errors")
http: Any = import_module("googleapiclient.http")
oauth: Any = import_module("google.oauth2.credentials")

CHUNK = 256 * 1024


class Mailbox:
    """A running emulator, as Google's client sees it."""

    def __init__(self, url: str, home: Path, document: Path) -> None:
        self.home = home
        self.document = json.loads(document.read_text(encoding="utf-8"))
        self.document.update(rootUrl=url, baseUrl=url, mtlsRootUrl=url)

    def credentials(self, role: str) -> Any:
        file = json.loads((self.home / f"accounts/default/{role}.json").read_text())
        return oauth.Credentials(
            token=None,
            refresh_token=file["refresh_token"],
            client_id=file["client_id"],
            client_secret=file["client_secret"],
            token_uri=file["emulator"]["token_uri"],
        )

    def service(self, role: str, credentials: Any = None) -> Any:
        return discovery.build_from_document(
            self.document, credentials=credentials or self.credentials(role)
        )


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise SystemExit(f"expected {wanted!r:.200}, got {actual!r:.200}")


def letter(attachment: bytes) -> bytes:
    message = EmailMessage()
    message["To"] = "lena@example.org"
    message["Subject"] = "Grüße"
    message.set_content("Hello")
    message.add_attachment(attachment, "application", "octet-stream", filename="a.bin")
    return message.as_bytes()


def expect_sent(messages: Any, sent: dict[str, Any], attachment: bytes) -> None:
    expect(sent["labelIds"], ["SENT"])
    payload = messages.get(userId="me", id=sent["id"]).execute()["payload"]
    headers = {header["name"]: header["value"] for header in payload["headers"]}
    expect((headers["Subject"], headers["From"]), ("Grüße", "me@example.com"))
    token = payload["parts"][1]["body"]["attachmentId"]
    body = messages.attachments().get(userId="me", messageId=sent["id"], id=token)
    expect(base64.urlsafe_b64decode(body.execute()["data"]), attachment)


def refreshes_a_refused_token(mailbox: Mailbox) -> None:
    credentials = mailbox.credentials("readonly")
    credentials.token = "stale"
    users = mailbox.service("readonly", credentials).users()
    expect(users.getProfile(userId="me").execute()["emailAddress"], "me@example.com")
    expect(credentials.token == "stale", False)


def lists_page_by_page(mailbox: Mailbox) -> None:
    users = mailbox.service("readonly").users()
    request = users.messages().list(userId="me", maxResults=7, includeSpamTrash=True)
    ids: list[str] = []
    while request is not None:
        page = request.execute()
        ids += [message["id"] for message in page["messages"]]
        request = users.messages().list_next(request, page)
    total = users.getProfile(userId="me").execute()["messagesTotal"]
    expect((len(ids), len(set(ids))), (total, total))


def searches_and_gets(mailbox: Mailbox) -> None:
    messages = mailbox.service("readonly").users().messages()
    [found] = messages.list(userId="me", q="from:renee").execute()["messages"]
    body = messages.get(userId="me", id=found["id"]).execute()["payload"]["body"]
    expect(base64.urlsafe_b64decode(body["data"]).decode()[:12], "Schöne Grüße")


def batches_with_a_failing_part(mailbox: Mailbox) -> None:
    service = mailbox.service("readonly")
    messages = service.users().messages()
    page = messages.list(userId="me", maxResults=10).execute()
    ids = [message["id"] for message in page["messages"]]
    results: dict[str, object] = {}

    def collect(key: str, reply: Any, error: Any) -> None:
        results[key] = error.status_code if error else reply["id"]

    batch = service.new_batch_http_request(callback=collect)
    for key in [*ids, "abc"]:
        batch.add(messages.get(userId="me", id=key, format="metadata"), request_id=key)
    batch.execute()
    expect(results, {**{key: key for key in ids}, "abc": 404})


def sends_in_every_form(mailbox: Mailbox) -> None:
    messages = mailbox.service("modify_no_delete").users().messages()
    attachment = bytes(range(256)) * 2400
    raw = letter(attachment)

    def media(resumable: bool) -> Any:
        return http.MediaIoBaseUpload(
            io.BytesIO(raw), "message/rfc822", chunksize=CHUNK, resumable=resumable
        )

    forms: dict[str, dict[str, Any]] = {
        "alt=json": {"body": {"raw": base64.urlsafe_b64encode(raw).decode()}},
        "uploadType=media": {"media_body": media(False)},
        "uploadType=multipart": {"body": {"labelIds": []}, "media_body": media(False)},
        "uploadType=resumable": {"body": {}, "media_body": media(True)},
    }
    for mark, arguments in forms.items():
        request = messages.send(userId="me", **arguments)
        expect(mark in request.uri, True)
        expect_sent(messages, request.execute(), attachment)


def is_refused_beyond_its_scope(mailbox: Mailbox) -> None:
    admin = mailbox.service("admin").users().messages()
    before = admin.list(userId="me").execute()["messages"]
    target = before[0]["id"]
    for role in ["readonly", "modify_no_delete"]:
        messages = mailbox.service(role).users().messages()
        try:
            messages.delete(userId="me", id=target).execute()
        except errors.HttpError as error:
            refusal = (error.status_code, error.reason)
            expect(refusal, (403, "Request had insufficient authentication scopes."))
        else:
            raise SystemExit(f"{role} deleted a message")
    expect(admin.list(userId="me").execute()["messages"], before)
    admin.delete(userId="me", id=target).execute()
    expect(admin.list(userId="me").execute()["messages"], before[1:])


CHECKS: list[Callable[[Mailbox], None]] = [
    refreshes_a_refused_token,
    lists_page_by_page,
    searches_and_gets,
    batches_with_a_failing_part,
    sends_in_every_form,
    is_refused_beyond_its_scope,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emulator", type=Path)
    parser.add_argument("document", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        command = [arguments.emulator.resolve(), "--home", home]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as emulator:
            try:
                line = emulator.stdout.readline() if emulator.stdout else b""
                if not line:
                    raise SystemExit("the emulator did not start")
                url = json.loads(line)["url"]
                mailbox = Mailbox(url, Path(home), arguments.document)
                for check in CHECKS:
                    check(mailbox)
                    print("ok", check.__name__.replace("_", " "))
            finally:
                emulator.terminate()


if __name__ == "__main__":
    main()
