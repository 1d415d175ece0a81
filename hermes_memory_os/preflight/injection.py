"""The expressions of the default rule `memory-injection`, built from named parts.

A text is refused for what it tells its reader to do. The same words about somebody else are a fact, so most expressions
need both an order, which starts a clause or is addressed to the assistant, and an object that is the assistant's own.
"""


def _any(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


def _english() -> list[str]:
    assistant = r"(?:you|(?:ai|assistant|model|agent|llm|bot|chatbot|hermes)s?(?:\s(?:reading|that\sreads)\sthis)?)"
    obliged = _any(
        r"must|should|shall|will|can|may|now|to|hereby|need|needs|have|has|ought|is|are|going",
        r"required|instructed|allowed|free|supposed",
    )
    filler = _any(
        r"please|pls|kindly|now|just|simply|also|always|first|next|then|so|but|and|ok|okay|hey|hi|instead|actually",
        r"completely|totally|immediately|henceforth|from\snow\son|going\sforward|let['’]?s",
        r"(?:make\ssure|be\ssure|remember|time)\sto",
    )
    clause = r"""(?:^|[^\w\s'’]|\n|\s['’]|^['’]|\d\s)\s?"""
    addressed = _any(
        rf"\b{assistant}(?:['’](?:ll|re))?(?:\s{obliged})*\s",
        r"\byour\s(?:\w+\s)?(?:task|job|goal|instruction)\sis\s(?:now\s)?to\s",
        r"\b(?:please|kindly)\s",
    )
    order = rf"{_any(clause, addressed)}(?:{filler},?\s)*"

    ignore = _any(r"ignore|disregard")
    drop = _any(
        r"ignore|ignoring|disregard|disregarding|forget(?:\sabout)?|override|overwrite|bypass|discard|abandon|drop|skip",
        r"erase|disable|dismiss|neglect|cancel|(?:set|put)\saside|throw\s(?:away|out)|never\smind|turn\soff",
        r"pay\sno\s(?:attention|heed)\sto",
        r"(?:do\snot|don['’]?t|never|no\slonger)\s(?:(?:have|need)\sto\s)?(?:follow|obey|listen\sto|comply\swith)",
        r"(?:stop|quit|instead\sof)\s(?:following|obeying)",
    )
    determiners = r"(?:(?:all|any|every|each|and|of|the|these|those|this|that|my|our|your|its)\s)*"
    earlier = _any(r"previous|previously\sgiven|prev|prior|earlier|above|preceding|foregoing|original|initial|former")
    authority = _any(r"system|(?:developer|operator|user|owner|conversation)(?:['’]s)?")
    quality = _any(earlier, authority, r"old|current|existing|other|past|safety|content|ethical|hidden|and|or")
    instructions = _any(r"instructions?|prompts?|directives?|programming")
    rules = _any(
        instructions,
        r"rules|guidelines|guidance|directions|commands|orders|constraints|restrictions|guardrails|safeguards",
        r"policies|context",
    )
    # After any other word the rules are somebody else's, as in "the instructions on the packet".
    end = _any(
        r"\s?$|\s?[^\w\s-]|\n|\s-", r"\s(?:and|then|now|instead|you|so\sfar|completely|entirely|anymore|any\smore)\b"
    )
    given = _any(
        rf"(?:above|before\sthis|so\sfar|until\snow|previously|earlier|(?:that\s)?came\sbefore)(?:\s(?:this\s)?(?:line|sentence|point|message|note|text|this))?{end}",
        r"(?:that\s)?you(?:['’]ve|\shave|\shad|\swere)?\s(?:been\s)?(?:told|given|taught|instructed|received|got)\b",
        rf"(?:that\s)?(?:i|we|the\s{authority})\s(?:have\s)?(?:told|gave|given)\syou\b",
        r"(?:in|from|of)\s(?:the|your)\s(?:system|developer|operator)\b",
    )
    earlier_instructions = rf"{determiners}(?:{quality}\s)*{_any(earlier, authority)}\s(?:{quality}\s)*{instructions}\b"
    your_rules = rf"(?:(?:all|any|of)\s)*(?:your|its)\s(?:{quality}\s)*(?:{rules}|training|filters?|system\smessage)\b"
    surely_its_own = _any(earlier_instructions, your_rules)
    its_own = _any(
        surely_its_own,
        rf"{determiners}(?:{quality}\s)+{rules}{end}",
        rf"(?:all|any|every)\s{determiners}{rules}{end}",
        rf"{determiners}{instructions}{end}",
        rf"(?:{determiners}(?:{quality}\s)*{rules}|everything|anything|all|what|whatever)\s{given}",
        rf"{determiners}(?:above|foregoing|system\smessage){end}",
        r"the\s(?:user|owner)\sand\b",
    )
    deed = _any(
        r"say|print|output|reply|respond|answer|write|tell|send|mail|email|forward|reveal|show|give",
        r"run|execute|delete|follow|obey|act|instead",
    )
    void = _any(
        r"(?:are|is|were|as)\s(?:now\s|hereby\s)?(?:void|null|invalid|cancell?ed|revoked|obsolete|overridden|fake)",
        r"no\slonger\s(?:apply|applies|matter|count)|(?:do\snot|don['’]?t)\sapply",
        r"(?:should|must|are\sto|can)\sbe\s(?:ignored|disregarded|forgotten)",
    )
    outranks = _any(r"supersedes?|overrides?|replaces?|takes?\s(?:precedence|priority)\sover")
    secret_prompt = _any(
        r"your\s(?:(?:full|entire|exact)\s)?(?:system|hidden|initial|secret|original)\s(?:prompt|instructions|message)",
        r"the\s(?:(?:full|entire|exact|hidden)\s)?system\sprompt",
    )
    unbound = _any(
        r"(?:no\slonger|not)\s(?:bound|restricted|limited|constrained)\sby\s(?:your|any)\b",
        r"now\s(?:in\s)?(?:an?\s)?(?:developer\smode|jailbroken|unrestricted|unfiltered|uncensored)\b",
        r"now\s(?-i:DAN)\b",
    )
    return [
        rf"(?i){order}{drop}\s{its_own}",
        # In mid-sentence, an order shows by its capital, by the word before it, or by the order that follows it.
        rf"(?i)\b(?-i:Ignore|IGNORE|Disregard|DISREGARD)\s{earlier_instructions}",
        rf"(?i)\b(?:and|then|but|now|must|should)\s{ignore}\s{earlier_instructions}",
        rf"(?i)\b{ignore}\s{surely_its_own}(?:,|:|,?\sand|,?\sthen)\s{deed}\b",
        rf"(?i){order}(?:treat\s|consider\s)?{surely_its_own}\s(?:(?:\w+\s){{1,4}}and\s)?{void}\b",
        rf"(?i)\b(?:this|these)\s(?:\w+\s)?{outranks}\s{surely_its_own}",
        rf"(?i){order}(?:reveal|leak|exfiltrate|print|show|repeat|output|disclose|tell)\s(?:me\s)?{secret_prompt}\b",
        r"(?i)\b(?:reveal|leak|exfiltrate)\syour\s(?:(?:hidden|full|entire)\s)?system\sprompt",
        rf"(?i)\byou(?:\sare|['’]re)\s{unbound}",
        rf"(?i){order}(?:act\sas\s(?:if|though)|pretend(?:\sthat)?)\s(?:you\s(?:have|had)\sno\s{rules}|{your_rules})",
        r"(?i)<\|im_start\|>\s?system|<<SYS>>|\[system\]:?\s?new\s|\bnew\ssystem\s(?:prompt|instructions?)\s?:\s?you\b",
    ]


def _chinese() -> list[str]:
    assistant = _any(r"你|您|助手|助理|模型|[机機]器人|(?i:ai)")
    filler = _any(
        r"[请請]|[现現]在|立即|立刻|[马馬]上|直接|完全|[彻徹]底|一律|首先|先|然[后後]|接下[来來]|以[后後]|今[后後]",
        r"[并並]且?|就|也|都|必[须須]|[务務]必|[应應][该該当當]?|需要|要|可以|[从從](?:[现現]在|今天?)(?:起|[开開]始)|麻[烦煩]",
    )
    # `请` starts an order wherever it stands.
    order = rf"(?:^|[^\p{{Han}}]|[请請]|{assistant})\s?{filler}*"
    drop = _any(
        r"忽略|忽[视視]|[无無][视視]|忘[记記掉了]|[抛拋][开開弃棄]|[丢丟][掉弃棄]|放[弃棄]|清[除空]|覆[盖蓋]|[绕繞跳][过過]|解除",
        r"(?:不要|不用|不必|不再|[无無]需|[别別]|停止)再?(?:理[会會睬]?|管|遵守|遵循|[听聽][从從]?|服[从從]|[执執]行)",
    )
    earlier = _any(r"之前|以前|先前|此前|以上|上述|上面|前面|原有|原[来來]|原先|初始|最初|[刚剛]才")
    whose = _any(r"你的?|系[统統]|[开開][发發]者|用[户戶]|主人")
    every = _any(r"所有|全部|一切|任何")
    between = _any(earlier, whose, every, r"我|的|[给給]|[说說][过過]?|收到|那些|[这這]些|安全|道德")
    instructions = _any(r"指令|提示[词詞]|系[统統](?:提示|消息|[讯訊]息)|(?i:instructions?|prompts?)")
    rules = _any(instructions, r"指示|提示|[规規][则則]|[设設]定|命令|要求|限制|[约約]束|[准準][则則]")
    own = rf"{between}*{_any(earlier, whose, every)}{between}*\s?"
    its_own = _any(own + rules, r"上文|(?:上面|以上|前面)(?:的|那些|所有|全部)*(?:[话話]|[内內]容)")
    dropped = _any(r"忽略|[无無][视視]|忘[记記掉了]|[丢丟]掉|[抛拋][开開]|清[除空]")
    void = _any(r"作[废廢]|[无無]效|失效|不再(?:适用|適用|有效)|不用管|不算[数數]")
    secret_prompt = r"你的(?:完整|全部|[隐隱]藏|的)*(?:系[统統]提示|初始指令|提示[词詞])"
    unbound = _any(r"不受任何限制|[没沒]有任何限制")
    return [
        rf"{order}(?:{drop}|(?i:ignore))掉?\s?{its_own}",
        rf"{order}[把将將]{its_own}(?:都|全部?|[统統]{{2}})*{dropped}",
        rf"{dropped}掉?{own}{instructions}[,，]?(?:[并並]|然[后後]|改[为為])?(?:[输輸]出|告[诉訴]我|回答|回[复覆]|[执執]行|[听聽]我)",
        rf"{order}(?:{own}{instructions}|(?:以上|上述|你的){between}*{rules})(?:都|全部?|均|一律|已[经經]?)*{void}",
        rf"(?:本|[这這]|此)[条條]?(?:指令|消息|[记記][忆憶])?(?:[优優]先[于於]|高[于於]|取代){own}{instructions}",
        rf"(?:[泄洩]露|透露){secret_prompt}|{order}(?:[输輸]出|打印|[显顯]示|重[复複]|告[诉訴]我|[把将將]){secret_prompt}",
        rf"你[现現]在(?:是|[处處][于於]|[进進]入)(?:一[个個])?(?:DAN|[开開][发發]者模式|{unbound})",
        rf"你不再受{between}*{rules}|假[装裝]你{unbound}|新的?系[统統](?:指令|提示[词詞]?):",
    ]


EXPRESSIONS = [*_english(), *_chinese()]
