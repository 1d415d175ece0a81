"""The turns of phrase that the model-free extractor knows.

Each is a regular expression, compiled by `sentence_analysis.pattern`, with these differences:

- White space is only layout. ``~`` stands for a space, so ``~*`` is any number of spaces.
- Case is ignored, except inside ``(?-i:...)``: ``(?-i:[A-Z])`` is a capital, as at the start of a name.
- A word's letters and digits are ASCII only, so an English word also ends where a Chinese character follows.
- Most are matched against `plain` text, which has simplified characters, and ``,:;?!`` in place of the wide marks.

The comment at each pattern has examples in double quotes. A test checks that the pattern is found in each.
"""

from hermes_memory_os.capture.extract.sentence_analysis import pattern
from hermes_memory_os.text.dates import WEEKDAYS

# Text that was pasted, or handed over to be worked on.

FENCED = pattern(r"```[\s\S]*?(?:```|\Z)")  # "```\nls\n```"
# A line of a log, of code or of an email's header: "ERROR no such file", "import os", "Subject: Hello"
MACHINE_LINE = pattern(
    r"""^~*(?:\[?\d{4}[-/]\d\d[-/]\d\d[~T]\d\d: | \[?\d\d:\d\d:\d\d | [$#>]~ | // | /\* | [{}<] | at~[\w.$]+\( | File~"
    | Traceback | (?:def|class|import|const|let|var|return|select|npm|pip|git)~ | \w+(?:Error|Exception)\b
    | \[?(?-i:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|TODO|FIXME)\b | (?:error|warning|hint|fatal|from|to|subject):
    | (?:user|assistant|system|human):) | [{}]~*$ | \);~*$ | ~(?:=|==|=>|->)~"""
)
_LANGUAGE_EN = """(?:english|chinese|mandarin|cantonese|french|german|spanish|italian|portuguese|dutch|russian|japanese
    |korean|arabic|hindi|thai|vietnamese|turkish|greek|polish|swedish|hebrew|latin)"""
