"""Plans and their days: what is over when its day is, and which words name no day."""

from hermes_memory_os.capture.extract.cues.about_people import SELF_ZH
from hermes_memory_os.capture.extract.sentence_analysis import pattern

# With a date that is still to come, these make a plan: "dentist tomorrow", "明天交房租"
PLAN = pattern(
    r"""[交缴还][^,]{0,4}(?:费|租|款|税|贷|报告|作业|材料)|开会|会议|家长会|面试|考试|体检|复查|复诊|看牙|看医生
    |打疫苗|手术|出差|航班|飞|高铁|入职|搬家|生日|婚礼|截止|到期|预约|聚餐|续费|年检|答辩
    | \b(?:appointment|meeting|interview|exam|flight|fly|flying|due|deadline|birthday|wedding|surgery|check-?up
    |dentist|pay|renew|expires?|start)\b"""
)
# So do these, in a request. In passing they are too slight to keep: "the plumber comes tomorrow", "明天取快递"
ERRAND = pattern(
    r"""[去来取拿接送买寄见约修办]|上门|出发|吃饭|团建|聚会|旅[行游]|爬山|比赛|演出|停[水电]|请假|休息|加班|值班|体验课
    | \b(?:comes?|coming|arriv(?:es?|ing)|visit(?:s|ing)?|flies|going~to~(?:the|an?|(?-i:[A-Z])\w+)|pick(?:ing)?~up
    |collect|buy|call|meet|seeing|dinner|lunch|party|concert|trip|match|delivery|train|haircut|vet|doctor|off|away)\b"""
)
# Only these are over when their day is: "lunch with Ann", "去医院". A bare 去 may be for an hour or for good.
# In Chinese the purpose comes last, so no more than a short name may follow the verb: "接豆豆".
PASSING_EVENT = pattern(
    r"""(?:[交缴还][^,]{0,4}(?:费|租|款|税|贷|报告|作业|材料)|开会|会议|[例周晨年]会|家长会|面试|考试|体检|复查|复诊|看牙
        |看医生|看病|出差|航班|飞机|高铁|火车|截止|预约|聚餐|续费|年检|答辩|上门|出发|吃饭|团建|聚会|旅[行游]|爬山|比赛|演出
        |停[水电]|请假|休息|加班|值班|[上验]课|来家里|回来|去(?:医院|银行|超市|机场|车站|邮局)
        |(?:飞|[取拿接送买寄见约修])[^,]{1,3})[~了]*$
    | \b(?:appointment|meeting|interview|exam|flight|fly|flying|flies|due|deadline|check-?up|dentist|pay|renew|comes?
    |coming|arriv(?:es?|ing)|visit(?:s|ing)?|going~to~(?:the|(?-i:[A-Z])\w+)|pick(?:ing)?~up|collect|buy|call|meet|seeing
    |dinner|lunch|party|concert|trip|match|delivery|train|haircut|vet|doctor|off|away|back)\b"""
)
# What a plan is for may outlast it: "I fly there to emigrate", "a call about my diabetes"
PURPOSE = pattern(
    r"""(?<!need)(?<!needs)(?<!have)(?<!has)(?<!got)(?<!going)(?<!want)(?<!plan)~to~
        (?!(?:the|an?|my|our|see|visit|meet|pick|collect|buy|pay|fix)\b)(?-i:[a-z])
    | \b(?:about|for)~(?!(?:an?~|the~|my~)?(?:dinner|lunch|meeting|interview|check-?up|trip|party|concert))
        (?-i:[a-z])"""
)
# What still matters once its day has passed, or goes on beyond it: "I start at Acme", "away for two weeks", "搬家"
LASTING = pattern(
    r"""生日|纪念|开始|起(?![飞床])|入职|离职|辞职|退休|毕业|搬|到期|结婚|婚礼|预产期|生效|改[成为名]|换成|[涨降][到价]
    | 手术|疫苗|移民|留学|离婚|领证|报到|入[学伍院]|买[^,]{0,2}[房车]
    | \b(?:surgery|operation|vaccin\w+|[ei]m+igrat\w+|relocat\w+|divorc\w+|adopt\w*|one-way)\b
    | \bbuy(?:ing)?~(?:\w+~){1,2}(?:house|flat|apartment|car)\b
    | 永久|不再|定居|新|叫|姓|过敏|喜欢|电话|号码|地址|(?<![天周月年期拜])以后
    | \b(?:birthday|anniversary|start\w*|begin\w*|since|onwards?|effective|as~of|moving|moves?|expires?|wedding|married
    |retir\w+|graduat\w+|baby|becom\w+|turns?|new|for~good|permanently|no~longer|go(?:es|ing)?~(?:up|down)|rises?
    |called|named?|allerg\w+|likes?|number|address|due~in)\b
    | \bfrom~(?!(?-i:[A-Z])|now|\d|the~) | \bweek~of\b | \bfor~(?:\w+~){1,3}(?:day|night|week|month|year)s?\b
    | (?:[\d日号]|\dth)~?(?:-|to|到|至)~?\d\d?(?:th|st|nd|rd|[日号]|$)
    | (?<!周)(?<!期)[\d一两三四五六七八九十半几]个?(?:天|周|星期|礼拜|个月)(?![以之]?[前后])"""
)
# A habit, a condition, or something that has happened: "every Friday", "if it rains", "我去过了"
NOT_ONE_OFF = pattern(
    r"""每|通常|一般|总是|都[要会得是]|一律|必须|如果|的话|否则|[做去来买办看交][了过的]
    | \b(?:every|each|always|usually|normally|typically|never|daily|weekly|monthly|yearly|if|unless|when(?:ever)?
    |must|had|was|were|did|flew|went|came|got|took|saw|met|bought|paid|(?:i|we)~(?!need)\w+ed)\b"""
)
# "my passport number is", "我有"
STATE = pattern(r"是|叫|有|过敏|喜欢|住|\b(?:is|are|am|has|have|likes?|lives?)\b|'[ms]\b")
# How a clause begins whose 'in three days' or 三天后 counts from today: "I fly to Oslo", "My visa expires", "我打算"
COUNTS_FROM_TODAY = pattern(
    rf"""^(?:(?:{SELF_ZH}|[他她]|(?P<nickname>[^\x00-\x7f])(?P=nickname))(?:要|将|会|打算|计划)?在?)?$
    | ^我的[^,]{{1,6}}$ | ^back$ | ^i(?:'ll|'m|~will|~am)~ | ^(?:i|we)~(?:fly|leave|move|start|have~an?)\b
    | ^i~(?:have|need)~to~\w+~(?:the|my)~
    | \b(?:appointment|meeting|interview|exam|flight|wedding|surgery|check-?up|dentist|trip|party|birthday|deadline)
        (?:~(?:with|to|at)~\w+)?(?:~is|'s)?$
    | ^(?:my|our|(?-i:[A-Z])\w+'s)~.*\b(?:expires|ends|starts|arrives|leaves|comes|is~due)$
    | ^the~.*\b(?:comes|is~coming|is~due)$"""
)
# What leads up to a name or a title: "a film called", "我最喜欢的歌是"
NAMING = pattern(
    r"""(?:(?:歌曲?|电影|书|剧|游戏|专辑|节目|乐队|店|公司|名字|名|标题|口号)是|(?<![我你他她])叫做?|名为
    | (?:喜欢|爱)[听看玩]|[看听玩读]过(?:电影|小说|游戏)
    | \b(?:called|named|titled|(?:song|film|movie|book|album|word|name|title|motto)~(?:is|was)))[:~']*$"""
)
# Words for a day that name none: "后天养成" (acquired), "今年六岁" (now), "Yesterday is my favourite song"
OTHER_SENSE = pattern(
    r"""后天的?(?:形成|养成|培养|习得|因素|环境|努力|近视|造成) | [去今明]年.{1,3}岁
    | ..(?:集团|科技|控股|公司)(?:上班|工作)
    | [\w~]+~is~[\w'~]+~favou?rite~(?:song|film|movie|book|album|show)"""
)
# "近视是后天的" means acquired, but not where it is said of something that has a day.
ACQUIRED = pattern(r"后天的(?:[,。;!]|$)")
HAS_A_DAY = pattern(r"票|课|车|班|会|号|假")  # "票是后天的"
# With a day between them, these two make the name of a place, as in 在明天幼儿园上学.
BEFORE_A_PLACE = pattern(r"(?:(?<![定改约排放])在|[上读住于]|家是)$")  # "豆豆在"
# "幼儿园", "花园小区"
PLACE = pattern(
    r"[^,的去在到]{0,2}?(?:幼儿园|[小中大]学|学[校院]|医院|诊所|公司|大厦|广场|小区|花园|公寓|酒店|书店|[术书物]馆)"
)
# After 今日 or 明日, these show that it is a day and no name: "下午", "要"
AFTER_A_DAY = pattern(r"[上中下]午|[早晚凌起前的要已将需去到是]")
