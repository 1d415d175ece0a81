"""Asking to remember."""

from hermes_memory_os.capture.extract.sentence_analysis import pattern
from hermes_memory_os.text.dates import WEEKDAYS

_BULLET = r"(?:[-*•·](?![\d*-])|\(?\d\d?[.、)](?!\d))"
LIST_ITEM = pattern(rf"^~*{_BULLET}~*")  # "- milk", "2. eggs"
LIST = pattern(rf"(?:\n~*{_BULLET}.*(?:\n[^\S\n]+\S.*)*)+")  # "\n- milk\n- eggs"
# Only announces a list: "the following:", "以下三点:"
FOLLOWING = pattern(
    r"""(?:this|these|the~following|(?:a~few|some|two|three)~things)(?:~\w+)?(?:~(?:about|for)~(?:me|later))?[,:.!?]*$
    | (?:以下|下面|如下|下列|这些|这?[两三几])?的?[两三几]?(?:点|条|件事|事情?|内容|信息)?[,:。!吗?]*$"""
)

_OPENING = r"""(?:(?:ok(?:ay)?|oh|hey|hi|hermes|also|and|btw|by~the~way|one~more~thing|just|so|please|pls|plz|kindly|now
    |(?:can|could|would|will)~you|i(?:'d~like|~want|~need)~you~to|you~(?:should|must|need~to)
    |对了|另外|还有|顺便|有[件个]事儿?|我?希望|把(?:这个|这条|下面的?)|好的?|嗯|哦|那|请|麻烦|你|您|帮我|帮忙|给我
    |替我|再|先|也|一定|务必|千万|需?要|得|能不能|能|可以)[,:!~]*){0,5}"""
PLEASE = rf"(?:^|(?<=,))~*{_OPENING}(?:actually,?~)?{_OPENING}"  # how any request may open
_SAVE_ZH = r"""(?:记住|牢记|记好|记着|记下来?|记一下子?|记一笔|记录一下|备忘(?:一下)?
    |(?:存|记|保存|写|加)[到进入](?:长期)?记忆[里中]?)"""
