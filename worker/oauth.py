"""Bearer tokens for SASL OAUTHBEARER: from a file that something else renews, or by client credentials."""

import base64
import threading
import time
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from urllib.parse import quote_plus, urlencode
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.security import Secret, Security

_RENEWED_AFTER, _ASSUMED_SECONDS, _TIMEOUT = 0.6, 300, 10  # The first is a share of a token's life.


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: float | None = None


class _Claims(msgspec.Struct):
    exp: float


class _NoRedirects(HTTPRedirectHandler):
    """The secret would go along to wherever one leads."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _expiry_of(token: str) -> float:
    """A JWT says when it ends."""
    with suppress(ValueError, IndexError, msgspec.DecodeError):
        return msgspec.json.decode(base64.urlsafe_b64decode(token.split(".")[1] + "=="), type=_Claims).exp
    return time.time() + _ASSUMED_SECONDS


class Tokens:
    """Safe in several threads."""

    def __init__(self, security: Security) -> None:
        self._security, self._lock = security, threading.Lock()
        self._token, self._expiry, self._renewal = Secret(), 0.0, 0.0

    def current(self) -> tuple[Secret, float]:
        """With the time at which it ends."""
        if not self._security.oauth_token_url:
            return (token := self._security.sasl_token()), _expiry_of(token)
        with self._lock:
            if (now := time.time()) >= self._renewal:
                grant = self._ask(self._security.oauth_token_url)
                self._token = Secret(grant.access_token)
                self._expiry = now + grant.expires_in if grant.expires_in else _expiry_of(self._token)
                self._renewal = now + _RENEWED_AFTER * (self._expiry - now)
            return self._token, self._expiry

    def _ask(self, url: str) -> _Grant:
        security = self._security
        login = ":".join(map(quote_plus, (security.sasl_username or "", security.sasl_password())))
        form = {"grant_type": "client_credentials"} | (
            {"scope": security.oauth_scope} if security.oauth_scope else {}
        )
        request = Request(
            url,
            urlencode(form).encode(),
            {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"},
        )
        try:
            with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT) as answer:
                return msgspec.json.decode(answer.read(), type=_Grant, strict=False)
        except (OSError, HTTPException, msgspec.DecodeError) as error:
            refused = getattr(error, "code", 0) in (400, 401, 403, 404)
            raise (TailsieveError if refused else ConnectionError)(
                f"--oauth-token-url gave no token ({error}). Check it, --sasl-username and the password."
            ) from None


@cache
def tokens_of(security: Security) -> Tokens:
    """A process's clients share their token."""
    return Tokens(security)
