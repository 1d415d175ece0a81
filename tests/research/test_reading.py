import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.research.fetching import Download
from hermes_memory_os.research.reading import READER
from tests.rig.research import ANSWER
from tests.rig.web import html

CHINESE = "红隼水壶的保修期为十八个月，从购买当天算起。"


def read(body, content_type="text/html", seconds=60):
    return READER.read(Download("http://page.test/", content_type, body), seconds)


def pdf(*lines):
    text = "BT /F1 12 Tf 50 700 Td " + " 0 -14 Td ".join(f"({line}) Tj" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</Font <</F1 5 0 R>> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF".encode()


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (CHINESE, "gbk", "GBK", ""),
        (CHINESE, "gbk", "", "gbk"),
        (CHINESE, "gbk", "", ""),
        (CHINESE, "gbk", "iso-8859-1", "gb2312"),
        (CHINESE, "gbk", "utf-8", ""),
        (CHINESE, "utf-8", "gbk", ""),
        (CHINESE, "utf-8", "no-such-charset", "base64"),
        (CHINESE, "utf-16", "", ""),
        ("朱镕基的讲话𠮷。", "gb18030", "gb2312", ""),
        ("紅隼水壺的保修期為十八個月。", "big5", "", "big5"),
        ("保証期間は十八か月です。", "shift_jis", "Shift_JIS", ""),
        ("보증 기간은 구입일로부터 십팔 개월입니다.", "euc-kr", "euc-kr", ""),
        ("Гарантия составляет восемнадцать месяцев.", "cp1251", "windows-1251", ""),
        ("La garantie de l’appareil coûte 5 €.", "cp1252", "iso-8859-1", ""),
        ("Größe: 20°C, ½ ★☆", "utf-8", "iso-8859-1", ""),
        ("紅隼水壺的保修期為十八個月。", "big5", "big5", ""),
    ],
)
def test_a_page_is_read_in_its_charset_however_it_is_declared(text, encoding, header, meta):
    page = html(text, text).replace("<head>", f'<head><meta charset="{meta}">' if meta else "<head>")
    document = read(page.encode(encoding), f"text/html; charset={header}" if header else "text/html")
    assert (document.title, document.text) == (text, text)


def test_a_character_that_was_cut_in_two_spoils_only_itself():
    page = html(CHINESE, CHINESE).encode().replace(b"</body>", "<!--月".encode()[:-1] + b"--></body>")
    assert read(page, "text/html; charset=utf-8").text == CHINESE


def test_plain_text_is_kept_as_it_is_and_binary_data_is_no_text():
    assert (
        read(f"<p> is a tag.\n{CHINESE}".encode("gbk"), "text/plain; charset=gbk").text == f"<p> is a tag.\n{CHINESE}"
    )
    assert read(b"PK\x03\x04\x00\x00zip", "application/zip").text == ""


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ('<div align="center">Logo</div>\n\n# Kettle\n\nWrap it in a `<p>`.', "text/markdown"),
        ("# Kettle\n\nWrap it in a <div>.", "application/octet-stream"),
        ('{"body": "<p>18 months</p>", "id": 7}', "application/vnd.api+json"),
        ("<p>,18", "text/csv; name=tags.html"),
    ],
)
def test_a_text_that_quotes_tags_is_kept_as_it_is(text, content_type):
    assert read(text.encode(), content_type).text == text


@pytest.mark.parametrize("content_type", ["", "application/octet-stream", "text/xml"])
def test_html_under_a_vague_type_is_read_as_html(content_type):
    assert read(f"\ufeff\n{html('Warranty', ANSWER)}".encode(), content_type).text == ANSWER


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream"])
def test_a_pdf_is_read_with_its_lines_joined(content_type):
    assert read(pdf(ANSWER[:41], ANSWER[42:]), content_type).text.strip() == ANSWER


@pytest.mark.parametrize(
    ("body", "seconds"),
    [(b"%PDF-1.4 damaged", 60), (html("Slow", *["word"] * 10**5).encode(), 0.01)],
    ids=["crash", "stall"],
)
def test_the_reader_outlives_a_page_that_defeats_it(body, seconds):
    with pytest.raises(MemoryOSError, match="damaged, locked, or too slow"):
        read(body, seconds=seconds)
    assert read(html("Next", ANSWER).encode()).text == ANSWER
