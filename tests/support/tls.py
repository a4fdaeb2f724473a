"""TLS in front of a loopback port, since the embedded server is built without it."""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading


@contextlib.contextmanager
def tls_front(folder, port):
    """Yields the port that speaks TLS, and its self-signed certificate."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    files = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run([*request, *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def relay(connection, *_):
        with (
            contextlib.suppress(OSError),
            context.wrap_socket(connection, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", port)) as inner,
        ):
            while True:
                source = select.select([outer, inner], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (inner if source is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as front:
        front.daemon_threads = True
        threading.Thread(target=front.serve_forever, daemon=True).start()
        yield front.server_address[1], certificate
        front.shutdown()
