# audit: ignore-file[secret]
import pytest

from hermes_memory_os.text.secrets import mask_secrets

KEY = "a1B2" * 9


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("用这个{}试试", f"sk-{KEY}"),
        ("git clone with {}", f"ghp_{KEY}"),
        ("the bot is {}", f"123456789:{KEY}"),
        ("curl -H 'Authorization: Bearer {}'", KEY),
        ("postgresql://me:{}@db/x", "p@ss"),
        ("export OPENAI_API_KEY={}", KEY),
        ('{{"password": {}}}', '"two words"'),
        ("mysql --password {} db", "hunter2"),
        ("my password is {}", "hunter2"),
        ("路由器密码是{}，别忘了", "hunter2"),
        *((template, "hunter2") for template in ("password：{}", "我的 token 是{}", "密码是“{}”", "password is: {}")),
        *((template, "hunter2") for template in ("**Password:** {}", "**密码**：{}", "the password for my NAS is {}")),
        ("password: {}", "Tr0ub4dor&3"),
        ("https://a.test/?token={}&page=2", "hunter2"),
        ("TOKEN={}&&make", "hunter2"),
        ("{}", f"-----BEGIN RSA PRIVATE KEY-----\n{KEY}\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_secret_is_masked_and_the_text_around_it_stays(template, secret):
    masked = mask_secrets(template.format(secret))
    assert masked == template.format("[REDACTED]") == mask_secrets(masked)


@pytest.mark.parametrize(
    "text",
    [
        *("the token is missing", "max_tokens: 4096", "a risk-management-framework", "忘了密码怎么办"),
        *("the bearer arrived", "token 是什么", "the secret to good bread is patience"),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text
