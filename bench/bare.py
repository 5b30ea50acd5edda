"""The requests of a list with no client round them, to price HTTP batch."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from rig import IN_FLIGHT, Rig, require


class Bare:
    def __init__(self, rig: Rig) -> None:
        self.address = rig.url.split("/")[2]
        self.headers = {"Authorization": f"Bearer {rig.access_token()}"}
        self.paths = [f"/gmail/v1/users/me/messages/{id}?format=metadata" for id in rig.ids(100)]

    def singly(self) -> None:
        def lane(index: int) -> None:
            with closing(http.client.HTTPConnection(self.address)) as connection:
                for path in self.paths[index::IN_FLIGHT]:
                    connection.request("GET", path, headers=self.headers)
                    require(b"snippet" in connection.getresponse().read(), path)

        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            list(pool.map(lane, range(IN_FLIGHT)))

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
