# audit: ignore-file[secret]
import random
import re
import string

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


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Remember that the wifi password is {}", "sunshine"),
        ("The password I use for Netflix is {}, same as ever", "popcorn"),
        ("the Wi-Fi password at the cabin is now {} btw", "pinecone"),
        ("the passphrase is {}.", "correct horse battery staple"),
        ("I reset the NAS password to {} today", "walrus"),
        ("{} is the wifi password", "Sunshine"),
        ("I log in with the password {}", "gooseberry"),
        ("user kai, pass: {}", "gooseberry"),
        ("the login is kai / {}", "gooseberry"),
        ("my PIN is {}", "4821"),
        *((template, "gooseberry") for template in ("DB_PASS={}", "DBPASS={}", "db.pass={}", "SESSION_SECRET={}")),
        ("STRIPE_KEY={}", "abcd1234efgh"),
        ("mysqldump -u root -p{} shop", "gooseberry"),
        *((template, "sunshine") for template in ("记住wifi密码是{}", "密码就用 {} 吧", "我把密码改成了{}")),
        ("口令：{}", "天王盖地虎"),
        ("密码是{}。", "八个八"),
        ("密码是{}", "ｈｕｎｔｅｒ２"),
        ("publish with {}", f"npm_{KEY}"),
        ("this gets a 401: {}", "zq_7Hk2LmP9xW4vRt6YbN3cJd8F"),
        ("试试{}行不行", "u8Kd/Wq3xT+Zr7LmP0vYb2Nc/Hs5JgE9aXo4RiBt"),
        ("the map key is {}", "9f2c" * 10),
        ("https://a.test/map?key={}&zoom=2", "9f2c" * 8),
    ],
)
def test_a_plain_word_or_a_key_of_no_known_make_is_masked(template, secret):
    masked = mask_secrets(template.format(secret))
    assert masked == template.format("[REDACTED]") == mask_secrets(masked)


@pytest.mark.parametrize(
    "text",
    [
        *("The bus token is 2.50", "token: 2.50", "the token is $1200", "公交 token 是 2.50", "the ski pass is 450"),
        *("the password is wrong", "The password is printed on the router", "the password is Lin's birthday"),
        *("which password is Mei using?", "The password is twelve characters", "password reset link"),
        *("我的密码是多少", "密码是8位", "这个密码是谁设的", "密码是安全的第一道防线"),
        "Meta/dataview_views/usedInAUseCase",
        *("password = getpass()", "DB_PASS=${DB_PASS}", "postgresql://app:${PW}@db/x", "hf_raise_for_status"),
        *(f"revert {'9f2c' * 10}", f"md5 {'9f2c' * 8}", "order id 7Hk2LmP9xW4vRt6YbN3cJd8FzQ"),
        *("https://a.test/d/7Hk2LmP9xW4vRt6YbN3cJd8FzQ/edit", "~/cache/7Hk2LmP9xW4vRt6YbN3cJd8FzQ"),
        *("Meta-Llama-3.1-70B-Instruct-AWQ-INT4", "XMLHttpRequestUploadProgress2Listener"),
    ],
)
def test_a_price_a_remark_a_reference_or_an_id_is_no_secret(text):
    assert mask_secrets(text) == text


def test_nearly_every_random_key_is_known_by_its_shape():
    chance = random.Random(1)
    keys = ["".join(chance.choices(string.ascii_letters + string.digits, k=chance.randint(24, 64))) for _ in range(500)]
    assert sum(mask_secrets(f"try {key} again") == "try [REDACTED] again" for key in keys) >= 495


@pytest.mark.parametrize("template", ["my password is {} now", "password: {}", "密码是{}，别忘了"])
def test_nearly_every_generated_password_is_masked_whole(template):
    chance, alphabet = random.Random(1), string.ascii_letters + string.digits + string.punctuation
    passwords = ["".join(chance.choices(alphabet, k=14)) + "7" for _ in range(300)]
    masked = [mask_secrets(template.format(password)) for password in passwords]
    left = [re.sub(r"[\W_]", "", text) for text in masked]
    assert left.count(re.sub(r"\W", "", template.format("REDACTED"))) >= 294


def test_a_secret_longer_than_the_window_is_masked_to_its_end():
    assert mask_secrets(f"password={'a1' * 500} next") == "password=[REDACTED] next"
