"""A daemon that listens on loopback TCP, with certificates that are made here."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from uuid import uuid4

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import cofio
from tests.daemons import Daemon

PEM = serialization.Encoding.PEM
PLAIN = '[tcp]\naddress = "127.0.0.1:0"\n'
TLS = f'{PLAIN}certificate_file = "daemon.crt"\nkey_file = "daemon.key"\n'


def certify(folder, days=90, host="127.0.0.1"):
    """Writes ca.crt, and the daemon.crt that it signed for the host, with daemon.key."""
    folder.mkdir(exist_ok=True)
    authority, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, now = x509.Name.from_rfc4514_string("CN=Test authority"), datetime.now(UTC)

    def signed(subject, key, days, extension):
        valid = now - timedelta(30), now + timedelta(days)
        draft = x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), *valid
        )
        return draft.add_extension(extension, False).sign(authority, hashes.SHA256())

    root = signed(issuer, authority, 365, x509.BasicConstraints(True, None))
    alias = x509.DNSName("localhost" if host == "127.0.0.1" else "other.example.com")
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(host)), alias])
    own = signed(x509.Name.from_rfc4514_string("CN=Test daemon"), key, days, names)
    (folder / "ca.crt").write_bytes(root.public_bytes(PEM))
    (folder / "daemon.crt").write_bytes(own.public_bytes(PEM))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "daemon.key").write_bytes(key.private_bytes(PEM, *plain))
    return folder / "ca.crt"


@contextmanager
def tls_faults(team, folder):
    """Ways of reaching a server that must fail, each with what the client then says."""
    server = grpc.server(ThreadPoolExecutor(1))

    def serving(name, **fault):
        ca_file = certify(folder / name, **fault)
        pair = [(folder / name / f"daemon.{part}").read_bytes() for part in ("key", "crt")]
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        return {"address": f"127.0.0.1:{port}", "ca_file": ca_file}

    plain = {"address": f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"}
    other = {"ca_file": certify(folder / "other")}
    faults = [
        (other, "is not trusted"),
        (other | {"address": team.tcp_address.replace("127.0.0.1", "localhost")}, "is not trusted"),
        (serving("expired", days=-1), "has expired"),
        (serving("misnamed", host="127.0.0.2"), "a certificate for another name"),
        ({"ca_file": None}, "If it has a certificate, set COFIO_CA_FILE"),
        (plain, "does not speak TLS"),
    ]
    server.start()
    try:
        reaching = team.reaching(team.token("read"))
        yield [(reaching | wrong, said) for wrong, said in faults]
    finally:
        server.stop(0)


class Team(Daemon):
    def __init__(self, home, *, tls=True):
        super().__init__(home)
        self.configure(TLS if tls else PLAIN)
        self.ca_file = certify(home) if tls else None

    def start(self, *module, **env):
        super().start(*module, **env)
        self.admin = self.connect().admin
        self.tcp_address = self.admin.status().tcp_address
        return self

    def token(self, role, **bounds):
        """Its secret."""
        return self.admin.create_token(uuid4().hex[:12], role=role, **bounds).secret

    def reaching(self, token):
        return {"address": self.tcp_address, "token": token, "ca_file": self.ca_file}

    def bearing(self, token, **options):
        return cofio.connect(**self.reaching(token) | {"timezone": "UTC"} | options)

    def member(self, role="write", **bounds):
        """A client with a new token."""
        return self.bearing(self.token(role, **bounds))

    def variables(self, token):
        named = {f"COFIO_{name.upper()}": value for name, value in self.reaching(token).items()}
        return {name: str(value) for name, value in named.items() if value is not None}
