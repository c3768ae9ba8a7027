import gc
import logging
import pickle
import shutil
import subprocess
import sys
import time
import traceback

import Glacier2
import omero.all
import pytest

from tests.standin import StandIn
from yaaggs_omero.errors import UnavailableError, YaaggsError
from yaaggs_omero.omero.connection import Connection
from yaaggs_omero.omero.session import Server


def ask(server):
    return server.call(Connection.now)


def failure_of(server):
    with pytest.raises(YaaggsError) as caught:
        ask(server)
    return caught.value


def test_it_logs_in_when_first_needed_and_out_when_closed(standin):
    with Server(standin.settings()) as server:
        assert not standin.session_keys
        ask(server)
        ask(server)
        assert len(standin.session_keys) == 1
    assert not standin.session_keys


def test_a_bare_host_name_means_tls_and_never_falls_back(standin, tmp_path):
    pem, openssl = tmp_path / "server.pem", shutil.which("openssl", path=f"{sys.prefix}/bin") or "openssl"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stand-in", "-keyout", pem, "-out", pem]
    subprocess.run([openssl, *request], check=True, capture_output=True)
    with StandIn(certificate=pem) as encrypted, Server(encrypted.settings()) as server:
        ask(server)
        assert len(encrypted.session_keys) == 1
    assert isinstance(failure_of(Server(standin.settings(host="127.0.0.1"))), UnavailableError)
    assert not standin.calls


@pytest.mark.parametrize(
    ("name", "trusted", "admitted"),
    [
        ("127.0.0.1", "its own", True),
        ("10.0.0.9", "its own", False),
        ("127.0.0.1", "another", False),
        ("127.0.0.1", None, False),
    ],
)
def test_a_certificate_is_verified_before_the_password_is_sent(tmp_path, name, trusted, admitted):
    openssl = shutil.which("openssl", path=f"{sys.prefix}/bin") or "openssl"
    for file in (tmp_path / "its own", tmp_path / "another"):
        subject = ["-subj", f"/CN={file.name}", "-addext", f"subjectAltName=IP:{name}"]
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, "-keyout", file, "-out", file]
        subprocess.run([openssl, *request], check=True, capture_output=True)
    with StandIn(certificate=tmp_path / "its own") as standin:
        server = Server(standin.settings(verify_certificate=True, ca_file=trusted and tmp_path / trusted))
        if admitted:
            with server:
                ask(server)
        else:
            assert "no certificate that we trust" in str(failure_of(server))
        assert standin.calls["createSession"] == admitted


def test_a_wrong_password_is_not_a_passing_fault(site):
    error = failure_of(Server(site.server.settings.model_validate(dict(site.server.settings) | {"password": "wr0ng"})))
    assert not isinstance(error, UnavailableError)
    assert "Check the user name and password" in str(error)
    assert "wr0ng" not in str(error)


def test_a_server_that_is_starting_is_not_taken_for_a_wrong_password(standin, server):
    standin.fail("createSession", Glacier2.PermissionDeniedException("internal server error"))
    assert isinstance(failure_of(server), UnavailableError)


def test_a_server_that_is_down_is_unavailable_until_it_returns(standin, server):
    ask(server)
    standin.stop()
    error = failure_of(server)
    assert isinstance(error, UnavailableError)
    assert "cannot be reached" in str(error)
    standin.start()
    ask(server)
    assert len(standin.session_keys) == 1


@pytest.mark.parametrize("ending", ["expiry", "restart"])
def test_a_session_that_has_ended_is_replaced_unnoticed(standin, server, ending):
    ask(server)
    (first,) = standin.session_keys
    if ending == "expiry":
        standin.expire_sessions()
    else:
        standin.stop()
        standin.start()
    ask(server)
    (second,) = standin.session_keys
    assert second != first


def test_pings_keep_an_idle_session_even_after_one_fails():
    with StandIn(idle_limit_s=1) as standin, Server(standin.settings(keep_alive_s=0.05)) as server:
        standin.fail("keepAlive")
        ask(server)
        time.sleep(1.3)
        ask(server)
        assert standin.calls["createSession"] == 1


def test_a_call_that_hangs_is_given_up_and_not_repeated(standin):
    with Server(standin.settings(call_timeout_s=0.5)) as server:
        ask(server)
        release = standin.hold("getServerTime")
        error = failure_of(server)
        release()
    assert isinstance(error, UnavailableError)
    assert "within 0.5 s" in str(error)
    assert standin.calls["getServerTime"] == 2


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (omero.InternalException, UnavailableError),
        (omero.DatabaseBusyException, UnavailableError),
        (omero.SecurityViolation, YaaggsError),
        (omero.QueryException, YaaggsError),
    ],
)
def test_the_servers_trace_is_never_passed_on(standin, server, raised, expected):
    standin.fail("getServerTime", raised)
    error = failure_of(server)
    assert type(error) is expected
    assert "Jane Doe" not in "".join(traceback.format_exception(error))


def test_a_copy_logs_in_for_itself_and_out_when_it_is_dropped(standin, server):
    ask(server)
    copy = pickle.loads(pickle.dumps(server))
    ask(copy)
    assert len(standin.session_keys) == 2
    del copy
    gc.collect()
    assert len(standin.session_keys) == 1


def test_another_process_keeps_its_logging_and_exits_in_silence(standin, server):
    program = (
        "import logging, pickle, sys; server = pickle.load(sys.stdin.buffer); "
        "server.call(lambda connection: connection.now()); print(logging.root.handlers)"
    )
    done = subprocess.run([sys.executable, "-c", program], input=pickle.dumps(server), capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"[]\n", b"")


def test_what_omero_py_logs_reaches_no_handler():
    records = []
    handler = logging.Handler()
    handler.emit = records.append
    logging.root.addHandler(handler)
    try:
        logging.getLogger("omero.gateway").error("a session key")
        logging.getLogger("another").error("no secret")
    finally:
        logging.root.removeHandler(handler)
    assert [record.name for record in records] == ["another"]
