# audit: ignore-file[secret]
"""Secrets that no label stands next to: near their topic, under a heading, or in a column."""

import re

import pytest

from hermes_memory_os.text.secrets import mask_secrets

SEED = "orbit lemon anchor velvet tiger spoon garden other silver cloud paper window"
SECRETS = [
    *("I changed my password from «Falcon77!» to «Eagle88!»", "my password was «Wren5050» and is now «Lark6060»"),
    *("our passwords are «heron42x» and «stork43y»", "I use «Puffin31» for all my passwords"),
    *("my bank login is jsmith and «Falcon77!»", "I sign in with «Kestrel904»", "my pasword is «walrus»"),
    *("I forgot the password again. It's «Osprey2030»", "I changed the password, the new one is «marzipan»"),
    *("my card is «4111 1111 1111 1111», CVV «737»", "my GitHub recovery code is «8f3a1-c92d7»"),
    *(f"my seed phrase is «{SEED}»", f"助记词：«{SEED}»", "«550912» is your verification code"),
    *("my PIN is «seven one one four»", "try «Gr3at$kua» on the NAS"),
    *("密码从«Falcon77»改成了«Eagle88»", "密码从«135790»换成«246801»了", "我的密碼係«Falcon77»", "wifi密码«六个6»"),
    *("我的密码是«我爱北京天安门»", "邮箱密码跟以前一样，«Falcon77»", "密码竟然是«taohuadao»"),
    *("CREATE USER jo IDENTIFIED BY '«gooseberry»'", "echo «gooseberry» | sudo -S ls", "unzip -P «gooseberry» a.zip"),
    "# Passwords\n\n## Mail\n- gmail: «Falcon77!»\n- username: jo1988x\n- bank: «walrus»\n\n# Pets\n- cat: Biscuit",
    "密码如下：\n邮箱：«Crane55!»\n淘宝：«taohuadao»\n以上别外传\n猫：Biscuit",
    "| site | Password | note |\n|---|---|---|\n| bank | «Heron99!» | shared |\n| gym | «walrus» | Room12b |",
    'site,user,password\n"Bank, old",jo,«walrus»\nshop,jo2,«Heron99!»',
    "网站\t密码\n京东\t«taohuadao»",
]
FACTS = [
    *("I changed my password in 2029", "I forgot the password for my Kindle11", "Passwords are annoying"),
    *("My username is Kai_1988 and I lost the password", "The password reset went to kai77@example.test"),
    *("User uses a ThinkPad-T480s", "The router uses OpenWrt23", "The area code is 4471", "My ski pass is Ikon2031"),
    *("wifi:TheNest5G", "账号:lin1988x"),
    *("the budget sheet is 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms", "Order#44718a and Sheet1!B22"),
    *("改密码的工单号是INC0012345", "密码锁花了1299", "wifi密码问前台，房间是1208", "流量密码是萌宠视频"),
    "# Reset the password\n- owner: Priya\n- status: waiting",
    "| field | type |\n|---|---|\n| password | string |\n| email | varchar |",
    "Bring your passport, password, and ticket\nThen relax, unwind, and enjoy",
]


@pytest.mark.parametrize("marked", SECRETS)
def test_each_secret_is_masked_and_nothing_else(marked):
    masked = mask_secrets(re.sub("[«»]", "", marked))
    assert masked == re.sub("«.*?»", "[REDACTED]", marked) == mask_secrets(masked)


@pytest.mark.parametrize("text", FACTS)
def test_a_fact_on_the_same_topic_is_left_alone(text):
    assert mask_secrets(text) == text
