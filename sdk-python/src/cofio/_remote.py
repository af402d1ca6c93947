"""A daemon that is reached over TCP, with a token. Beyond loopback that is always through TLS."""

import os
import re
import socket
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any, ClassVar

from cofio.errors import InvalidInput, PermissionDenied, Unavailable

_ADDRESS = re.compile(
    r"(?:\[([0-9a-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*\.?)):(\d{1,5})", re.ASCII
)
_CONNECT_SECONDS, _HANDSHAKE_SECONDS = 10, 1
_OPTIONS = [
    # Or http_proxy would take a call to loopback, and its token, across the network in clear.
    ("grpc.enable_http_proxy", 0),
    # Or a stream would wait for ever on a machine that has left the network.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
_UNTRUSTED = (
    "has a certificate that has expired, or is not trusted; set COFIO_CA_FILE to that of the "
    "authority that signed it"
)
# gRPC tells these apart only in words, and `ssl` has them in its own. The first that fits counts.
_TLS_FAULTS = {
    "WRONG_VERSION_NUMBER": "does not speak TLS; on loopback, leave out the CA file",
    "Hostname ": "has a certificate for another name; use a name that it lists",
    "CERTIFICATE_VERIFY_FAILED": _UNTRUSTED,
    "SSL_ERROR_SSL": _UNTRUSTED,
}


@dataclass(frozen=True)
class RemoteEndpoint:
    remote: ClassVar[bool] = True

    #: This machine's, where a client keeps its own files.
    home: Path
    address: str
    host: str
    port: int
    metadata: tuple[tuple[str, str], ...] = field(repr=False)
    authorities: bytes | None = field(repr=False)

    @classmethod
    def at(
        cls, home: Path, address: str, token: str | None, ca_file: str | os.PathLike[str] | None
    ) -> "RemoteEndpoint":
        if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match[3]) < 1 << 16:
            # It is not quoted, since it may be a misplaced token, or a URL with a password.
            raise _invalid("address", "must have the form host:port or unix:///path/to/socket")
        metadata = (("authorization", f"Bearer {_token(token, address)}"),)
        authorities = _authorities(ca_file or os.environ.get("COFIO_CA_FILE"))
        return cls(home, address, match[1] or match[2], int(match[3]), metadata, authorities)

    @property
    def uses_tls(self) -> bool:
        return self.authorities is not None or not is_loopback(self.host)

    def channel(self, api: Any, options: dict[str, Any]) -> Any:
        """`api` is `grpc` or `grpc.aio`."""
        import grpc

        target, chosen = f"dns:///{self.address}", [*(options | dict(_OPTIONS)).items()]
        if self.uses_tls:
            return api.secure_channel(
                target, grpc.ssl_channel_credentials(self.authorities), chosen
            )
        return api.insecure_channel(target, chosen)

    def is_listening(self) -> bool:
        try:
            socket.create_connection((self.host, self.port), _CONNECT_SECONDS).close()
        except ConnectionRefusedError:
            return False
        except OSError as error:
            raise Unavailable(f"{self.address} cannot be reached: {error}", "NO_DAEMON") from error
        return True

    def not_running(self, details: str = "") -> Unavailable:
        """`details` are those of gRPC's failure."""
        if self.uses_tls and "Failed to connect to remote host" in details:
            # Of a name with several addresses, such as localhost, gRPC tells of the last one only.
            details = self._handshake_failure()
        for words, fault in _TLS_FAULTS.items():
            if words in details:
                return Unavailable(f"the daemon at {self.address} {fault}", "TLS_FAILED")
        message = f"no Cofio daemon answers at {self.address}; check that it runs there, and its "
        hint = "" if self.uses_tls else ". If it has a certificate, set COFIO_CA_FILE"
        return Unavailable(f"{message}[tcp] address{hint}", "NO_DAEMON")

    def start(self) -> None:
        """Only its own machine can."""
        raise self.not_running()

    def _handshake_failure(self) -> str:
        """With the first of its addresses that answers. No token is sent."""
        import ssl

        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            if self.authorities is None:
                context.load_default_certs()
            else:
                context.load_verify_locations(cadata=self.authorities.decode("ascii", "ignore"))
            with socket.create_connection((self.host, self.port), _HANDSHAKE_SECONDS) as plain:
                context.wrap_socket(plain, server_hostname=self.host).close()
        except OSError as error:
            return str(error)
        return ""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _token(given: object, address: str) -> str:
    token, must = os.environ.get("COFIO_TOKEN", "") if given is None else given, "must be"
    if given is None and not token and (file := os.environ.get("COFIO_TOKEN_FILE")):
        token = _read("token", file).decode("utf-8-sig", "replace")
        must = f"{file} must hold, in UTF-8,"
    if isinstance(token, str) and not (token := token.strip()):
        message = f"{address} needs a token; get one from its admin (`cofio token create`), and "
        raise PermissionDenied(f"{message}set COFIO_TOKEN", "TOKEN_MISSING")
    if not isinstance(token, str) or not re.fullmatch(r"[!-~]{1,256}", token):
        raise _invalid("token", f"{must} the one word that `cofio token create` printed")
    return token


def _authorities(file: str | os.PathLike[str] | None) -> bytes | None:
    if not file:
        return None
    pem = _read("ca_file", file).removeprefix(b"\xef\xbb\xbf")
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise _invalid("ca_file", f"{file} holds no certificate in PEM")
    return pem


def _read(argument: str, file: str | os.PathLike[str]) -> bytes:
    try:
        return Path(file).expanduser().read_bytes()
    except OSError as error:
        raise _invalid(argument, f"{file} cannot be read: {error.strerror}") from None


def _invalid(argument: str, rule: str) -> InvalidInput:
    return InvalidInput(f"{argument}: {rule}", "INVALID_FIELD", argument)
