"""Text that was pasted, or handed over to be worked on."""

from hermes_memory_os.capture.extract.sentence_analysis import pattern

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
