"""The self-signed certificate that lets a phone's browser use its camera. Made on first use, and kept."""

import ipaddress
import os
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# Apple refuses a server certificate that lasts over 825 days, has a shorter RSA key, or lacks serverAuth.
_LIFETIME = timedelta(days=800)
_KEY_BITS = 2048
_RENEW_WITH = timedelta(days=7)
_CLOCK_SLACK = timedelta(days=2)


def ensure_certificate(path: Path, hosts: Iterable[str], now: datetime | None = None) -> None:
    """Leaves a key and a certificate for `hosts` at `path`. A good one stays, so a phone is warned only once."""
    now = now or datetime.now(UTC)
    names = [name for host in dict.fromkeys(hosts) if (name := _general_name(host))]
    if not _is_good(path, names, now):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(_issue(names, now))


def _is_good(path: Path, names: list[x509.GeneralName], now: datetime) -> bool:
    try:
        pem = path.read_bytes()
        certificate = x509.load_pem_x509_certificate(pem)
        key = serialization.load_pem_private_key(pem, None)
        covered = list(certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
    except (OSError, ValueError, TypeError, x509.ExtensionNotFound):
        return False
    return (
        certificate.not_valid_before_utc <= now <= certificate.not_valid_after_utc - _RENEW_WITH
        and key.public_key() == certificate.public_key()
        and all(name in covered for name in names)
    )


def _issue(names: list[x509.GeneralName], now: datetime) -> bytes:
    key = rsa.generate_private_key(public_exponent=65537, key_size=_KEY_BITS)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Makiba")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SLACK)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _general_name(host: str) -> x509.GeneralName | None:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        # A computer with a Japanese name is still reached by its address.
        return x509.DNSName(host.lower()) if host and host.isascii() else None