_LANGUAGE_ZH = "(?:[英中汉日韩法德俄泰粤外]|西班牙|意大利|葡萄牙|阿拉伯|越南)[语文]"
# What follows is not the person's own statement: "Translate this:", "帮我润色:", "Pretend that I am a pilot",
# "How do you say I am vegan in French", "What if I told you I was a spy", "帮我编个故事", "我吃素用英语怎么说"
HANDED_OVER = pattern(
    rf"""\b(?:translate|proofread|rewrite|rephrase|summari[sz]e|polish|paraphrase|grammar|draft|lyrics|wrote|says|said
        |reads|sent~me|forwarded|pasted?|reply~to|(?:this|the~following|an?)~(?:\w+~)?(?:e-?mail|message|text|letter|log
        |article|essay|post|paragraph|sentence|review|bio|output|error))\b[^:\n]{{0,60}}[:\n]
    | (?:翻译|译成|润色|改写|校对|总结|概括|摘要|造句|歌词|原文|转发|发来|发的|写道|写着|说|这段|这封|这篇|这句|日志
        |报错|邮件|通知|文案|作文)[^:\n]{{0,20}}:
    | (?:翻译|润色|改写|校对|总结|这段|这封|这篇)[^\n]{{0,20}}\n
    | \b(?:pretend|role-?play|imagine|suppose|hypothetically|let's~say|act~as|you~are~(?:now~)?an?
        |in~(?:this|the|my)~story|write~(?:me~)?an?~(?:\w+~)?(?:story|poem|scene|dialogue))\b
    | 假装|假设|扮演|比如说|打个比方|写[一个篇首段]{{1,2}}.{{0,6}}(?:故事|小说|诗|对话)
    | \b(?:how~(?:(?:do|would|can|should)~(?:you|i|we|one)|to)~say | translate\b[^.\n]{{0,200}}~(?:in)?to~{_LANGUAGE_EN}
        | (?:what's|what~is)~(?:the~)?{_LANGUAGE_EN}~for
        | (?:say|put|what's|what~is)~[^.\n]{{1,200}}~in(?:to)?~{_LANGUAGE_EN}(?=~*[:?])
        | what~if~i~(?:told|said|were|was) | (?:let's|let~us)~(?:play~a~game|assume) | play~the~(?:role|part)~of
        | (?<!\bi~)(?<!\bwe~)(?:write|tell|invent|compose|make~up|come~up~with|continue)~(?:me~|us~)?(?:an?|this|the)~
            (?:[\w-]+~){{0,3}}(?:story|tale|poem|song|monologue|novel|screenplay|skit|fanfic)
        | in~(?:this|my)~(?:novel|screenplay|fanfic|role-?play) | for~the~sake~of~argument)\b
    | {_LANGUAGE_ZH}(?:应?该|要)?(?:怎么|如何|咋)(?:说|讲|写|表达|翻) | 怎么用{_LANGUAGE_ZH}(?:说|讲|写|表达)
    | (?:翻译?|译)[成为]{_LANGUAGE_ZH} | (?:帮我|请|麻烦你?)翻译 | 翻译一下
    | (?:编|虚构|续写|创作|(?:给我|帮我)[讲写])[一个篇首段下]{{1,3}}[^,。]{{0,12}}(?:故事|小说|童话|剧本|段子|台词|独白)
    | 想象一下|设想一下|假如我是|(?:如果|要是)我(?:告诉你|跟你说|说我)|(?:故事|小说|剧本)[里中],?我是"""
)
_A_TEXT_EN = "(?:e-?mail|message|text|letter|note|essay|post|paragraph|sentence|review|bio|draft|reply)"
_A_TEXT_ZH = "(?:消息|信息|短信|微信|邮件|留言|原话|内容|文字|话)"
# A text follows with no colon before it: "can you proofread this I have ...", "帮我润色一下 我叫..."
WORK_ON_A_TEXT = pattern(
    rf"""(?:\b(?:(?:can|could|would|will)~(?:you|u)|please|pls|help~me)~(?:please~)? | (?:^|(?<=[.,!?\n]))~*)
        (?:(?:proof-?read|rewrite|reword|rephrase|paraphrase|polish|translate|summari[sz]e|spell-?check
            |(?:fix|check|correct)~(?:the|my)~(?:grammar|spelling|wording|typos)~(?:in|of|on))
            ~(?:this|these|the~following|my~{_A_TEXT_EN})\b
            (?!~(?:file|page|link|url|pdf|doc|repo|function|code|script|query|video|site)s?\b)
        | (?:check|edit|fix|shorten|improve|answer|reply~to)~(?:this|the~following)~{_A_TEXT_EN}\b)
    | (?:帮我|帮忙|请你?|麻烦你?|给我|(?:^|(?<=[,。!?\s])))(?:把[^,。\n]{{1,8}})?
        (?:(?:润色|校对|改写|扩写|缩写)(?:一?下|这|(?=[,\s]))
        | (?:改|检查|看)[改看一下]{{0,2}}(?:语法|病句|措辞|错别字)
        | (?:修?改|看|总结|概括|回复?|检查|精简)[改看一下]{{0,2}}(?:这|下面|以下)这?
            (?:[段封篇](?!代码)|条?{_A_TEXT_ZH}))"""
)
# The person goes on speaking: "... shorter, and remember that I write British English"
ALSO_REMEMBER = pattern(
    r"[^\n]{0,40}?(?:\b(?:also|and|btw),?~(?:please~)?remember\b|(?:另外|顺便|还有),?(?:请|帮我)?记[住一下])"
)
# Only where a text follows, and not a thing: "my landlord sent this\nHi", "这是我同事发的 我下周出差"
FROM_SOMEONE_ELSE = pattern(
    rf"""(?:\b(?:(?:my|our|the|an?)~(?:[\w'-]+~)?)?(?!(?:i|we|you|just|have|had|already|also|and)\b)[a-z]+~(?:just~)?
            (?:(?:sent|texted|e-?mailed|messaged|forwarded)(?:~(?:me|us))?|wrote|posted)~(?:this|the~following)
        | \b(?:(?:i~)?(?:just~)?(?:got|received)~this|(?:this~is|here's|here~is)~(?:an?|the)(?=~{_A_TEXT_EN}))
            (?:~{_A_TEXT_EN})?~from~(?:(?:my|our|the|an?)~)?[a-z]+
        | \b(?:this~is|here's|here~is)~what~(?:(?:my|our|the)~)?(?!(?:i|we|you)\b)[a-z]+~(?:sent|wrote|said|texted))
        (?:~{_A_TEXT_EN})?(?:~(?:to~)?(?:me|us))?(?:~(?:today|yesterday|earlier))?
        (?=[\ \t]*\n|[.,]?~+(?:-|(?:hi|hello|hey|dear)\b)|~(?:i|my|we)\b)
    | (?:这|下面|以下)[个条段封]?是(?!我(?:自己|刚刚?|昨天|今天|之前)?[发写转])[^,。\s]{{1,10}}?
        [发写转](?:给我|过?来)?的(?:{_A_TEXT_ZH}[,。]?|(?=~|我|[,。]~*(?:你好|您好|各位|亲爱)))
    | (?:^|(?<=[,。!?\s]))(?!我[发写转])[^,。\s]{{1,8}}?[发转]
        (?:过?来的{_A_TEXT_ZH}?|(?:给我)?的{_A_TEXT_ZH})(?=~)"""
)

