"""Installing gws and Google's Python client, and pointing them at the emulator."""

import json
import os
import subprocess
import sys
from pathlib import Path

from rig import Command, Rig

HERE = Path(__file__).resolve().parent
TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gmail-roles/tools"
GWS = TOOLS / "bin/gws"
VENV = TOOLS / "google-client"
DOCUMENT = "lib/*/site-packages/googleapiclient/discovery_cache/documents/gmail.v1.json"
HOST = "gmail.googleapis.com"
TOKEN_HOST = "oauth2.googleapis.com"


def install() -> None:
    steps: list[list[str | Path]] = []
    if not GWS.exists():
        steps.append(
            ["cargo", "install", "--locked", "--root", TOOLS, "google-workspace-cli@0.22.5"]
        )
    if not any(VENV.glob(DOCUMENT)):
        steps.append([sys.executable, "-m", "venv", VENV])
        steps.append([VENV / "bin/pip", "install", "google-api-python-client==2.204.1"])
    for step in steps:
        subprocess.run(step, check=True, stdout=sys.stderr)


def discovery() -> Path:
    return next(VENV.glob(DOCUMENT))


def local_discovery(rig: Rig) -> Path:
    """A copy that names the emulator, where gws looks for its own."""
    document = json.loads(rig.discovery.read_text(encoding="utf-8"))
    document.update(rootUrl=rig.url, baseUrl=rig.url, mtlsRootUrl=rig.url)
    path = rig.folder / "gws/cache/gmail_v1.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def start_tls_stub(rig: Rig) -> dict[str, str]:
    """gws has Google's URL built in, so a proxy plays that host. Gives its variables."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    for rest in (
        "-subj /CN=bench -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem",
        f"-subj /CN={HOST} -CA ca.pem -CAkey ca.key -keyout host.key -out host.pem "
        f"-addext subjectAltName=DNS:{HOST},DNS:{TOKEN_HOST} -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=rig.folder, check=True, capture_output=True)
    stub = Command([sys.executable, HERE / "tls_stub.py", rig.folder, rig.url], rig.env)
    proxy = f"http://127.0.0.1:{rig.serve(stub)[0]}"
    return {"HTTPS_PROXY": proxy, "SSL_CERT_FILE": str(rig.folder / "ca.pem")}


def our_list(rig: Rig, stub: dict[str, str]) -> Command:
    """With a credential that names no emulator, so that it takes the same way as gws."""
    credential = json.loads((rig.home / "accounts/default/readonly.json").read_text())
    del credential["emulator"]
    path = rig.home / "accounts/stubbed/readonly.json"
    path.parent.mkdir(mode=0o700)
    path.touch(mode=0o600)
    path.write_text(json.dumps(credential))
    ours = rig.command("gmail-readonly", "list", "in:inbox", "--max=100", "--account=stubbed")
    return Command(ours.words, ours.env | stub)


def gws_list(rig: Rig, stub: dict[str, str]) -> Command:
    env = rig.env | {
        "GOOGLE_WORKSPACE_CLI_CONFIG_DIR": str(local_discovery(rig).parent.parent),
        "GOOGLE_WORKSPACE_CLI_TOKEN": rig.access_token(),
    }
    words = ["gmail", "+triage", "--max", "100", "--query", "in:inbox", "--format", "json"]
    return Command([GWS, *words], env | stub)


def python_list(rig: Rig) -> Command:
    words = [VENV / "bin/python", HERE / "google_list.py", local_discovery(rig)]
    return Command(words, rig.env | {"ACCESS_TOKEN": rig.access_token()})
