"""TLS, mutual TLS and SASL, on one real broker with a listener for each."""

import base64
import json
import logging
import pickle
import subprocess
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from ops.kafka.broker import Broker, free_port
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.security import Security
from tailsieve.worker.settings import Cluster
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.kafka.clients import admin_client, plain_producer
from tests.worker.streams import KafkaStream, ObjectJudge, facts

PASSWORD = "correct-horse-7"
LISTENERS = {
    "PLAINTEXT": "PLAINTEXT",
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "LOGIN": "SASL_SSL",
    "CLEAR": "SASL_PLAINTEXT",
    "CONTROLLER": "PLAINTEXT",
}
CA = {"tls_ca_file": "ca.pem"}
CLIENT = {"tls_cert_file": "client.pem", "tls_key_file": "client.key"}


def login(mechanism, **options):
    return {"sasl_mechanism": mechanism, "sasl_username": "sieve", **options}


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for name, options in {
        "ca": "-nodes",
        "stranger": "-nodes",
        "broker": f"-nodes {signed} -addext subjectAltName=IP:127.0.0.1",
        "client": f"-passout pass:{PASSWORD} {signed}",
    }.items():
        command = "openssl req -x509 -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True, timeout=60)
    (folder / "store.pem").write_text("".join((folder / f"broker.{e}").read_text() for e in ("key", "pem")))
    (folder / "password").write_text(PASSWORD + "\n")
    return folder


@pytest.fixture(scope="module")
def ports(keys):
    ports = {name: free_port() for name in LISTENERS}
    urls = [f"{name}://127.0.0.1:{port}" for name, port in ports.items()]
    module = "org.apache.kafka.common.security.{}LoginModule required {};".format
    plain, scram = module("plain.Plain", f'user_sieve="{PASSWORD}"'), module("scram.Scram", "")
    properties = {
        "listeners": ",".join(urls),
        "advertised.listeners": ",".join(urls[:-1]),
        "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in LISTENERS.items()),
        "controller.quorum.voters": f"1@127.0.0.1:{ports['CONTROLLER']}",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(keys / "store.pem"),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": str(keys / "ca.pem"),
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.login.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.login.plain.sasl.jaas.config": plain,
        "listener.name.login.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.login.scram-sha-512.sasl.jaas.config": scram,
        "listener.name.clear.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
        "listener.name.clear.oauthbearer.sasl.jaas.config": module(
            "oauthbearer.OAuthBearer", 'unsecuredLoginStringClaim_sub="broker"'
        ),
        "listener.name.clear.oauthbearer.connections.max.reauth.ms": "60000",
        "listener.name.clear.plain.sasl.jaas.config": plain,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "super.users": "User:ANONYMOUS",
    }
    broker = Broker(keys / "kafka", ports["PLAINTEXT"], properties)
    broker.start()
    try:
        with closing(admin_client(Cluster(broker.address))) as admin:
            for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
                admin.alter_user_scram_credentials(
                    [UserScramCredentialUpsertion("sieve", mechanism, PASSWORD)]
                )
        yield ports
    finally:
        broker.kill()


@pytest.fixture
def reach(ports, keys, monkeypatch, caplog):
    monkeypatch.chdir(keys)
    caplog.set_level(logging.DEBUG)

    def cluster(listener, options, host="127.0.0.1"):
        return Cluster(f"{host}:{ports[listener]}", connect_timeout=30, security=Security(**options))

    return cluster


@pytest.mark.parametrize(
    ("listener", "options"),
    [
        ("TLS", CA),
        ("MUTUAL", CA | CLIENT | {"tls_key_password_file": "password"}),
        ("LOGIN", login("PLAIN", **CA)),
        ("LOGIN", login("SCRAM-SHA-256", **CA)),
        ("LOGIN", login("SCRAM-SHA-512", sasl_password_file="password", **CA)),
        ("CLEAR", login("PLAIN", allow_cleartext_password=True)),
    ],
)
@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
def test_every_client_connects_and_no_password_shows(reach, listener, options, client, monkeypatch, caplog):
    monkeypatch.setenv("TAILSIEVE_SASL_PASSWORD", "stale" if "sasl_password_file" in options else PASSWORD)
    cluster = reach(listener, options)
    with closing(KafkaStream(reach("PLAINTEXT", {}).bootstrap_servers, client)) as stream:
        stream.create()
        with closing(plain_producer(cluster)) as producer:
            producer.send(stream.topic, facts([0])[0]).get(30)
        with stream.open(cluster=pickle.loads(pickle.dumps(cluster))) as transport:
            Worker(transport, ObjectJudge()).run(until_drained=True)
        assert stream.ids() == [0]
    assert PASSWORD not in caplog.text + repr(cluster) + repr(pickle.dumps(cluster))


@pytest.mark.parametrize(
    ("listener", "options", "message"),
    [
        ("TLS", {"tls": True}, "certificate is not trusted"),
        ("TLS", {"tls_ca_file": "stranger.pem", "tls_any_host": True}, "certificate is not trusted"),
        ("MUTUAL", CA, "wants a client certificate"),
        ("MUTUAL", CA | CLIENT, "TAILSIEVE_TLS_KEY_PASSWORD"),
        ("LOGIN", login("PLAIN", **CA), "refused the login"),
        ("LOGIN", login("SCRAM-SHA-512", **CA), "refused the login"),
        ("CLEAR", login("SCRAM-SHA-256"), "does not offer the SASL mechanism"),
    ],
)
def test_a_refusal_is_explained_rather_than_timed_out(reach, listener, options, message, monkeypatch, caplog):
    monkeypatch.setenv("TAILSIEVE_SASL_PASSWORD", "wrong-horse")
    with pytest.raises(TailsieveError, match=message) as refusal:
        admin_client(reach(listener, options))
    assert "wrong-horse" not in str(refusal.value) + caplog.text