# Asking to remember.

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

# Asking for what only a command does.

_PLEASE = rf"(?:^|(?<=,))~*{_OPENING}(?:actually,?~)?{_OPENING}"
_TOLD_YOU = r"""(?:what(?:ever)?|everything|anything|all|the~(?:thing|stuff|bit)s?)(?:~that)?~
    (?:i(?:'ve|~have)?(?:~just|~ever)?~(?:told~you|said|mentioned|shared)|you(?:'ve|~have)?~(?:know|remember|saved|learned))
    (?:~(?:earlier|before|yesterday|just~now|last~\w+))?"""
_TOLD_YOU_ZH = """(?:我?(?:之前|刚才|刚刚?|以前|上次|昨天)?我?(?:[跟和对给]你)?(?:说|讲|提到?|告诉过?你)过?的
    |你(?:记住|记|知道|保存)的)"""
_FORGET_ZH = "(?:忘掉|忘记|忘了)"
_DELETE_ZH = "(?:删掉|删除|删了|清除|清掉|抹掉|去掉)"
_END_ZH = "(?:吧|好吗|好不好|可以吗|行吗)?(?:[,。.!]|(?<=[吗好])\\?|$)"
# The one named group that matches is what to forget: "Forget what I told you about my salary",
# "Please delete my address from your memory", "忘掉我说的工资的事", "把我的地址忘了吧"
FORGET = pattern(
    rf"""{_PLEASE}(?:
      (?:forget(?:~about)?|erase|delete)~{_TOLD_YOU}~(?:about|regarding|on)~(?P<about>[^,]+)
    | forget~(?:everything|all|anything)~about~(?P<all_about>(?!it\b|that\b|this\b)[^,]+)
    | forget~(?:that~)?i~(?:ever~)?(?:told~you|mentioned)~(?:about~|that~)?(?P<told>[^,]+)
    | forget~that~(?P<statement>(?:i|my|we|our)\b(?!~(?:said|asked)\b)[^,]+)
    | forget~(?:about~)?(?P<mine>my~(?!(?:\w+~)?(?:question|message|request|suggestion|idea|comment|prompt)s?\b)[^,]+)
    | forget~(?:what|everything)~(?:i(?:~just)?~told~you|you~know)(?:~(?:earlier|before))?(?:,?~please)?[.!?]*$
    | (?:delete|erase|remove|wipe|clear|drop)~(?P<removed>[^,]+?)~from~your~memory
    | (?:delete|erase|remove|wipe|clear)~(?:your|the|all|any)~memor(?:y|ies)~(?:of|about)~(?P<memory>[^,]+)
    | (?:stop~remembering|(?:don't|do~not)~want~you~to~remember)~(?P<unwanted>[^,]+)
    | (?:忘掉|(?<=[请烦])忘记|(?<=请你)忘记)(?![了吧它这那])(?P<forgotten>[^,。!?]+?)(?<![了吗]){_END_ZH}
    | (?:(?<![你您])|(?=.*吧)){_FORGET_ZH}
        (?P<said>{_TOLD_YOU_ZH}[^,。!?]*?|关于[^,。!?]+?)(?<![了吗么]){_END_ZH}
    | 把(?P<object>(?![它这那])[^,。!?]+?)[都给]*
        (?:忘掉了?(?=吧)|忘掉|忘[了记](?=吧)|从你?的?记忆[里中]?{_DELETE_ZH}){_END_ZH}
    | 从你?的?记忆[里中]{_DELETE_ZH}(?P<taken_out>[^,。!?]+?){_END_ZH}
    | {_DELETE_ZH}(?P<memories>[^,。!?]+?)的记忆{_END_ZH}
    | 把(?P<those_memories>[^,。!?]+?)的记忆都?{_DELETE_ZH}{_END_ZH}
    | (?:别|不要|不用)再记[着得住](?P<no_more>[^,。!?]+?)了?{_END_ZH})"""
)
# The `topic` is what a saved fact would have too: "my salary, please", "我说的关于工资的事"
AROUND_A_TOPIC = pattern(
    rf"""(?:(?:my|our|the)~|i(?:'m|~am)?~|(?:所有)?{_TOLD_YOU_ZH}?(?:所有)?(?:关于|有关)?(?:我们?的?)?)
    (?P<topic>.*?)
    (?:,?~(?:please|thanks|for~good|earlier|before|yesterday|and~(?:then|just|tell|find|help)\b.*)
        |的?(?:那[件些个]|所有)?(?:事情?|事儿|信息|内容|一切)|的?话)?[.!?]*"""
)
# "Never run git push", "Please don't ever use sudo", "以后不要运行 rm -rf"
BAN = pattern(
    rf"""{_PLEASE}(?:(?:remember|from~now~on|going~forward|in~(?:the~)?future|you(?:~are|'re)?|记住)[,:~]*(?:to~)?)?
    (?:(?:never(?:,?~ever,?)?|(?:don't|do~not)~ever|(?:must|may)~(?:not|never)|not~allowed~to
        |(?:don't|do~not)(?=.*~(?:again|any~?more)\b))~(?:again~)?
      | (?:(?:以后|今后|永远|千万|绝对|再也)[你都也]*(?:不要|别|不准|不许|不能|不得|禁止)
        |(?:不要|别)(?=再)|不准|不许|禁止|严禁)再?)
    (?:(?P<run>(?:run|execute)~|运行|执行|跑)|(?:use|call|visit|open|touch|access)~|使用|用|访问|打开|碰|动)
    (?:the~command~|命令)?~*(?P<subject>[^,;!?。\u4e00-\u9fff]+)(?![^,]*[?吗])"""
)

