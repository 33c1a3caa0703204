"""How the worker and the broker prove who they are. Holds where the secrets are, never the secrets."""

import os
import re
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from tailsieve.schemas.errors import TailsieveError

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"]
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EXTENSIONS = re.compile(r"([A-Za-z]+=[!-+\--~]+(,|$))*")


class Secret(str):
    """A password that stays hidden when a library logs its configuration."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<secret>"


@dataclass(frozen=True)
class Security:
    """Each field is the option of the same name. Files are read at each connection, so they can rotate."""

    tls: bool = False
    tls_ca_file: str | None = None
    tls_cert_file: str | None = None
    tls_key_file: str | None = None
    tls_key_password_file: str | None = None
    tls_any_host: bool = False
    sasl_mechanism: Mechanism | None = None
    sasl_username: str | None = None
    sasl_password_file: str | None = None
    allow_cleartext_password: bool = False
    sasl_token_file: str | None = None
    oauth_token_url: str | None = None
    oauth_scope: str | None = None
    sasl_extensions: str | None = None

    def __post_init__(self) -> None:
        if (self.tls_key_file or self.tls_key_password_file) and not self.tls_cert_file:
            raise TailsieveError("A client key needs its certificate. Give --tls-cert-file.")
        if (self.sasl_username or self.sasl_password_file) and not self.sasl_mechanism:
            raise TailsieveError("Give --sasl-mechanism: PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.")
        is_bearer, url = self.sasl_mechanism == "OAUTHBEARER", urlsplit(self.oauth_token_url or "")
        if (
            self.sasl_token_file or self.oauth_token_url or self.oauth_scope or self.sasl_extensions
        ) and not is_bearer:
            raise TailsieveError("A token and its options need --sasl-mechanism OAUTHBEARER.")
        if self.sasl_token_file and self.oauth_token_url:
            raise TailsieveError("Give --sasl-token-file or --oauth-token-url, not both.")
        if (
            self.oauth_token_url
            and url.scheme != "https"
            and not (url.scheme == "http" and url.hostname in LOOPBACK)
        ):
            raise TailsieveError("--oauth-token-url must start with https://, since it is sent the password.")
        if not _EXTENSIONS.fullmatch(self.sasl_extensions or ""):
            raise TailsieveError("Write --sasl-extensions as NAME=VALUE,NAME=VALUE.")
        if self.has_password and not self.sasl_username:
            raise TailsieveError("SASL needs a user. Give --sasl-username.")
        if (self.sasl_mechanism == "PLAIN" or is_bearer) and not (
            self.encrypted or self.allow_cleartext_password
        ):
            raise TailsieveError(
                f"SASL {self.sasl_mechanism} without TLS shows the password to the network. "
                "Give --tls, or --allow-cleartext-password."
            )

    @property
    def has_password(self) -> bool:
        return self.sasl_mechanism not in (None, "OAUTHBEARER") or bool(self.oauth_token_url)

    @property
    def extensions(self) -> dict[str, str]:
        return dict(each.split("=", 1) for each in (self.sasl_extensions or "").split(",") if each)

    @property
    def encrypted(self) -> bool:
        """Any TLS option turns TLS on, so that none is silently ignored."""
        return bool(self.tls or self.tls_ca_file or self.tls_cert_file or self.tls_any_host)

    @property
    def protocol(self) -> str:
        """Kafka's `security.protocol`."""
        return ("SASL_" if self.sasl_mechanism else "") + ("SSL" if self.encrypted else "PLAINTEXT")

    def sasl_password(self) -> Secret:
        password = read_secret("sasl-password", self.sasl_password_file)
        if password is None:
            raise TailsieveError(
                "SASL needs a password. Set TAILSIEVE_SASL_PASSWORD, or give --sasl-password-file."
            )
        return password

    def sasl_token(self) -> Secret:
        if (token := read_secret("sasl-token", self.sasl_token_file)) is None:
            raise TailsieveError(
                "OAUTHBEARER needs --oauth-token-url, --sasl-token-file or TAILSIEVE_SASL_TOKEN."
            )
        return token

    def key_password(self) -> Secret | None:
        return read_secret("tls-key-password", self.tls_key_password_file)

    def tls_context(self) -> ssl.SSLContext:
        """Verifies the broker's certificate, and presents the worker's if it has one."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.check_hostname = not self.tls_any_host
        try:
            if self.tls_ca_file:
                context.load_verify_locations(self.tls_ca_file)
            else:
                context.load_default_certs()
        except OSError as error:
            raise TailsieveError(
                f"Cannot load --tls-ca-file ({error.strerror}). Give a file of PEM certificates."
            ) from error
        if self.tls_cert_file:
            try:
                # With no password at all, OpenSSL would prompt for one.
                context.load_cert_chain(self.tls_cert_file, self.tls_key_file, self.key_password() or "")
            except (OSError, ValueError) as error:
                raise TailsieveError(
                    f"Cannot load --tls-cert-file and --tls-key-file ({error}). Give a matching pair in "
                    "PEM, and for an encrypted key TAILSIEVE_TLS_KEY_PASSWORD or --tls-key-password-file."
                ) from error
        return context

    def check(self) -> None:
        """Raises now what connecting would raise about a file or a variable."""
        if self.encrypted:
            self.tls_context()
        if self.has_password:
            self.sasl_password()
        elif self.sasl_mechanism:
            self.sasl_token()


def read_secret(name: str, file: str | None) -> Secret | None:
    """Errors leave the path out, in case the password itself was given in its place."""
    if not file:
        text = os.environ.get("TAILSIEVE_" + name.upper().replace("-", "_"), "")
    else:
        try:
            text = Path(file).read_text(encoding="utf-8-sig").rstrip("\r\n")
        except (OSError, UnicodeDecodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "not UTF-8"
            raise TailsieveError(
                f"Cannot read --{name}-file ({reason}). Give a file that holds only the password."
            ) from None
    return Secret(text) if text else None
