"""The requests of a list with no client round them, to price the TLS stub and HTTP batch."""

import http.client
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from peers import HOST
from rig import IN_FLIGHT, Rig, require


class Bare:
    def __init__(self, rig: Rig) -> None:
        self.address = rig.url.split("/")[2]
        self.headers = {"Authorization": f"Bearer {rig.access_token()}"}
        self.paths = [f"/gmail/v1/users/me/messages/{id}?format=metadata" for id in rig.ids(100)]

    def singly(self, width: int, stub: tuple[int, Path] | None = None) -> None:
        tls = ssl.create_default_context(cafile=stub[1]) if stub else None

        def lane(index: int) -> None:
            connection = http.client.HTTPConnection(self.address)
            if stub:
                connection = http.client.HTTPSConnection("127.0.0.1", stub[0], context=tls)
                connection.set_tunnel(HOST)
            with closing(connection):
                for path in self.paths[index::width]:
                    connection.request("GET", path, headers=self.headers)
                    require(b"snippet" in connection.getresponse().read(), path)

        with ThreadPoolExecutor(width) as pool:
            list(pool.map(lane, range(width)))

    def in_batches(self) -> None:
        headers = self.headers | {"Content-Type": "multipart/mixed; boundary=B"}
        with closing(http.client.HTTPConnection(self.address)) as connection:
            for start in range(0, len(self.paths), IN_FLIGHT):
                parts = "".join(
                    f"--B\r\nContent-Type: application/http\r\n\r\nGET {path}\r\n\r\n"
                    for path in self.paths[start : start + IN_FLIGHT]
                )
                connection.request("POST", "/batch/gmail/v1", f"{parts}--B--\r\n", headers)
                require(connection.getresponse().read().count(b" 200 OK") == IN_FLIGHT, "a batch")