def test_the_host_name_is_checked_unless_waived(reach):
    with pytest.raises(TailsieveError, match="Hostname mismatch"):
        admin_client(reach("TLS", CA, "localhost"))
    with closing(admin_client(reach("TLS", CA | {"tls_any_host": True}, "localhost"))) as admin:
        assert admin.describe_cluster()["brokers"]


def test_a_worker_that_may_not_keep_its_owners_warns_and_runs(reach, monkeypatch, caplog):
    monkeypatch.setenv("TAILSIEVE_SASL_PASSWORD", PASSWORD)
    cluster = reach("CLEAR", login("PLAIN", allow_cleartext_password=True))
    with closing(KafkaStream(reach("PLAINTEXT", {}).bootstrap_servers)) as stream:
        stream.create().feed(facts([0]))
        allowed = {stream.topic: "User:sieve", f"{stream.topic}.owners": "User:another"}
        stream.admin.create_acls(
            [
                ACL(
                    user,
                    "*",
                    ACLOperation.READ,
                    ACLPermissionType.ALLOW,
                    ResourcePattern(ResourceType.TOPIC, name),
                )
                for name, user in allowed.items()
            ]
        )
        with stream.open(cluster=cluster) as transport:
            Worker(transport, ObjectJudge()).run(until_drained=True)
        assert stream.ids() == [0]
    assert "a second group on these outputs would not be refused" in caplog.text
    assert "Without DescribeConfigs" in caplog.text


def token_for(seconds):
    """Unsigned, which the broker's own test validator takes. It does check the time."""
    parts = {"alg": "none"}, {"sub": "sieve", "iat": time.time(), "exp": time.time() + seconds}
    return "".join(
        base64.urlsafe_b64encode(json.dumps(each).encode()).decode().rstrip("=") + "." for each in parts
    )


@pytest.fixture
def issuer():
    """Gives tokens of eight seconds, for the right client credentials."""
    issued, login = [], "Basic " + base64.b64encode(f"sieve:{PASSWORD}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            is_right = (
                self.rfile.read(int(self.headers["Content-Length"])) == b"grant_type=client_credentials"
            )
            self.send_response(200 if is_right and self.headers["Authorization"] == login else 401)
            self.end_headers()
            issued.append(token_for(8))
            self.wfile.write(json.dumps({"access_token": issued[-1], "expires_in": 8}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/token", issued
        server.shutdown()


@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
def test_a_worker_outlives_its_tokens(reach, issuer, client, monkeypatch, caplog):
    monkeypatch.setenv("TAILSIEVE_SASL_PASSWORD", PASSWORD)
    url, issued = issuer
    cluster = reach(
        "CLEAR",
        login("OAUTHBEARER", oauth_token_url=url, sasl_extensions="pool=a", allow_cleartext_password=True),
    )
    with closing(KafkaStream(reach("PLAINTEXT", {}).bootstrap_servers, client)) as stream:
        with stream.create().open(cluster=cluster) as transport:
            worker = Worker(transport, ObjectJudge())
            sent, first_expiry = 0, time.time() + 8
            while not sent or time.time() < first_expiry + 2:
                stream.feed(facts([sent]))
                worker.run(until_drained=True)
                sent += 1
        assert stream.ids() == list(range(sent)) and len(issued) > 1
    assert not any(secret in caplog.text for secret in (PASSWORD, *issued))


def test_a_token_file_is_read_at_each_login(reach, issuer, tmp_path, monkeypatch):
    options = {"sasl_mechanism": "OAUTHBEARER", "allow_cleartext_password": True}
    cluster = reach("CLEAR", options | {"sasl_token_file": str(tmp_path / "token")})
    (tmp_path / "token").write_text(token_for(-60))
    with pytest.raises(TailsieveError, match="refused the login"):
        admin_client(cluster)
    (tmp_path / "token").write_text(token_for(60))
    admin_client(cluster).close()
    monkeypatch.setenv("TAILSIEVE_SASL_PASSWORD", "wrong-horse")
    with pytest.raises(TailsieveError, match="gave no token"):
        admin_client(reach("CLEAR", options | {"oauth_token_url": issuer[0], "sasl_username": "sieve"}))
    with pytest.raises(TailsieveError, match="without TLS"):
        Security(sasl_mechanism="OAUTHBEARER")


@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
@pytest.mark.parametrize(("name", "code"), [("none", 0), ("gzip", 1), ("zstd", 4)])
def test_the_outputs_have_the_chosen_codec(ports, keys, client, name, code):
    address = f"127.0.0.1:{ports['PLAINTEXT']}"
    with closing(KafkaStream(address, client)) as stream:
        stream.create().feed(facts(range(50)))
        with stream.open(cluster=Cluster(address, compression=name)) as transport:
            Worker(transport, ObjectJudge()).run(until_drained=True)
        assert stream.ids() == list(range(50))
    (segment,) = (keys / "kafka" / "logs" / f"{stream.topic}.accepted-0").glob("*.log")
    assert segment.read_bytes()[22] & 7 == code  # The low byte of the first batch's attributes.
