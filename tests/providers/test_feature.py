from hermes_memory_os.base.language import Language
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.providers.feature import health_checks


def test_doctor_lists_header_names_and_reports_mistakes(catalog, plain_home):
    def health(*entries):
        catalog(*entries)
        (check,) = health_checks(Core(plain_home))
        found = check.run(Language("en"))
        return found.state, found.detail

    assert health()[0] == "off"
    assert health({"default_headers": {"X-Team": "hush"}}) == ("verified", "relay: X-Team")
    state, detail = health({"default_headers": {"X-Team": 7}})
    assert state == "degraded"
    assert "'relay': default_headers.X-Team" in detail
