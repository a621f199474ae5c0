import http.client
import re
import socket
import ssl
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from companion.match import Seat
from companion.web.wizard import phone
from companion.wizard.certificate import ensure_certificate
from tests.support.lessons import plain_picture
from tests.support.server import NAME
from tests.support.waiting import PATIENCE_SECONDS, wait_until
from vision.images import encode_jpeg

HOSTS = ["127.0.0.1", "makiba.test", "居間のパソコン"]


@pytest.fixture
def invitation(server):
    tablet = server.app.test_client()
    page = tablet.post("/wizard/phone", base_url=server.url, follow_redirects=True).text
    return urlsplit(re.search(r'id="invitation" href="([^"]+)"', page)[1])


def post(server, port, path, body):
    """As a phone that trusts the certificate would."""
    trust = ssl.create_default_context(cafile=server.data_dir / "phone-camera.pem")
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
    with closing(http.client.HTTPSConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS, context=trust)) as client:
        client.request("POST", path, body)
        response = client.getresponse()
        return response.status, response.read()


def test_the_certificate_is_one_that_phones_accept(tmp_path):
    ensure_certificate(path := tmp_path / "phone.pem", HOSTS)
    certificate = x509.load_pem_x509_certificate(path.read_bytes())
    extension = certificate.extensions.get_extension_for_class
    assert [str(name.value) for name in extension(x509.SubjectAlternativeName).value] == HOSTS[:2]
    assert ExtendedKeyUsageOID.SERVER_AUTH in extension(x509.ExtendedKeyUsage).value
    assert (certificate.signature_hash_algorithm.name, certificate.public_key().key_size) == ("sha256", 2048)
    assert certificate.not_valid_after_utc - certificate.not_valid_before_utc <= timedelta(days=825)
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_the_certificate_is_kept_until_it_is_damaged_old_or_for_another_address(tmp_path):
    path = tmp_path / "phone.pem"

    def is_renewed(hosts, now=None):
        before = path.read_bytes()
        ensure_certificate(path, hosts, now)
        return path.read_bytes() != before

    path.write_text("damaged")
    assert is_renewed(HOSTS)
    assert not is_renewed(HOSTS[:1])
    assert is_renewed(["127.0.0.2"])
    assert is_renewed(["127.0.0.2"], datetime.now(UTC) + timedelta(days=799))


def test_frames_come_over_https_while_a_silent_connection_is_open(server, invitation):
    assert (invitation.scheme, invitation.hostname) == ("https", NAME)
    wait_until(lambda: server.camera.status().state != "off")
    with socket.create_connection(("127.0.0.1", invitation.port)) as silent:
        assert post(server, invitation.port, invitation.path, encode_jpeg(plain_picture()))[0] == 200
        # A listener that had waited for this one's handshake would have closed it first.
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.recv(1)

    def sent_and_seen():
        post(server, invitation.port, invitation.path, encode_jpeg(plain_picture()))
        return server.camera.picture() is not None

    wait_until(sent_and_seen)


def test_only_pictures_from_the_invited_phone_are_taken(server, invitation):
    wait_until(lambda: server.camera.status().state != "off")
    assert post(server, invitation.port, "/wizard/phone/guess", encode_jpeg(plain_picture()))[0] == 403
    assert post(server, invitation.port, invitation.path, b"not a picture")[0] == 400
    assert server.app.test_client().post(invitation.path, data=bytes(phone.MAX_FRAME_BYTES + 1)).status_code == 413
    assert server.camera.picture() is None


def test_the_phone_is_told_to_stop_during_a_roulette(server, invitation):
    server.table.start("battleroulette", [Seat(name) for name in "ABC"])
    wait_until(lambda: b"false" in post(server, invitation.port, invitation.path, b"")[1])


@pytest.mark.slow
def test_the_phones_address_still_works_after_a_restart(server, invitation):
    server.restart()
    assert post(server, phone.resume(server.app), invitation.path, b"")[0] == 200
