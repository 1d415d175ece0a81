# audit: ignore-file[secret]
"""Secrets with no label or a misspelt one, and the names that look like them."""

import random
import re
import string

import pytest

from hermes_memory_os.text.secrets import mask_secrets

SECRETS = {
    "by look alone": ["«Marzipan2019!»", "same as ever, «Porto.Weekend14!» I think", "«Heather_Moor41»"],
    "said of a service": [
        *("spotify is «crumpet2018»", "Gran's ocado is «Teapot_Lane77»", "慕课网 «kaoyan2031» 帮我记住"),
        "the cinema one is «popcornagain», all lowercase",
    ],
    "typed, opened or judged": [
        *("I typed «Daffodil_52» twice and got locked out", "the archive opens with «mulberry88»"),
        *("is «kq7Xw2pLm» strong enough?", "为什么输«Asd13579.»还是登不上"),
    ],
    "after a user name": ["admin:«Gr8falls»", "username pkaur and «Winter.Boots7»", "后台 admin «jifang2031»"],
    "misspelt label": ["my passowrd is «walrus»", "psswd: «walrus»", "蜜码是«taohuadao»", "密马«135790»"],
    "safes": [
        *("the code for the office safe is «1984»", "the safe is «880142»", "保险柜是«4471»"),
    ],
    "in groups": ["app password «qzkd wvtr hbxn mpls» for the scanner"],
}
FACTS = [
    *("Remember my printer is DeskJet2720", "记住我的电脑是Inspiron5590", "User uses Trading212"),
    *("Remember the cluster is Production01", "my gamertag is SleepyOtter_88", "my username is jo42x all lowercase"),
    *("The file is Budget_2031", "记一下订单 Taobao20394857", "函数 getUser2031 报错了", "cluster: Production01"),
    *('color = "#7D7D7D"', "Union[\n    BetaToolBash20250124Param,\n]", "master is a1b2c3d4"),
    *("The door code is 4471", "the code for the side gate is 1984", "my locker combination is 8812", "小区门禁4471"),
    *("path=/srv/admin/release-2024/build01/app.log", "the logs are in var/root/deploy-2024/worker01"),
    *("my alarm is 0630", "the garage door is 2400 wide", "门禁卡号是20391827", "保险柜是1299买的"),
    *('api_key="sk-xxxxxxxx"', "Authorization: Bearer YOUR_API_KEY", "kubectl get secret wildcard-tls-2031"),
    'password authentication failed for user "app_rw2"',
    *("880011223344@lid", "WV#48213"),
]


@pytest.mark.parametrize("marked", [marked for kind in SECRETS.values() for marked in kind])
def test_the_secret_is_masked_and_nothing_else(marked):
    masked = mask_secrets(re.sub("[«»]", "", marked))
    assert masked == re.sub("«.*?»", "[REDACTED]", marked) == mask_secrets(masked)


@pytest.mark.parametrize("text", FACTS)
def test_a_name_a_model_or_a_placeholder_is_left_alone(text):
    assert mask_secrets(text) == text


def test_a_random_key_is_masked_though_parts_of_it_can_be_spoken():
    chance = random.Random(1)
    keys = ["".join(chance.choices(string.ascii_lowercase + string.digits, k=32)) for _ in range(500)]
    assert sum(mask_secrets(f"try {key} again") == "try [REDACTED] again" for key in keys) >= 497
