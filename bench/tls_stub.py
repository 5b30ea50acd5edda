"""A loopback proxy that answers CONNECT itself, ends TLS, and hands the bytes to the emulator.

Usage: tls_stub.py CERTIFICATE_FOLDER EMULATOR_URL. Prints its port.
"""

import asyncio
import contextlib
import ssl
import sys
import urllib.parse


async def relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(sink):
        while data := await source.read(1 << 16):
            sink.write(data)


async def main(folder: str, url: str) -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{folder}/host.pem", f"{folder}/host.key")
    tls.set_alpn_protocols(["h2", "http/1.1"])
    port = urllib.parse.urlsplit(url).port

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await writer.start_tls(tls)
        replies, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(relay(reader, requests), relay(replies, writer))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
