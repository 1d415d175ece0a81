"""Words that say nothing about a topic."""

_ENGLISH = """
a about after again all also am an and any are as at be because been before being both but by can could d did do does
doing during each for from had has have having he her here hers herself him himself his how i if in into is it its
itself just ll m me more most much my myself no nor not of on once only or other our ours ourselves over own please re s
same she should so some such t than that the their theirs them themselves then there these they this those through to
too until us ve very was we were what when where which while who whom whose why will with would you your yours yourself
aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn
"""

_CHINESE = """
的 了 着 过 是 在 有 和 与 及 或 把 被 给 让 对 从 到 向 为 于 以 之 也 都 就 还 又 再 才 很 太 更
最 不 没 吗 呢 吧 啊 呀 哦 嗯 啦 嘛
我 你 您 他 她 它 们 这 那 哪 谁 啥 几 个 些 什 么 怎 得 地 会 能 要 请 而 但 其
我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这里 那里 这么 那么 哪个 哪些 哪里 哪儿 哪天
哪位 哪种 哪年
什么 为什么 怎么 怎样 怎么样 怎么办 如何 多少 多久 几个 几点 时候 来着 是否 是不是 有没有 能不能 没有 不是 就是
还是 可以 可能 应该
一个 一些 一下 一点 已经 然后 因为 所以 但是 如果 而且 或者 以及 关于 请问 帮我 告诉 知道 记得
"""

STOPWORDS = frozenset((_ENGLISH + _CHINESE).split())

# A message made of these alone is small talk, whatever the store holds.
_PLEASANTRIES = """
hi hello hey thanks thank thx ok okay yes yeah yep nope sure cool great nice good fine morning afternoon evening night
bye goodbye lot got lol haha continue proceed carry go ahead going alright awesome perfect cheers sounds works worked
你好 您好 嗨 哈喽 早 早安 早上 早上好 上午 中午 下午 晚上 晚安 好 好的 好吧 行 谢谢 多谢 感谢 谢 辛苦 收到
明白 再见 拜拜 哈 哈哈 哈哈哈 继续 接着 在吗 不错 没问题
"""

PLEASANTRIES = frozenset(_PLEASANTRIES.split())

# Words of any request. A small store makes them look rare, but they are a weak sign that it knows the matter.
_COMMON = """
able actually add always another answer anything around ask available back bad best better big call change check come
create current day describe detail different done down easy else even ever every everything example explain feel find
first get give go good great help high idea important information interested keep kind know last later latest less let
like list little long look lot love make many may maybe mean might must need never new next nice now number off often
one out part people place possible provide put question quick really right say see set share short should show simple
small something soon specific start still sure take talk tell thank thing think time today top try two type understand
up use user want way well without work write yet
现在 今天 最近 时间 东西 事情 问题 觉得 感觉 喜欢 需要 想要 希望 看看 一起 一直 非常 特别 比较 真的 其实 还有 继续 重新
开始 解释 总结 介绍 说明 内容 意思 情况 办法 方法 详细 简单 一首 一张 一篇 一部 一道 这段 这篇 出来 起来 用户 帮忙 这是
"""

COMMON = frozenset(_COMMON.split())

# Everyday words that name no subject. Sharing one of them with a fact is chance, however small the store.
_EVERYDAY = """
ago almost alone along already although amount anyone anyway apart area away awful based basic basically become begin
behind believe beside bit bottom break bring build busy carry case cause certain chance choose clear close common
complete consider convert correct couple course cut deal decide definitely difference difficult draft drop due early
either end enjoy enough entire especially evening everyone exact exactly expect extra face fact fair fall far fast
favorite few figure fill final finally fine finish fit fix follow form forward free front full fun general glad group
guess half hand handle happen hard head hear heavy hold honestly hope hour huge include inside instead issue item join
kid large late lately lead learn least leave left level life light likely line live lose low main matter middle
mind minute miss moment month morning move much name near nearly night none normal nothing notice offer okay old open
option order others outside past pay per perhaps person pick piece plan play plus point prefer prepare pretty probably
problem pull push quite rather reach read ready real reason recent recently recommend regular rest result return run
second seem send sense sentence several side since single sit size slow someone sometimes sort sound spend stand stay
step stop store stuff style suggest summarize suppose test third though three throw tip together tomorrow tonight total
touch turn twice unless usual usually version visit wait walk watch week weekend whatever whether whole wish within
wonder word world worry worth wrong year yesterday whats hows dont doesnt didnt cant wont im ive id thats theres lets
gonna wanna four five six seven eight nine ten twenty thirty forty fifty hundred thousand
"""

EVERYDAY = frozenset(_EVERYDAY.split())
# How people and we ourselves speak of memory. A fact is not about remembering because it was asked for that way.
ABOUT_MEMORY = frozenset(["remember", "memorize", "memorise", "记住", "记下"])
# Stop words as they are typed in haste.
WITHOUT_APOSTROPHE = frozenset(
    ["whats", "hows", "whos", "wheres", "whens", "dont", "doesnt", "didnt", "im", "ive", "thats"]
)
