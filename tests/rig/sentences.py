"""Made-up Chinese sentences to fill a store with. They share characters and numbers with the tests' own facts."""

import random

from hermes_memory_os.graph import edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri

_WHO = ["周明", "李宁", "王芳", "赵磊", "陈静", "孙伟", "周会计", "物业", "表姐", "邻居", "教练", "房东", "张老师"]
_WHEN = ["周一", "周二", "周三", "周四", "周五", "周六", "周日", "月底", "春节前", "每天早上", "上个月", "明年"]
_DID = ["准备了", "修好了", "借走了", "订了", "卖掉了", "推荐过", "改造了", "寄出了", "清点了", "分到了", "弄丢了"]
_WHAT = ["份材料", "台设备", "本小说", "盆绿萝", "箱橙子", "把雨伞", "张车票", "个路由器", "副眼镜", "袋大米", "件毛衣"]
_WHERE = ["宁波", "南京", "仓库", "图书馆", "菜市场", "办公室", "老家", "车站", "社区医院", "地下车库"]


def sentences(count, seed=0):
    chance = random.Random(seed)
    made = {}
    while len(made) < count:
        who, when, did, what, where = (chance.choice(words) for words in (_WHO, _WHEN, _DID, _WHAT, _WHERE))
        made[f"{who}{when}在{where}{did}{chance.randint(2, 30)}{what}，花了{chance.randint(10, 99)}分钟"] = None
    return list(made)


def fill(system, scope, texts):
    """Save many facts in one transaction."""

    def save(change):
        for number, text in enumerate(texts):
            edits.add(change, Uri("core", ("filler",)), f"node-{number}", Draft(text))
        change.record("import", "core://filler")

    Graph(system._core, scope).change(save)
