"""Saying that something was wrong, or has changed."""

from hermes_memory_os.capture.extract.sentence_analysis import pattern

# Opens a correction: "Sorry, it is on Friday", "不对,是周五"
CORRECTING = pattern(
    r"""^(?:(?:oh|oops|sorry|wait|no|nope|actually|correction|update|my~(?:bad|mistake)|i~(?:was~wrong|misspoke)
        |scratch~that|(?:that's|that~is|you're|you~are)~(?:wrong|not~right|incorrect|outdated)
        |you~(?:got|have)~(?:it|that)~wrong|(?:small|quick|one)~(?:correction|update))(?:[,:.!—-]+~*|~[—-]~*)
      | actually~ | i~meant~
      | (?:哦|啊|抱歉|不好意思)?,?(?:不对|不是(?=,)|错了|[我你]?(?:刚才|之前|上次)?[说记搞弄写]错了|[更纠]正(?:一下)?
    |更新一下|其实)[,:。!~]*)+"""
)
# Ends one: "It is on Friday, my mistake", "是周五,刚才说错了"
ADMITTING = pattern(
    r"[,~]*(?:我?(?:刚才|之前|上次)[说记写]错了|,~*(?:my~(?:bad|mistake)|i~(?:misspoke|got~(?:it|that)~wrong)))[。.!]*$"
)
# These name both values. Without the old one, the statement is `head`, `link`, `new` and `rest`.
CONTRAST_PARTS = ("head", "link", "old", "new", "rest")
CONTRASTS = (
    # "不是周四,练琴是周五"
    pattern(r"^不是(?P<old>[^,]{1,30}),(?P<head>[^,是]{2,20})(?P<link>是)(?P<new>[^,]{1,40})(?P<rest>)$"),
    pattern(  # "练琴不是周四,是周五"
        r"^(?P<head>.*?),?(?<!是)不是(?P<old>[^,]{1,30}?)了?(?:,而?|而)(?P<link>是)(?P<new>[^,]{1,40})(?P<rest>,.*)?$"
    ),
    pattern(  # "我不住北京了,现在住上海"
        r"""^(?P<head>.*?),?不(?P<link>在|叫|姓|住在?)(?P<old>[^,]{1,30}?)了?,
        (?:是|现在)?(?P=link)(?P<new>[^,]{1,40})(?P<rest>)$"""
    ),
    pattern(  # "练琴是周五,不是周四"
        r"""^(?P<head>.*?)(?P<link>是|在|叫|姓)(?P<new>[^,是]{1,40}?),?
        而?不(?:是|(?P=link))(?P<old>[^,]{1,30})(?P<rest>)$"""
    ),
    pattern(  # "练琴从周四改到周五了"
        r"""^(?P<head>.*?)从(?P<old>[^,]{1,30}?)(?P<link>(?:改|换|调|变|挪|涨|降|推迟|提前)[到成为]|搬到)了?
        (?P<new>[^,]{1,40}?)了?(?P<rest>,.*)?$"""
    ),
    pattern(  # "The class isn't on Thursday, it's on Friday"
        r"""^(?P<head>.*?)(?P<link>~is|~are|'s)(?:n't|~not)~(?P<old>[^,]{1,40}?)(?:~anymore)?
        (?:,~*(?:it's|it~is|they're|s?he's|but)|~but)~(?P<new>[^,]{1,60})(?P<rest>)$"""
    ),
    pattern(  # "The class moved from Thursday to Friday"
        r"""^(?P<head>.*?)(?P<link>~(?:moved|changed|switched|went~up))
        ~from~(?P<old>.{1,40}?)~to~(?P<new>[^,]{1,60})(?P<rest>,.*)?$"""
    ),
    pattern(  # "The class is on Friday, not Thursday"
        r"""^(?P<head>.*(?:\b(?:is|are|am|in|at|on|for|to|use|uses|drive|drives|called|named|prefer)|'s|'m))(?P<link>)
        ~(?P<new>[^,]{1,60}?)(?:~now)?(?:,~*not|~instead~of)~(?P<old>[^,]{1,40})(?P<rest>)$"""
    ),
)
DENIAL = pattern(r"(?:,?~not~|,?而?不是)(?P<old>[^,]{1,40})$")  # "I take it at 8pm not 8am", "周五练琴,不是周四"
# Says that something is no longer as it was: "The class has moved to Friday", "钢琴课改到周五了"
CHANGED = pattern(
    r"""(?:改|换|调|变|挪|涨|降|调整|推迟|提前)[到成为在]了? | 搬(?:家)?[到去]了? | 搬家了 | (?<=.)其实 | 现在的
    | 跳槽[到去]了? | 改名叫? | 换(?:工作|号码?|手机号)?了 | 不再 | 戒了 | 戒.{1,3}了
    | (?:已经|现在)(?=[不没住在是用叫]) | (?<!吃)不(?=[吃喝住在用抽养上][^,]{1,10}了)
    | \b(?:(?:has~|have~|'ve~)?(?:been~|was~|got~|just~)?(?:moved|changed|switched|rescheduled|pushed
        |relocated)(?:~back)?~to
      | (?:has~)?(?:went|gone)~(?:up|down)~to | (?:is|are)~now | no~longer | any~?more
      | (?<=i~)(?:quit|stopped|gave~up) | (?<=my~)new | now(?=~(?:live|work|use|go))
      | (?<!right~)(?<!for~)(?<!from~)now$ | these~days$)"""
)
# Tells the assistant to do something: "Change the title", "把标题改一下"
COMMAND = pattern(
    r"""^(?:把|将|请|帮|给我|麻烦|你|先|再|改|换|用|试|让)
    | ^(?:please|change|make|move|switch|set|use|try|let's|put|rename|replace|run|add
        |show|give|write|do|don't|go|send|book(?=~(?:an?|the|me|us)\b)|can|could|you)\b"""
)
ALSO = pattern(r"也|还|另外|又|\b(?:also|too|as~well|another|second)\b")  # "I also like tea", "我也喜欢茶"
