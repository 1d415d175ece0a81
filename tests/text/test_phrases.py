import pytest

from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.text.phrases import is_distinct

CASES = {
    "Andrea": (
        ["ANDREA!", "Andréa's", "(andrea)", "找Andrea吃饭", "andrea92@mail.test", "A n d r e a", "And\u200brea"],
        ["swimming and reading", "and rea", "Andreas", "Alexandrea", "3f2andrea9"],
    ),
    "Isa": (["Isa is here", "_Isa_"], ["This is a test", "this-is-a-test", "my visa"]),
    "Don": (["Don's hat", "Don, two"], ["I don't know", "London"]),
    "shell": (["a shell", "sea shells"], ["she'll come", "Shelly"]),
    "new": (["NEW"], ["the news", "renew"]),
    "luca": (["Luca"], ["Lucas"]),
    "OBrien": (["O’Brien"], ["Brien"]),
    "wifi": (["Wi-Fi", "ｗｉｆｉ"], ["wifie"]),
    "MaryAnn": (["Mary Ann", "mary_ann"], ["Mary Anne"]),
    "Mary Ann": (["maryann@mail.test", "Mary-Ann", "Mary\nAnn"], ["I saw Mary. Ann was out", "Rosemary Ann"]),
    "Dr Wu": (["Dr. Wu", "dr.wu"], ["Dr Wung"]),
    "I like tea not coffee": (["I like tea, not coffee."], ["I like tea, not coffeecake"]),
    "WV-48213": (
        ["wv 48213", "WV48213", "wv_48213", "WV – 48213", "WV#48213", "wv/48-213", "WV: 48213", "ＷＶ－４８２１３"],
        ["WV-482134", "AWV-48213", "WV-4821", "WV48213A", "WV 48.213"],
    ),
    "250": (["No.250", "250kg", "$250", "7, 250"], ["2.50", "2:50", "1,250", "250.75", "2500"]),
    "2.50": (["costs 2.50", "2,50 €"], ["250", "12.50"]),
    "1200": (["1,200", "1 200"], ["12:00", "1,200,000"]),
    "$500": (["$ 500"], ["500 metres", "€500"]),
    "192.168.1.11": (["at 192.168.1.11:22"], ["192.168.11.1", "192.168.1.110"]),
    "2026-1-12": (["2026/1/12"], ["2026-11-2"]),
    "138 0013 8000": (["+8613800138000", "(138) 001-38000", "138.0013.8000"], ["913800138000"]),
    "C++ course": (["my c++ course"], ["my C course", "my C# course"]),
    "上海": (["我住在上海", "上海人", "上 海", "去上海出差"], ["晚上海边很冷", "马上，海风来了", "早上海鲜最新鲜"]),
    "和服": (["买了一件和服"], ["产品和服务"]),
    "豆豆": (["豆豆周四练琴", "给豆豆买书"], ["土豆豆浆"]),
    "王小明": (["王小明天天跑步", "王 小明"], ["王小姐"]),
    "甲状腺": (["甲狀腺結節", "甲状腺炎", "**甲状**腺"], ["指甲状况"]),
    "李明": (
        ["李明是我前男友", "给李明打电话", "李明天天加班", "李明明天来", "李明欠我钱", "李明家在苏州", "李明，华为的"],
        ["小李明年结婚", "老李明天来", "行李明天到", "李明华是我老板", "李明轩的作业", "李明华为人不错"],
    ),
    "王芳": (["跟王芳吃饭", "王芳辞职了"], ["王芳芳是我表妹", "王芳菲来了"]),
    "張偉": (["张伟大学同学", "张伟强调过"], ["张伟明是医生", "张伟强说", "一张伟人的照片"]),
    "天天": (["天天是我的猫"], ["今天天气很好", "每天天亮就起"]),
    "癌": (["是癌吗", "癌"], ["癌症晚期"]),
    "Ed": (["Ed is my ex", "ask ed", "Ed's car"], ["I cc'ed the boss", "vitamins E, D", "edit"]),
    "Amy": (["a-m-y"], ["at 7 a.m. y'know"]),
    "Will": (["Will is my ex", "ask WILL", "Will will come"], ["Mia will start school", "Will you come?"]),
    "will": (["Will is my ex", "my last will"], ["willow"]),
    "AIDS": (["He has AIDS"], ["hearing aids"]),
    ".NET": (["I use .net 8", "用.NET写的"], ["My net salary", "example.net"]),
    "bob@example.com": (
        ["Mail BOB@example.com.", "<bob@example.com>", "mailto:bob%40example.com", "发给bob@example.com吧"],
        ["jim.bob@example.com", "jim_bob@example.com", "7bob@example.com", "bob@example.com.au"],
    ),
    "example.com": (["www.example.com/a", "bob@example.com"], ["my-example.com", "example.com.au"]),
    "Søren": (["Soren", "SØREN", "Soeren"], ["Sorensen"]),
    "Lukasz": (["Łukasz"], ["Lukas"]),
    "Müller": (["Mueller", "Muller", "MU\u0308LLER"], ["Miller"]),
    "Mueller": (["Müller", "Mu\u0308ller"], ["Muller"]),
    "+44 7700 900123": (["07700 900123", "+44 (0)7700 900123", "00447700900123", "447700900123"], ["07700 900124"]),
    "07700 900123": (["+44 7700 900123", "+447700900123"], ["97700900123"]),
    "+86 138 0013 8000": (["电话13800138000"], ["3800138000"]),
    "राम": (["राम आया"], ["रोम", "आराम"]),
    "🍕🍕": (["two 🍕 🍕"], ["one 🍕"]),
    "Zoë": (
        [r"a\nZo\u00eb", r"a\\nZo\\u00eb", "q=Zo%C3%AB%20x", "Zo&euml;", "\x1b[31mZoe\x1b[0m", r"\u001b[1mZoe"],
        ["Zoey"],
    ),
}


@pytest.mark.parametrize("words", CASES)
def test_words_are_found_in_any_spelling_and_only_whole(words):
    spellings, others = CASES[words]
    assert list(filter(Erasure((), (words,)).matches, [*spellings, *others])) == spellings


def test_without_whole_words_the_start_of_a_longer_word_counts():
    texts = ["Andreas", "晚上海边", "Alexandrea", "swimming and reading"]
    assert list(filter(Erasure((), ("Andrea", "上海"), whole_words=False).matches, texts)) == texts[:2]


def test_punctuation_does_not_make_a_phrase_long_enough():
    distinct = ["猫。", "Ed", "An", "Ann", "豆豆", "C++"]
    assert list(filter(is_distinct, ["!!!", "a.", "7", "is", "的", *distinct])) == distinct
