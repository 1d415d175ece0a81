"""A fact is replaced only by a new value of its own sort. Each line has a saved fact, and what is said later."""

from datetime import date

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.compare import conflicts
from hermes_memory_os.capture.compare.conflicts import Known
from hermes_memory_os.capture.extract.extractor import extract
from hermes_memory_os.capture.review import approvals

BOTH_MAY_HOLD = """
I live in Lisbon | I moved to Neovim
We live in Lisbon | We moved to Postgres
We live in Lisbon | we switched to Postgres
We live in Lisbon | We moved to Postgres for our home page
I live in Lisbon | I moved to Neovim at home
I live in Lisbon | I moved to Google Docs
I live in Lisbon | I moved to Java
I live in Lisbon | I moved to Amazon
I live in Lisbon | I moved to Marketing
I live in Lisbon | I moved to Phoenix LiveView
I live in Lisbon | I relocated to Building 4
I live in Lisbon | I live in Neovim now
I live in Lisbon | I live in the terminal these days
I live in Lisbon | I now live in fear of Mondays
I live in Lisbon | I live in a flat now
I moved to Neovim | I moved to Porto
I moved to Neovim | I live in Porto now
I moved to Neovim | I moved to Fastmail
I work at Acme | I work at night now
I work at Acme | I work at home now
I work at Acme | I work for ten hours a day now
I work at night | I work at Stripe now
My sister is a nurse | My sister switched to Android
My sister is a nurse | My sister moved to Porto
My sister is a nurse | My sister is now a vegetarian
My sister lives in Lisbon | My sister moved to Neovim
My car is a Honda | My car is now at the garage
My car is a Honda | My car is clean now
The server is in Frankfurt | The server moved to Postgres
The blog is about birds | The blog moved to Hugo
My wife is allergic to nuts | My wife is pregnant now
My name is Sam | My name is now on the list
My phone number is 555-0142 | My phone number is now private
My dog is called Rex | My dog is now a senior
我住在北京 | 我搬到飞书了
我住在北京 | 我搬到阿里云了
我们住在北京 | 我们搬到Postgres了
我住在北京 | 我搬到 Neovim 了
我住在北京 | 我搬到北京路的工位了
我住在北京 | 我搬到上海机房了
我住在北京 | 我搬到知乎了
我住在北京 | 我现在住院了
我住在北京 | 我现在住酒店
我住在北京 | 我现在住在公司
我住在北京 | 其实我住不惯
我搬到飞书了 | 我搬到杭州了
我在阿里工作 | 我现在在家工作
我在阿里工作 | 我现在在咖啡馆工作
我在阿里工作 | 我现在在用电脑工作
我在家工作 | 我跳槽去了美团
我叫小林 | 我现在叫外卖
我叫小林 | 其实我叫了外卖
我姐是护士 | 我姐换成安卓了
我姐是护士 | 我姐现在在上海
我的车是本田 | 我的车现在在修理厂
服务器在杭州 | 服务器换成Postgres了
我老婆是老师 | 我老婆现在是素食者
"""
REPLACED = """
I live in Lisbon | I moved to Porto
User lives in Lisbon | I just moved to Leeds last month
I live in Lisbon | I moved to New York
I live in Lisbon | I moved to São Paulo
I live in Lisbon | I moved to Canada
I live in Lisbon | I moved to Braga
I live in Lisbon | I moved to Austin, Texas
I live in Lisbon | I live in Braga now
I live in Lisbon | Actually, I live in Braga
I live in Braga | I moved to Porto
I moved to Porto | I moved to Berlin
I live in Lisbon | I live in berlin now
My sister lives in Lisbon | My sister moved to Porto
We live in York | We moved to Leeds last month
I work at Acme | I work at Stripe now
User works at Shopify. | I work for Stripe now
My name is Sam | My name is now Alex
My manager is Raj | My manager is now Helen
My favourite colour is blue | My favourite colour is now green
My car is a Honda | My new car is a Kia
My car is a Honda | My car is now a Kia
The spare key is under the mat | The spare key is now in the shed
The database is MySQL | The database is now Postgres
The database is MySQL | The database switched to Postgres
The meeting is in Room A | The meeting moved to the library
My email is jo@example.com | My new email is jo@example.net
我住在北京 | 我搬到杭州了
我住在北京 | 我搬到了深圳南山
我住在北京 | 我搬去成都了
我住在北京 | 我现在住在苏州
我住在北京 | 我现在住上海
我住在北京 | 我搬到幸福小区了
我住在北京 | 我搬到Berlin了
我们住在无锡 | 我们搬家了，现在住在苏州
用户在阿里工作 | 其实我在腾讯工作
我在京东工作 | 我跳槽去了美团
我在京东工作 | 我现在在字节跳动上班
我叫小林 | 我改名叫林峰了
我叫小林 | 其实我叫林峰
我的领导是张伟 | 我现在的领导是刘敏
我的邮箱是 zhou@example.com | 我的邮箱换成 zhou@example.net 了
备用钥匙在鞋柜 | 备用钥匙现在在电表箱里
我的车是本田 | 我的车换成比亚迪了
I live in Lisbon | I moved to Sintra, Portugal
I live in Sintra | I moved to Porto two weeks ago
我住在回龙观 | 我搬到西雅图了
"""


def is_replaced(line):
    saved, said = line.split(" | ")
    candidates = [one for one in extract(said, date(2026, 12, 30)) if one.kind != "noise"]
    return any(conflicts.settle(one, [Known("core://a", saved)]).outcome == "supersede" for one in candidates)


@pytest.mark.parametrize("line", BOTH_MAY_HOLD.strip().splitlines())
def test_a_statement_of_another_sort_leaves_the_fact(line):
    assert not is_replaced(line)


@pytest.mark.parametrize("line", REPLACED.strip().splitlines())
def test_a_new_value_of_the_same_sort_replaces_it(line):
    assert is_replaced(line)


def test_a_move_that_may_be_no_move_of_home_is_asked_about(core, talk, facts):
    chat = talk()
    chat.say("Remember that I live in Lisbon")
    assert "/mem review" in chat.say("I moved to Neovim") and list(facts().values()) == ["I live in Lisbon"]
    assert [one.cause for one in approvals.listing(core, Scope.owner())] == ["conflict"]
    assert "Updated" in chat.say("I moved to Porto") and list(facts().values()) == ["I moved to Porto"]
