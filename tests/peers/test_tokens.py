"""Who is sent a hub token, seen by a mirror on localhost that speaks https."""

import hashlib
import http.server
import ssl
import subprocess
import threading

import pytest
from conftest import ROOT, steps


@pytest.fixture
def mirror(tmp_path):
    """Runs `translate` with a model of it, and returns the tokens that it was sent."""
    key, certificate, seen = tmp_path / "key.pem", tmp_path / "certificate.pem", set()
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    made = ["-addext", "basicConstraints=CA:FALSE", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *made], check=True)

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            token, file = self.headers["Authorization"], ROOT / "tests/fixtures/t5" / self.path.rsplit("/")[-1]
            seen.add(token)
            is_refused = token != "Bearer good" and (token is not None or "/private/" in self.path)
            content = file.read_bytes() if file.exists() and not is_refused else b""
            self.send_response(401 if is_refused else 200 if content else 404)
            self.send_header("X-Repo-Commit", "abc")
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), http.server.HTTPServer(("127.0.0.1", 0), Hub)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (tmp_path / "token").write_text("good")

    def fetch(model, code, **variables):
        seen.clear()
        variables |= {"HF_HOME": tmp_path, "SSL_CERT_FILE": certificate}
        variables["HF_ENDPOINT"] = f"https://localhost:{server.server_port}"
        said = steps("translate", "--model", model, "cat", code=code, env=variables, cwd=tmp_path).stderr
        return seen - {None}, said

    yield fetch
    server.shutdown()


def test_a_token_is_sent_only_when_it_is_asked_for_and_a_saved_one_to_no_mirror(mirror):
    assert mirror("mock/public", 0, HF_TOKEN="expired")[0] == set()
    sent, said = mirror("mock/private", 1)
    assert (sent, "saved token is not sent to a mirror" in said) == (set(), True)
    assert "expired" in mirror("mock/private", 1, HF_TOKEN="old")[1]
    assert mirror("mock/private", 0, HF_TOKEN="good")[0] == {"Bearer good"}
