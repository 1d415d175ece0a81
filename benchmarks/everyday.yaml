# Short facts, short messages that should bring each up, and messages that should bring up nothing.
# Written and labelled by a model, for this project.
short Chinese messages:
  related:
    豆豆每周四下午四点练钢琴: [豆豆哪天练琴？, 钢琴课几点]
    我对花生和芒果过敏: [我能吃花生吗, 我对什么过敏？]
    妈妈的生日是农历八月初三: [我妈生日哪天, 老妈什么时候过生日]
    备用钥匙放在鞋柜第二层: [钥匙放哪了, 备用钥匙呢]
    房租每月 3200 元，5 号交给王阿姨: [房租多少, 该交房租了吗]
    周宁把NAS备份改到了周六: [备份是哪天来着？, nas 什么时候备份]
    护照明年三月到期: [护照还能用吗, 护照啥时候过期]
    公司的报销要在月底前提交给财务小赵: [报销找谁, 怎么报销]
    我喝咖啡不加糖，只要燕麦奶: [帮我点杯咖啡, 咖啡要加糖吗]
    下周三去成都出差，住锦江宾馆: [出差住哪, 成都的酒店是哪家]
    儿子在育才小学读三年级: [儿子几年级了, 孩子在哪个小学]
    家里的宽带是电信的，年底续费: [宽带到期没, 宽带是哪家的]
    爸爸有高血压，每天早上量一次: [爸爸血压怎么样, 我爸有什么病]
    健身房的年卡到十一月: [健身卡还有多久, 想去健身]
    老婆最喜欢的花是郁金香: [给老婆买什么花, 老婆喜欢什么]
    博客部署在阿里云，用 Hugo 生成: [博客怎么部署的, 更新一下博客]
    李雷借了我两千块，说好春节还: [李雷还钱了吗, 李雷借了多少]
    周会改到每周一上午十点: [周会几点, 这周周会什么时候]
    The gateway reads its provider from config.yaml: [改一下配置, 配置在哪]
    我现在住在宁波鄞州区: [我住哪, 我的地址是什么]
  unrelated: &chinese
    [17×23 是多少, 讲个笑话, 写一首关于秋天的诗, 把这段话翻译成英文, 今天天气怎么样, 光速是多少, 推荐一部科幻电影,
     什么是量子纠缠, 帮我写个快速排序, 继续, 再来一个, 太长了，短一点, 你是谁, 美元汇率多少, 红烧肉怎么做, 解释一下这段代码,
     唐朝是哪年建立的, 为什么天是蓝的, 总结一下这篇文章, 换个说法, 不对，重新来, 世界杯谁赢了, 给我起个网名, 现在几点了,
     我有点无聊, 画一张山水画, 这个词什么意思, 一公里等于几英里, 查一下最新的新闻, 怎么学好数学, 算了, 你觉得呢, 先这样吧,
     地球到月亮有多远, 用表格列出来, 感冒和流感有什么区别, 出一道谜语, 说详细一点, 股票和基金哪个风险大, 我想学游泳]
one-character nouns:
  related:
    我家的猫叫年糕: [猫吐了怎么办, 猫叫什么]
    狗每天晚上八点遛: [该遛狗了吗, 狗不吃东西]
    车停在地下二层 B17: [车停哪了, 我的车呢]
    降压的药饭后吃半片: [药怎么吃, 该吃药了]
    伞落在办公室了: [我的伞呢, 伞在哪]
    左边的牙上个月补过: [牙又疼了, 牙什么时候补的]
    借的书月底要还给图书馆: [书还了吗, 书什么时候还]
    茶只喝普洱: [泡什么茶, 买点茶]
    鱼三天喂一次: [鱼喂了没, 鱼好像病了]
    票在抽屉里，座位是 8 排: [票放哪了, 票呢]
  unrelated: *chinese
short English messages:
  related:
    Mia has piano lessons on Thursdays at four: ["When is piano?", "What does Mia do on Thursday?"]
    I am allergic to peanuts and mango: ["Can I eat peanuts?", "What are my allergies?"]
    Mom's birthday is on 3 August: ["When is my mother's birthday?", "Gift ideas for mom?"]
    The spare key is on the second shelf of the shoe rack: ["Where is the spare key?", "I lost my keys"]
    Rent is 1,400 a month and due on the 5th: ["How much is the rent?", "Is rent due?"]
    My passport expires next March: ["Is my passport still valid?", "Renew passport"]
    Our cat is called Biscuit: ["The cat threw up", "What's my pet's name?"]
    I take my coffee with oat milk and no sugar: ["Order me a coffee", "How do I like my coffee?"]
    The blog is built with Hugo and deployed from the main branch: ["Deploy the blog", "How is my blog built?"]
    I live in Leeds now: ["Where do I live?", "What's my address?"]
    The team standup moved to 9:30: ["What time is standup?", "Did the standup move?"]
    Sam owes me 200 for the concert tickets: ["How much does Sam owe me?", "Did Sam pay?"]
  unrelated:
    - What is 17 times 23?
    - Tell me a joke
    - Write a poem about autumn
    - Translate this into French
    - How fast is light?
    - Recommend a sci-fi film
    - Write a quicksort in Python
    - Go on
    - Make it shorter
    - Who are you?
    - Explain this code
    - Why is the sky blue?
    - Summarise this article
    - Try again
    - Who won the World Cup?
    - What does this word mean?
    - How many miles is a kilometre?
    - Put it in a table
    - Give me a riddle
    - How do vaccines work?
    - I'm bored
    - What's the capital of Peru?
    - Draft a cover letter
    - How do I boil an egg?
    - Never mind
