"""Everyday words that stand for one another, in English and Chinese, so that a question need not repeat a fact's words.

The list is short and general on purpose. A user's own words go under ``query_expansion`` in ``memory_policy.yaml``.
"""

from functools import cache

from hermes_memory_os.text.terms import stem

# Each word of a group finds the others.
_ALIKE = """
mother mom mum mommy 妈妈 母亲 老妈 妈; father dad daddy 爸爸 父亲 老爸 爸; wife 妻子 老婆 太太 媳妇;
husband 丈夫 老公; daughter 女儿 闺女; son 儿子; child kid 孩子 小孩 娃; baby 宝宝 婴儿;
grandmother grandma granny 奶奶 外婆 姥姥; grandfather grandpa 爷爷 外公 姥爷; sister 姐姐 妹妹; brother 哥哥 弟弟;
girlfriend 女朋友 女友; boyfriend 男朋友 男友; friend buddy pal 朋友 好友; colleague coworker 同事;
boss manager 老板 领导 上司; teacher 老师; classmate 同学; neighbor 邻居; landlord 房东; doctor physician 医生 大夫;
dentist 牙医; hospital clinic 医院 诊所; medicine medication pill 药 药物; allergy allergic 过敏;
sick ill illness 生病; injury injure hurt 受伤; checkup 体检 复查; birthday born 生日 出生;
wedding marry marriage 结婚 婚礼; anniversary 纪念日; die death 去世; childhood 童年 小时候;
live reside address 住 住址 地址 居住; move relocate 搬 搬家 搬到; house home apartment 房子 公寓; rent 房租 租金;
hometown 老家 家乡; job career profession occupation 工作 职业; company employer 公司 单位; office 办公室;
salary wage 工资 薪水; meeting 会议 开会; appointment 预约; deadline due 截止; schedule 日程 安排; project 项目;
interview 面试; school 学校; university college 大学; class course lesson 课 课程; exam test 考试; homework 作业;
grade score 成绩 分数; buy purchase 买 购买; sell 卖; price cost 价格 价钱; bill invoice 账单 发票; bank 银行;
insurance 保险; tax 税; gift 礼物; shop store 商店; trip travel journey vacation 旅行 旅游 度假;
flight plane fly 航班 机票 飞机; train 火车 高铁; hotel 酒店 宾馆; passport 护照; visa 签证; car vehicle 车 汽车;
bike bicycle cycling 自行车 单车; phone mobile cellphone 手机 电话; computer laptop pc 电脑; email mail 邮件 邮箱;
photo picture pic photograph 照片 图片; movie film 电影; song 歌 歌曲; music 音乐; book novel 书 小说; game 游戏;
piano 钢琴 练琴; guitar 吉他; paint draw 画画 绘画; dance 跳舞 舞蹈; sing 唱歌; swim 游泳; run jog 跑步;
hike 徒步 爬山; exercise workout gym fitness 锻炼 健身 运动; competition contest tournament 比赛 竞赛;
prize award trophy 奖 获奖; party 聚会 派对; concert gig 演唱会 音乐会; dog puppy pup 狗 小狗;
cat kitten kitty 猫 小猫; breakfast 早饭 早餐; lunch 午饭 午餐; dinner supper 晚饭 晚餐; restaurant 餐厅 饭店;
cook 做饭 做菜; coffee 咖啡; tea 茶; spicy 辣; vegetarian vegan 素食 吃素; sleep 睡觉 睡眠; favorite fave fav 最爱;
prefer preference 偏好; dislike hate 讨厌; afraid scared fear 害怕; happy glad 开心 高兴 快乐; sad upset 难过 伤心;
angry 生气; nervous anxious stress 紧张 焦虑; begin start 开始; finish complete 完成;
recommend suggest advice 推荐 建议; fix repair 修 修理 修复; key 钥匙; weather 天气;
config configuration settings 配置 设置; error bug exception 报错 错误; restart reboot 重启; backup 备份;
delete remove 删除; deploy deployment 部署; install 安装; upgrade update 升级 更新; server 服务器; database db 数据库;
gateway 网关; password 密码; account 账号 账户; repository repo 仓库; patch 补丁; script 脚本; log 日志; port 端口;
proxy 代理; cron cronjob 定时; folder directory 文件夹 目录; router 路由器; certificate cert 证书; printer 打印机
"""

# The words before the colon find those after it, but not the other way round.
_KINDS = """
pet animal 宠物 动物: dog puppy cat kitten rabbit hamster parrot bird fish turtle snake horse 狗 猫 兔子 仓鼠 鹦鹉
乌龟;
family relative 家人 家里人 亲戚: mother mom father dad parent wife husband son daughter kid child sister brother aunt
uncle cousin grandma grandpa 妈妈 爸爸 妻子 老婆 老公 儿子 女儿 孩子 姐姐 妹妹 哥哥 弟弟 奶奶 爷爷;
parent 父母 爸妈: mother mom father dad 妈妈 爸爸; child kid 孩子: son daughter 儿子 女儿; sibling: sister brother;
partner spouse 爱人 对象: wife husband girlfriend boyfriend 老婆 老公 妻子 丈夫;
sport exercise 运动 体育: football soccer basketball baseball tennis badminton golf swim run yoga ski surf boxing
cycling 足球 篮球 网球 羽毛球 乒乓球 游泳 跑步 瑜伽 滑雪;
instrument 乐器: piano guitar violin drum flute cello saxophone 钢琴 吉他 小提琴 古筝;
hobby pastime activity 爱好: paint read cook bake hike camp swim run dance garden photography fishing yoga gaming 画画
看书 爬山 游泳 跑步 跳舞 摄影 钓鱼;
food meal dish 食物 饮食 菜: eat cook recipe rice noodle pasta pizza soup salad chicken beef seafood 吃 米饭 面条 火锅
海鲜; dessert 甜点 甜品: cake cookie pie chocolate pudding 蛋糕 饼干 冰淇淋;
drink beverage 饮料: coffee tea juice beer wine 咖啡 茶 酒;
fruit 水果: apple banana orange mango grape strawberry 苹果 香蕉 橙子 芒果 葡萄 草莓;
health 健康 身体: doctor hospital sick pain injury allergy medicine surgery diet 医生 医院 生病 过敏 手术 血压;
clothes clothing 衣服: shirt dress jacket coat jeans sweater shoe 衬衫 裙子 外套 毛衣 鞋;
art artwork 艺术: painting drawing sculpture sketch gallery 绘画 雕塑; book 书: read author 读;
color 颜色: red blue green yellow purple pink black white 红色 蓝色 绿色 黄色 紫色 黑色 白色;
education degree 学历: school college university study graduate 大学 毕业;
holiday festival 节日: christmas easter 春节 中秋 圣诞节;
home 家: live address 住 地址; live address 住 住址 地址: move 搬 搬家 搬到
"""


def related(term: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The terms that mean the same as this one, and those that are a kind of it."""
    alike, kinds = _tables()
    return alike.get(term, ()), kinds.get(term, ())


@cache
def _tables() -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    def table(pairs: list[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for keys, values in pairs:
            terms = [stem(word) for word in values.split()]
            for key in map(stem, keys.split()):
                found[key] = tuple(dict.fromkeys((*found.get(key, ()), *(term for term in terms if term != key))))
        return found

    kinds = [line.partition(":")[::2] for line in _KINDS.split(";")]
    return table([(group, group) for group in _ALIKE.split(";")]), table(kinds)