# Or the 这个 of 这个月, and the 哈 of 哈尔滨, would be taken for part of the request.
_PAUSE_ZH = r"(?=[啊哈哦呀喔吗吧]?(?:[,:。.!?~—我-]|$))"
_SOME_DAYS = rf"(?:week(?:end)?|month|year|morning|afternoon|evening|{'|'.join(WEEKDAYS)})\b"
# The `firm` ones ask for memory: "Please remember that", "帮我记住". The `soft` ones may not: "don't forget", "记得".
REQUEST = pattern(
    rf"""(?:^|(?<=,))~*{_OPENING}(?:
    (?P<firm>(?:以后|今后)都?要?记[得住] | 记[好住]了(?=[,:](?!谢|多谢))
      | (?:just~)?so~you~remember | worth~remembering(?:~for~[^:,]{{1,12}})?
      | {_SAVE_ZH}(?!来?[了没吗不的过])(?:一下)?(?:(?:这件事|这一?点|这个|这些|一件事|这?[两三几](?:件事|点|条)
    |以下[^:,~]{{1,4}}(?=:)|以下(?:[两三几](?:件事|点|条))?){_PAUSE_ZH})?(?:[啊哦呀喔]|哈{_PAUSE_ZH})?
      | (?:remember|memori[sz]e)(?:~(?:this(?!~{_SOME_DAYS})|these|the~following)(?:~\w+)?(?=~*[:,-]))?
        (?:~for~(?:me|later|next~time|the~future))?
        (?!,|~(?:to|when|how|what|why|where|who|if|me|us|that~time|the~time)\b)\b
      | (?:make|take)~a~note(?:~of~this)?(?=~that|~*:) | (?:note|write|jot)~(?:this~)?down(?=~that|~*:)
      | (?:save|store|add|commit|put)~(?:this~)?(?:to|in|into)~(?:your~)?(?:long-term~)?memory
      | (?:save|store|note|log|record)~this(?:~for~later)?(?=~*[:—-]) | for~future~reference
      | note~for~(?:later|the~future))
    | (?P<soft>remember(?=,|~to\b) | (?:don't|do~not|never)~forget | (?:keep|bear)~in~mind | note(?=~that|~*:)
      | for~the~record | 记得 | (?:别|不要)忘[了记]了?)
    )(?:[,:~—]|-(?!\d)(?!(?<=~-)-?[a-z]))*(?:that~)?"""
)
# After the statement: "Leo is six, remember that.", "豆豆六岁,记一下"
REQUEST_AFTER = pattern(
    rf"""(?:^|(?!(?<=(?-i:[A-Z]))-)[,—-][,~—-]{{0,4}}|~(?![a-z])|~(?:and|so)~|~(?=please))
    {_OPENING}(?:(?:这个|这点|这一点|这件事|这事|把这个|把它)?
        {_OPENING}{_SAVE_ZH}(?:一下|这个|这一?点|它|了(?=[哈啊哦]))?[啊哈哦吧呀]?
    | (?:remember|memori[sz]e|make~a~note~of|don't~forget)~(?:that|this|it)(?:~for~(?:me|later|next~time))?
    | (?:save|add)~(?:that|this|it)~to~(?:your~)?memory | keep~(?:that|this)~in~mind | (?:note|write)~(?:that|this)~down
    )(?:,?~please)?[。.!~]*$"""
)
# "look it up", "查一下"
LOOKING_UP = pattern(
    r"查|搜|找一?[下找]|看一?[下看]|读一?下|打开|\b(?:look|find|search|check|read|open|fetch|research|google|visit)\b"
)
# A request in the form of a question: "Could you remember that I am vegan?", "你能帮我记一下吗"
POLITE_QUESTION = pattern(
    r"""^(?:\w+,?~)?(?:can|could|would|will)~you~(?:please~)?\w+~(?:that|this|these|the~following|a~note)
    | ^你?(?:能|可以).{0,4}帮我记"""
)
# "I am vegan, okay?", "我吃素,好吗"
TAG = pattern(
    r"""(?:[,~]*(?:好吗|好不好|行吗|可以吗|知道吗|好么)
    | (?:,~*|(?<!\bis)(?<!\bare)(?<!\bwas)(?<!\bbe)(?<!'[sm])~(?=[\w~]+\?))
    (?:ok(?:ay)?|alright|will~you|got~it))\?*~*$"""
)
# Where the statement ends and the next request begins: "I am vegan, so find me a recipe", "我吃素,帮我找个菜谱"
TAIL = pattern(
    r""",~*(?:顺便|然后|另外|再|现在|并且?)?(?:帮我(?![妈爸的])|请(?![假客了的过教])|给我(?![妈爸的])|告诉我|查一?下
        |到时候?提醒|提醒我|你觉得|推荐(?![码人的信]))
    | ,~*(?:顺便|谢谢|别忘了|多谢)
    | ,?~(?:and~(?:then~)?|then~|so~)(?:can~you|could~you|please|tell~me|give~me|remind~me|(?:find|show|book|help)~me)\b
    | (?:,|(?P<may_go_on>))~(?:and~(?:then~)?|then~|so~)(?:find|show|suggest|book|check|help)~(?!is\b|are\b)
    | ,~*(?:thanks(?!~to\b)|thank~you|please$|can~you|could~you|what\b|how\b|(?:which|any)~.*\?
        |which~(?:\w+~)?(?:should|do|would)~|any~(?:idea|tip|suggestion|recommendation|advice))
    | (?<!say)(?<!says)~(?:please|thanks)$"""
)
# After "I get up at six" or "Mia likes to swim", a clause with 'and check' is more of the same, and no request.
DOING = pattern(
    r"""^(?:i|we|they)~(?!(?:am|are|have|live|like|love|hate|prefer|don't|can't)\b)
    | ^.*?(?:'d|'ll|\b(?:can|will|must|should|(?:likes?|wants?|needs?|have|has|plans?|going|trying)~to))~"""
)
# Refers to something that it does not say: "all of that", "上面的内容"
POINTER = pattern(
    rf"""^(?:[这那](?![个些周][^,]{{4}})|它|上面|以上|刚才|下面|我(?:刚才?|上面|之前)?说的(?!.*是)
    |你(?:刚才?)?(?:说|查|找)|其中|结果)
    | ^(?:this(?!~{_SOME_DAYS})|that|it|these|those|them|all~(?:of~)?(?:this|that)|everything|what
    |the~(?:above|results?|answer))\b"""
)
# A thing that is named, with nothing said about it: "我的生日"
BARE_NOUN = pattern(
    r"""^[^是为在有叫:,\d]*(?:位置|方法|技巧|办法|内容|[的句]话|东西|名字|生日|地址|号码|电话|密码|结果|信息|偏好|设置
    |功能|选项|时间|日期|单词|教训|样子|要点|重点|链接|状态|按钮|[清名]单|列表)$
    | ^(?:密码|我|单词|登录状态)(?:的|这个)?(?:功能|选项|按钮|复选框|勾选)"""
)
PERSONAL_SUBJECT = pattern(r"(?:i|we|he|she|they)\b|我(?!们?的|.*的$)")  # "I snore", "我打鼾"
# What opens a sentence, or stands before its verb: "On Mondays, Mia swims", "Mia, who is six, has asthma"
SIDE_CLAUSE = pattern(
    r"""^(?:in|on|at|for|during|after|before|since|until|with|when(?:ever)?|if|every|\w+ly)\b[^,]*,~ | ,~[^,]+,~"""
)
# "Leo is six", "Mia plays chess"
ENGLISH_VERB = pattern(
    r"""\b(?:is|are|am|was|were|has|have|had|does|do|will|can|cannot|must|should|need|go|use|like|prefer|always|never
    |[a-z]{2,}ed)\b
    | n't\b | '(?:m|re|ve|ll|d)\b | \b(?:he|she|it|there)'s~ | 's~(?:an?|the|not|in|on|at)~
    | \b(?:i|we|you|he|she|they)~\w | [:=] | \b(?!this|its|his|plus)[a-z]{2,}[^s'~]s~\w"""
)
# After 'remember that', these begin a statement, whatever its verb: "my two sons swim", "Mia snores"
AFTER_THAT = pattern(
    r"""(?:my|our|the|his|her|their|an?)(?:~\S+){3} | .*'s~\w+ing\b
    | (?-i:[A-Z]\w+(?:~and~[A-Z]\w+~[a-z]|~[a-z]+s$|~[a-z]+~(?:an?|the|his|her|their|my|me|us|up|out|to)\b))"""
)
# How a sentence begins that only limits or completes the one before it: "Except on Fridays.", "周五除外。"
QUALIFIER = pattern(
    r"""(?:except|but|however|(?:al)?though|unless|only|apart~from|other~than|as~long~as|provided|without|until
    |(?:just~|definitely~)?not(?!~(?:sure|bad|much|really)\b)|never~(?:with|on|in|at|before|after|more)
    |(?:once|twice|\w+~times)~(?:a|per|daily))\b
    | (?-i:in|at|on|with|of|for|per|before|after|every|daily)\b
    | 除了|除非|但是?|不过|可是|只是|只[有能限要]|仅|前提是|不包括|不含|[^,。]{1,12}(?:除外|例外)[。.!]*$"""
)
# "Thanks, bye!", "好的,谢谢"
COURTESY = pattern(
    r"""(?:(?:ok(?:ay)?|(?:many~)?thanks|thank~you|thx|cheers|please|good~night|bye|that's~(?:all|it)|got~it
    |好[的了吧]?|多?谢+你?[了啦]?|感谢|辛苦了?|晚安|再见|就这些|哈+)[,.!。~]*)+$"""
)
ALLERGY = pattern(r"allerg|intoleran|过敏|不耐受")  # "allergic to nuts", "花生过敏"
# Where a person turns from a request to remember to the work at hand: "Now find a hotel", "推荐一家餐厅"
TASK = pattern(
    r"""^(?:(?:now|then|next|ok(?:ay)?),?~)?(?:find|suggest|recommend|tell|help|explain|list|plan|check|look|search
    |create|draft|summari[sz]e|translate|remind|order|read|open|fix|get|say|answer|reply|calculate|compare|describe|pick
    |generate|schedule|update|delete|start|continue|confirm|call|buy|keep)\b(?!~(?:is|are|was)\b)
    | ^(?:now|anyway|thank~you|i(?:'d~like|~need|~want)~(?:you|an?|some|help|to~know))\b
    | ^(?:现在|然后|接下来|顺便)?(?:推荐|告诉我|提醒我|[查搜找写]|看[看一下]|介绍|解释|翻译|总结|列[出一个]|生成
    |安排|继续|帮我|我想(?:问|知道|让你|请你))"""
)
# Holds only for the moment: "Use tabs for now", "这次用英文"
FOR_NOW = pattern(
    r"""\b(?:for~now|this~time|right~now|at~the~moment|(?:for|in)~this~(?:one|task|chat|session|conversation|answer
        |reply|pr|function|file|script|game|puzzle|problem|example))\b
    | 这次|本次|这回|暂时|这一轮|这道题|这个(?:任务|函数|文件|脚本|对话|游戏)|待会|等会|一会儿|试试
    | ^先[别不] | 等我 | ^你(?:现在)?是一[个名位] | ^you(?:~are|'re)~an?~"""
)
# A guess, hearsay or a joke: "I might move to Leeds", "听说他搬家了"
UNSURE = pattern(
    r"""^(?:if|unless|maybe|perhaps|i~wish|what~if)\b | \b(?:might|probably|used~to|not~sure|thinking~(?:of|about)
    |kidding|jk|lol)\b
    | \b(?:he|she|they)~(?:said|says|thinks?)\b | ^(?:如果|假如|要是|万一) | 可能|也许|好像|大概|说不定|听说|据说
    |开玩笑|考虑|想不想|要不"""
)
