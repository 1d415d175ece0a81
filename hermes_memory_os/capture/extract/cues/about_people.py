"""Statements that last: rules, preferences, and facts about a person."""

from hermes_memory_os.capture.extract.sentence_analysis import pattern
from hermes_memory_os.text.dates import WEEKDAYS

_KIN_ZH = """老婆|老公|妻子|丈夫|太太|先生|爱人|媳妇|对象|[男女]朋友|女儿|儿子|孩子|闺女|宝宝|妈妈?|爸爸?|母亲|父亲
    |父母|爸妈|[哥姐弟妹]{1,2}|爷爷|奶奶|外[公婆]|姥[姥爷]|婆婆|公公|岳[父母]
    |老板|领导|经理|导师|室友|房东|猫|狗"""
_KIN_EN = """wife|husband|partner|(?:girl|boy)friend|fianc[eé]e?|daughter|son|kids?|children|baby|mom|mum|mother|dad
    |father|parents|sister|brother|grand\\w+|boss|manager|landlord|roommate|doctor|dentist|cat|dog"""
# What a person has one of.
SINGLE_ZH = """名字|姓名|生日|纪念日|地址|住址|手机号码?|电话(?:号码)?|邮箱|车牌号?|血型|时区|工号|鞋码|尺码|车位
    |职业|老家|母语|专业|身高|预产期|班主任"""
SINGLE_EN = """name|birthday|anniversary|address|(?:phone|mobile|cell)(?:~number)?|number|e-?mail|time~?zone
    |blood~type|size|plate|id|job|title|pronouns|native~language|parking~spot|favou?rite~\\w+(?:~\\w+)?"""
SELF_ZH = rf"(?:我们?家?|咱们?家?|家里)的?(?:[大小]?(?:{_KIN_ZH}))?"
_ADVERB_ZH = """(?:现在|目前|一直|平时|一般|通常|其实|已经|从来|从小|真的|也|还|都|很|最|更|比较|特别|非常|超级?
    |不太|不再|不){0,3}"""
_SELF_EN = rf"(?:i|we|(?:my|our)~(?:\w+~)?(?:{_KIN_EN})(?:~(?-i:[A-Z]\w+))?)"
_ADVERB_EN = (
    r"(?:~(?:also|really|still|currently|now|just|actually|generally|absolutely|much|strongly|severely|no~longer|not))*"
)

