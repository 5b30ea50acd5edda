"""Checks our login against `emulate`, another project's stand-in for Google's OAuth server.

Usage: unshare -n python emulate_login.py GMAIL_ROLES EMULATE

GMAIL_ROLES is that executable or its folder. `emulate` listens on every interface, so this runs
only where loopback is the only one.
"""

import argparse
import json
import socket
import subprocess
import tempfile
import time
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

PORT = 4002
SERVER = f"http://127.0.0.1:{PORT}"
REDIRECT_PORT = 4003
CLIENT = {
    "client_id": "check.apps.example.com",
    "client_secret": "not-a-secret",
    "redirect_uris": [f"http://127.0.0.1:{REDIRECT_PORT}/"],
}


class ConsentPage(HTMLParser):
    """The hidden fields of the form that signs in the last user."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        if tag == "input":
            self.fields[named.get("name") or ""] = named.get("value") or ""


def require(holds: bool, claim: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {claim}")
    print(f"ok: {claim}")


def wait_until_listening() -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                return
        time.sleep(0.1)
    raise SystemExit("FAILED: emulate did not start")


def log_in(owner: Path, folder: Path, role: str, altered: dict[str, str]) -> int:
    """Plays the browser, with some of the consent form's fields altered. Gives the exit code."""
    command = [str(owner), "--json", "login", "--role", role, "--client", "client.json"]
    # `emulate` names no mailbox, so two roles could not be shown to share one.
    command += ["--account", role]
    command += ["--no-browser", "--port", str(REDIRECT_PORT), "--wait", "30"]
    environment = {"GMAIL_ROLES_HOME": str(folder / "state")}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as login:
        url = login.stderr.readline().strip() if login.stderr else ""
        if not url.startswith(f"{SERVER}/"):
            raise SystemExit(f"FAILED: no consent URL, but {url!r}")
        browser = build_opener(ProxyHandler({}))
        fields = ConsentPage(browser.open(url).read().decode()).fields | altered
        browser.open(f"{SERVER}/o/oauth2/v2/auth/callback", urlencode(fields).encode()).read()
        print(login.communicate()[1], end="")
        return login.returncode


def check(owner: Path, folder: Path) -> None:
    stored = folder / "state/accounts/readonly"
    for altered, claim in [
        ({"code_challenge": "A" * 43}, "a code issued for another PKCE challenge"),
        ({"scope": "https://mail.google.com/"}, "a token wider than the role"),
    ]:
        refused = log_in(owner, folder, "readonly", altered) == 4
        require(refused and not (stored / "readonly.json").exists(), f"{claim} is not stored")
    for role in ["readonly", "modify_no_delete", "admin"]:
        require(log_in(owner, folder, role, {}) == 0, f"{role} logs in")
        doctor = subprocess.run(
            [str(owner), "--json", "doctor", "--account", role],
            env={"GMAIL_ROLES_HOME": str(folder / "state")},
            capture_output=True,
            check=False,
        )
        checks = json.loads(doctor.stdout)["checks"]
        found = [c["status"] for c in checks if (c["role"], c["check"]) == (role, "scope")]
        require(found == ["ok"], f"{role}'s refresh token gives a token of its scope")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gmail_roles", type=Path)
    parser.add_argument("emulate", type=Path)
    arguments = parser.parse_args()
    given: Path = arguments.gmail_roles.resolve()
    require([name for _, name in socket.if_nameindex()] == ["lo"], "only loopback exists")
    endpoints = {"api_root": f"{SERVER}/", "token_uri": f"{SERVER}/oauth2/token"}
    seed = {"google": {"users": [{"email": "me@example.com"}], "oauth_clients": [CLIENT]}}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "seed.json").write_text(json.dumps(seed))
        client = {"installed": CLIENT, "emulator": endpoints}
        (folder / "client.json").write_text(json.dumps(client))
        start = [str(arguments.emulate.resolve()), "start", "-s", "google", "-p", str(PORT)]
        start += ["--seed", "seed.json"]
        with subprocess.Popen(start, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                wait_until_listening()
                check(given / "gmail-roles" if given.is_dir() else given, folder)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