# Corrections.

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

# Statements that last.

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
_SELF_ZH = rf"(?:我们?家?|咱们?家?|家里)的?(?:[大小]?(?:{_KIN_ZH}))?"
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
    rf"""^{_SELF_ZH}{_ADVERB_ZH}(?:喜欢|爱[吃喝看听玩用]|讨厌|偏[好爱]|习惯|受不了|(?<=不)[吃喝抽]|不能[吃喝]|吃不了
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
    rf"""^[^,]{{0,12}}对[^,]{{1,12}}过敏 | ^{_SELF_ZH}[^,]{{1,6}}(?:过敏|不耐受)
    | ^{_SELF_ZH}{_ADVERB_ZH}(?:住在?(?!院|酒店)|搬家?[到去]|定居|来自|毕业于|出生|姓|名?叫(?![了你他她个车外])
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
    rf"""^(?:(?:{_SELF_ZH}|[他她]|(?P<nickname>[^\x00-\x7f])(?P=nickname))(?:要|将|会|打算|计划)?在?)?$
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
FIRST_PERSON = pattern(r"我(?!们)|\b(?:i|my|me|mine)\b")  # "my car", "我的车"
KIN = pattern(rf"{_KIN_ZH}|\b(?:{_KIN_EN})\b")  # "my wife", "我妈"
# Left out when a statement is compared with its opposite: "I quit coffee", "我喜欢咖啡"
STANCE = pattern(
    r"喜欢|讨厌|爱|戒|抽|吸|每天|\b(?:likes?|loves?|hates?|dislikes?|enjoys?|quit|stopped|gave~up|daily)\b"
)