# Opens a sentence without adding to it: "By the way, I am vegan", "对了,我吃素"
ASIDE = pattern(
    r"""^(?:(?:btw|by~the~way|fyi|also|and|oh|well|so|hi|hey|hello|just~so~you~know|for~context|thanks)\b[,:!~]*
    |(?:对了|顺便说一[下句]|另外|你好|话说|跟你说一?[下声]?|谢谢)[,:~]*)+"""
)
# A standing instruction: "From now on, answer briefly", "以后都用中文回答"
RULE = pattern(
    r"""^(?:from~now~on|going~forward|in~(?:the~)?future|from~here~on|(?:whenever|every~time)~(?:i~ask|you~(?:write
    |answer|reply|send|edit)))\b
    | \b(?:from~now~on|going~forward)$ | ^(?:please~|to~|you~(?:should|must)~)?(?:always|never)~
        (?!mind|happy|glad|good|nice|a~|the~|been|had|seen|heard|knew|thought|gonna|again)(?![a-z]+ed\b)[a-z]+~
    | ^(?:你|请|麻烦)?(?:以后|今后|往后|从现在[起开]始?|从今[天以往][起后开]始?)(?!再说|再聊|有空|有机会|吧|的|会
    |我(?:想|会|要|再))
    | ^(?:你|请)?每次(?=.*[我你]|回[答复]).{0,20}(?:都要|都得|要先|请|记得|必须|都先|都用)
    | 一律 | ^(?:永远|千万|绝对)(?:不要|别)"""
)
# How the person's life goes, though it opens like a rule: "From now on I work from home", "Never felt better",
# "以后都不能碰了", "以后豆豆周五练琴", "每次我喝牛奶都要拉肚子"
ABOUT_A_LIFE = pattern(
    rf"""^(?:(?:from~now~on|going~forward|in~(?:the~)?future|from~here~on),?~)?
        (?:i(?!(?:'d|~would)?~(?:want|need|like|prefer|expect|ask))|he|she|they|my~(?:{_KIN_EN})
        |we(?:'re|~are|~live|~eat|~can't))\b
    | ^(?:always|never)~(?:felt|ate|ran|went|got|saw|took|made|did|was|slept|drank|met|said|told|understood|thought
        |eaten|done|gone|late|busy|hungry|sleepy|sick|ill|enough|too|so|in|on|at
        |(?!bring|ping|string)[a-z]{{2,}}ing|eat|drink)\b
    | ^(?:以后|今后|往后|从现在[起开]始?|从今[天以往][起后开]始?),?[都就也再还可]*
        (?:我(?![问说让叫发给的们提写])|[他她]|(?:我们?家?的?)?(?:{_KIN_ZH})|(?P<nickname>[^\x00-\x7f])(?P=nickname)
        |(?:不能|不可以|不敢|没法|只能|不用|不必|得)[^,]*了$|(?:没法|不敢)|[^,]{{1,3}}不了
        |(?:不能?再?|只能|少|多|得|要|别|不要)[少多再]?(?:吃|喝|抽|熬夜|运动|锻炼|早[睡起]))
    | ^每次我(?![问说让叫发给提写]) | ^(?:我们?|[他她]们?)[^,]*一律 | ^(?:永远|千万|绝对)(?:不要|别)再?[吃喝]"""
)
# What the assistant is or does: "answer briefly", "以后不用问我了"
ABOUT_THE_ASSISTANT = pattern(
    r"""\b(?:you|your|answers?|repl(?:y|ies)|respon(?:d|ses?)|(?:ask|call|remind|tell|show|give)~me|suggest|recommend)\b
    | [你您]|回[答复]|[问叫]我|提醒|告诉我|给我|帮我|推荐|确认|解释|输出|表情|emoji"""
)
# What follows is another person's words: "The doctor said", "医生说"
REPORTING = pattern(
    r"""(?<!\bi~)\b(?:said|says|told~(?:me|us)|warned|advised)\b
    | (?<![我你再来如话小实])(?<!我都)(?:说|叮嘱|嘱咐|交代)(?![明话]) | (?<!我)(?:告诉我|建议我|让我)"""
)
# A clause that needs those before it, for its subject or its object: "he is allergic to nuts", "never use it again",
# "对花生过敏", "生日是五月三号", "我不能吃", "以后别推荐了"
LEANING = pattern(
    rf"""^(?:he|she|they|it|his|her|their)\b | \b(?:it|them|(?:that|this|those|there)(?=~again|$))\b(?!~(?:is|was))
    | \b(?:eat|drink|like|love|hate|stand|use)$
    | ^[也还都又而且]*(?:[他她它对]|(?:{SINGLE_ZH})[是为叫在]) | 它|这[样么]|那样
    | (?:吃|喝|抽|碰|用|做|发|提|推荐|喜欢|讨厌|受不了)[了啦]?$"""
)
# A rule that does not say of what: "Never do that again", "以后别用了", "以后不要这样了"
WITHOUT_OBJECT = pattern(
    r"""(?:please~)?(?:always|never)~\w+~(?:it|that|this|them|those)(?:~again)?
    | 你?(?:以后|今后|永远|千万|绝对)[都也就]*(?:不要|别|不许|不准)再?
        (?:[碰用做发提]|这样做?|那样做?|这么[做干说])(?:它|这个|那个)?[了啦]?"""
)
# "I really like green tea", "Call me Sam", "我不吃辣"
PREFERENCE = pattern(
    rf"""^{SELF_ZH}{_ADVERB_ZH}(?:喜欢|爱[吃喝看听玩用]|讨厌|偏[好爱]|习惯|受不了|(?<=不)[吃喝抽]|不能[吃喝]|吃不了
    |只[吃喝用]|吃素|怕[黑高冷热狗猫蛇辣])(?![你这那它了过]|的是你)
    | ^{_SELF_EN}{_ADVERB_EN}~(?:(?:don't|do~not|doesn't)~(?:really~)?)?
        (?:likes?|loves?|hates?|prefers?|enjoys?|dislikes?|can't~stand)~(?!(?:it|this|that|these|those|you|your|them
        |their|all|how|what|when|the~(?:way|idea|first|second|third|last|new|\w+~one)|option|to~(?:know|see|ask))\b)
    | ^{_SELF_EN}{_ADVERB_EN}~(?:(?:don't|do~not|doesn't|can't|cannot|never|only)~(?:eat|drink|smoke|drive)s?
        |(?:quit|stopped|gave~up)~(?:smoking|drinking|eating))\b
    | ^(?:please~|you~can~|just~)?call~me~(?!at|on|back|when|if|later|tomorrow|an?~|in~)
    | ^(?:请|你可以|以后)?叫我(?!起床|一[下声])"""
)
# About the person or their family: "I live in Leeds", "My wife is a nurse", "我女儿上三年级", "我对花生过敏"
FACT = pattern(
    rf"""^[^,]{{0,12}}对[^,]{{1,12}}过敏 | ^{SELF_ZH}[^,]{{1,6}}(?:过敏|不耐受)
    | ^{SELF_ZH}{_ADVERB_ZH}(?:住在?(?!院|酒店)|搬家?[到去]|定居|来自|毕业于|出生|姓|名?叫(?![了你他她个车外])
    |属[鼠牛虎兔龙蛇马羊猴鸡狗猪]|养了|怀孕|患有|确诊
        |在[^,]{{1,15}}(?:工作|上班|上学|读书|读[研博]|任职|当)|(?:今年)?[上读][^,]{{0,4}}(?:年级|幼儿园
        |[初高大][一二三四中])|(?:今年)?[\d一二两三四五六七八九十]{{1,3}}岁
        |有(?:[一两二三四\d][个只条])?(?:{_KIN_ZH}|高血压|糖尿病|哮喘|痛风|鼻炎|胃病)|每(?:天|周|个?月|年|晚|星期)
        |开的是|用的是|跳槽|负责|从事
        |是[^,]{{0,10}}(?:师|员|生|人|者|经理|护士|警察|司机|会计|教授|左撇子)$|是做)
    | ^[^,你]{{0,10}}(?:{SINGLE_ZH})(?:是|为|叫|在|:) (?<!的是) | ^[^,你]{{2,8}}每(?:周|星期|个?月)[一二三四五六日天\d]
    | ^{_SELF_EN}(?:'m|'re|~am|~is|~are){_ADVERB_EN}~(?:allergic|(?:a~)?(?:vegan|vegetarian|pescatarian)|diabetic
    |lactose|gluten|left-handed
        |colou?r-?blind|pregnant|married|retired|based~in|(?:originally~)?from~(?-i:[A-Z])|\d\d?(?:~years~old|$)
        |called|named|in~\w+~grade
        |an?~(?:[\w-]+~){{0,2}}(?:\w+(?:ist|ian|eer)|teacher|developer|designer|nurse|doctor|lawyer|student|manager
        |writer|accountant|chef|freelancer|researcher)\b)
    | ^{_SELF_EN}(?:'ve|~have)?{_ADVERB_EN}~(?:lives?~(?:in|at|on|with)|works?~(?:at|for|as|from|remotely|nights)
    |(?:moved|relocated)~to~(?-i:[A-Z])|was~born|grew~up
        |stud(?:y|ies)~|teach(?:es)?~|usually~(?!just)|uses?~(?-i:[A-Z])|goes~to~(?-i:[A-Z])|speaks?~|drives?~an?~
        |owns?~an?~|takes?~\w+.*\b(?:daily|every)
        |ha(?:ve|s)~(?:an?|two|three|four|\d)~(?:[\w-]+~){{0,2}}(?:{_KIN_EN}|allergy)s?\b
        (?!(?:'s)?~(?:appointment|visit|meeting|check-?up))
        |ha(?:ve|s)~(?:type~\d~)?(?:asthma|diabetes|adhd|celiac|coeliac))
    | ^(?:my|our|(?-i:[A-Z])\w+'s)~(?:[\w']+~){{0,2}}(?:{SINGLE_EN})(?:~is|~are|'s)~(?!not|broken|down|dead|full|wrong
    |coming|\w+ing\b)
    | ^(?-i:[A-Z])\w+~is~(?:\w+ly~)?allergic~to | ^(?:{_SELF_EN}|(?-i:[A-Z])\w+~has)~.*
        \b(?:every~(?:{"|".join(WEEKDAYS)}|morning|week)|on~(?:{"|".join(WEEKDAYS)})s)\b"""
)
FIRST_PERSON = pattern(r"我(?!们)|\b(?:i|my|me|mine)\b")  # "my car", "我的车"
KIN = pattern(rf"{_KIN_ZH}|\b(?:{_KIN_EN})\b")  # "my wife", "我妈"
# Left out when a statement is compared with its opposite: "I quit coffee", "我喜欢咖啡"
STANCE = pattern(
    r"喜欢|讨厌|爱|戒|抽|吸|每天|\b(?:likes?|loves?|hates?|dislikes?|enjoys?|quit|stopped|gave~up|daily)\b"
)
