"""PostgreSQL as hosted services offer it: their URLs, their logins, and what they forbid."""
# audit: ignore-file[secret]

import pytest
from dotenv import dotenv_values

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.storage import addresses
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.storage.url_options import connecting, may_be_overheard
from hermes_memory_os.upkeep.store_health import check_database
from tests.rig.postgres import Server, free_port, sql
from tests.rig.tenant_proxy import tenant_proxy

URL = "postgres://lin:hunter2@db.example/hermes"


@pytest.fixture(scope="module")
def hosted(postgres_binaries):
    """A server with TLS, which logs each change of a role."""
    with Server(log_statement="ddl") as server:
        server.certificate = server.turn_on_tls()
        yield server


@pytest.fixture
def profile(profile):
    profile.system.memory(Scope.owner()).create("", "kettle")
    return profile


def translated(options, url=URL, **settings):
    return connecting(f"{url}?{options}", PostgresSettings(**settings))


def doctor(profile):
    return check_database(profile.restart()._core, Language.EN).detail


def saved_url(profile):
    return dotenv_values(profile.home / ".env")["MEMORY_OS_DATABASE_URL"]


def test_libpqs_options_and_a_second_host_work_and_what_is_ignored_is_named(profile, hosted):
    url = hosted.url.replace("@", f"@127.0.0.1:{free_port()},")
    url += "?connect_timeout=10&keepalives=1&keepalives_idle=30&gssencmode=disable&pgbouncer=true&ssl=true"
    ignored = "ignored: gssencmode, keepalives, keepalives_idle, pgbouncer."
    assert ignored in profile.text("migrate", "--to", url + "&target_session_attrs=read-write")
    assert list(profile.facts().values()) == ["kettle"]
    assert ignored in (detail := doctor(profile)) and "TLS" in detail


@pytest.mark.parametrize("options", ["sslmode=require&channel_binding=require", "sslrootcert=system"])
def test_a_url_that_asks_for_proof_of_the_server_gets_it_or_no_connection(profile, hosted, monkeypatch, options):
    refusal = profile("db", "init", "--admin-url", f"{hosted.admin_url}?{options}", code=1)["error"]
    assert "CERTIFICATE_VERIFY_FAILED" in refusal and "tls_ca_file" in refusal
    monkeypatch.setenv("SSL_CERT_FILE", str(hosted.certificate))
    by_another_name = hosted.admin_url.replace("127.0.0.1", "localhost")
    assert "mismatch" in profile("db", "init", "--admin-url", f"{by_another_name}?{options}", code=1)["error"]

    told = profile.text("db", "init", "--admin-url", f"{hosted.admin_url}?{options}")
    assert list(profile.facts().values()) == ["kettle"] and saved_url(profile).endswith(options)
    assert ["verified instead" in text for text in (told, doctor(profile))] == ["binding" in options] * 2


def test_an_option_that_nobody_knows_is_named(profile, hosted):
    assert "sslmod" in profile("migrate", "--to", f"{hosted.url}?sslmod=require", code=1)["error"]


@pytest.mark.parametrize(
    "options",
    [
        *("gssencmode=require", "require_auth=scram-sha-256", "requirepeer=postgres", "sslcertmode=require"),
        *("sslcrldir=/crl", "hostaddr=127.0.0.1", "channel_binding=required", "connect_timeout=soon"),
        *("channel_binding=require&sslmode=disable", "sslrootcert=system&sslmode=disable", "ssl=true&sslmode=prefer"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused_by_name(options):
    with pytest.raises(MemoryOSError, match=f"its {options.partition('=')[0]}") as refusal:
        translated(options)
    assert "hunter2" not in str(refusal.value)


def test_channel_binding_is_not_given_up_for_a_socket_or_a_setting():
    for url, settings in (("postgresql:///hermes", {}), (URL, {"tls": "disable"})):
        with pytest.raises(MemoryOSError, match="needs TLS"):
            translated("channel_binding=require", url, **settings)


def test_an_authority_that_the_user_named_is_not_replaced_by_the_public_ones(monkeypatch, tmp_path):
    def roots(more="", **settings):
        return addresses.options_of(translated(f"channel_binding=require{more}", **settings).dsn).get("sslrootcert")

    assert roots() and roots("&sslrootcert=mine.crt") == roots(tls_ca_file="mine.crt") == "mine.crt"
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".postgresql").mkdir()
    (tmp_path / ".postgresql" / "root.crt").touch()
    assert roots() is None


def test_an_authority_that_the_mode_leaves_unused_is_pointed_out():
    assert "not checked" in translated("sslrootcert=mine.crt").notes[0].en
    assert translated("sslrootcert=mine.crt&sslmode=verify-ca").notes == ()


def test_the_urls_time_out_counts_unless_the_settings_have_one():
    cases = ("connect_timeout=15", {}), ("connect_timeout=0", {}), ("connect_timeout=15", {"connect_seconds": 2})
    assert [translated(options, **settings).seconds for options, settings in cases] == [15, 5, 2]


@pytest.mark.parametrize(
    ("url", "address", "is_far"),
    [
        ("postgresql://a:b@localhost:1,db.example/x", "localhost:1,db.example:5432/x", True),
        ("postgresql:///x?host=one.example,two.example&port=1,2", "one.example:1,two.example:2/x", True),
        ("postgresql:///x?host=/run/postgresql", "/run/postgresql:5432/x", False),
        ("postgresql+asyncpg://[::1]:6432/x", "::1:6432/x", False),
        ("postgresql:///x", "local:5432/x", False),
    ],
)
def test_every_host_of_a_url_counts(url, address, is_far):
    assert (addresses.address(url), may_be_overheard(url)) == (address, is_far)


def test_db_init_keeps_what_a_pooler_adds_to_the_login(profile, direct_server):
    with tenant_proxy(direct_server, ".project") as port:
        admin_url = f"postgresql://postgres.project@127.0.0.1:{port}/postgres"
        role = profile("db", "init", "--admin-url", admin_url)["role"]
        assert addresses.login_of(saved_url(profile)) == f"{role}.project"
        assert list(profile.facts().values()) == ["kettle"]
        assert "keeps its password" not in profile.text("db", "init", "--admin-url", admin_url)


def test_a_suffix_is_what_the_login_has_beyond_the_role():
    assert addresses.login_for("app", "postgresql://lin%40server@db.example/x", "lin") == "app@server"
    assert addresses.login_for("app", "postgresql://lin.wang@db.example/x", "lin.wang") == "app"


def test_where_no_role_may_be_made_db_init_names_the_way_that_works(profile, postgres_server):
    refusal = profile("db", "init", "--admin-url", postgres_server.url, code=1)
    assert refusal["code"] == "cannot_create_role" and "migrate --to" in refusal["error"]
    profile("migrate", "--to", postgres_server.url)
    assert list(profile.facts().values()) == ["kettle"] and saved_url(profile) == postgres_server.url


def test_only_neon_is_sent_the_password_itself(new_profile, hosted):
    def is_sent():
        (profile := new_profile())("db", "init", "--admin-url", hosted.admin_url)
        assert profile.facts() == {}
        return saved_url(profile).split(":")[2].partition("@")[0] in hosted.log()

    assert not is_sent()
    sql(hosted.admin_url, "CREATE ROLE neon_superuser")
    assert is_sent()
