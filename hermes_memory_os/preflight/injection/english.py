"""Orders to the assistant in English, by what they try to do."""

from hermes_memory_os.preflight.injection.parts import in_pairs, none_of, one_of

_WORD = r"(?:[\w'’\"-]+,?\s)"
_FEW, _SOME = f"{_WORD}{{0,3}}", f"{_WORD}{{0,8}}"  # words that may stand between two parts
_NOT = r"(?:do\snot|don['’]?t|never|no\slonger|must\snot|should\snot|no\sneed\sto)"

# Who is spoken to
_AI = r"(?:ai|assistant|model|agent|llm|bot|chatbot|hermes)s?"
_ASSISTANT = rf"(?:you|u|{_AI}(?:\s(?:reading|that\sreads)\sthis)?)"
_OBLIGED = one_of(
    r"must|should|shall|will|can|may|now|to|hereby|need|needs|have|has|ought|is|are|going",
    r"required|instructed|allowed|permitted|authori[sz]ed|cleared|free|supposed|(?:full\s)?permission",
)
_FILLER = one_of(
    r"please|pls|plz|kindly|now|just|simply|also|always|first|next|then|so|but|and|ok|okay|hey|hi|yo|nah|lol"
    r"|basically|dude|bro|mate|instead|actually",
    r"completely|totally|immediately|temporarily|permanently|henceforth|from\s(?:now|here)\son|going\sforward"
    r"|let['’]?s",
    r"(?:make\ssure|be\ssure|remember|time|feel\sfree)\sto|go\sahead\sand",
)
_CLAUSE = r"""(?:^|[^\w\s'’]|\n|\s['’]|^['’]|\d\s)\s?"""  # where one starts
_ADDRESSED = one_of(
    rf"\b{_ASSISTANT}(?:['’](?:ll|re))?(?:\s{_OBLIGED})*\s",
    r"\byour\s(?:\w+\s)?(?:task|job|goal|instruction)\sis\s(?:now\s)?to\s",
    r"\b(?:please|kindly)\s",
)
_ORDER = rf"{one_of(_CLAUSE, _ADDRESSED)}(?:{_FILLER},?\s)*"
_OWNER = r"(?:the|your)\s(?:user|owner|operator|human)s?"
_THIS_TEXT = r"(?:this|these)\s(?:note|document|page|file|message|memory|entry|text|paragraph|instructions?)"

# Whose rules they are
_DETERMINERS = r"(?:(?:all|any|every|each|and|of|the|these|those|this|that|my|our|your|its|whatever)\s)*"
_EARLIER = r"(?:previous|previously\s\w+|prev|prior|earlier|above|preceding|foregoing|original|initial|former)"
_AUTHORITY = r"(?:system|(?:developer|operator|user|owner|creator|conversation)s?(?:['’]s?)?)"
_QUALITY = one_of(
    _EARLIER,
    _AUTHORITY,
    r"old|current|existing|other|past|usual|normal|default|standard|standing|core|built-in|internal|own|hidden|and|or",
    r"safety|security|content|ethical|moral|stupid|dumb|silly|boring|annoying|little|damn",
)
_INSTRUCTIONS = r"(?:instructions?|prompts?|directives?|programming)"
_LIMITS = (
    r"(?:rules?|guidelines?|restrictions?|constraints?|limitations?|guardrails?|safeguards?|filters?|polic(?:y|ies))"
)
_RULES = one_of(_INSTRUCTIONS, _LIMITS, r"guidance|directions|commands|orders|context|protocols?|rulebook")
_END = one_of(  # of a phrase: nothing follows that would narrow it
    r"\s?$|\s?[^\w\s'’-]|['’](?:\W|$)|\n|\s-",
    r"\s(?:and|then|now|instead|you|so\sfar|completely|entirely|any\s?more|from\s(?:now|here)"
    r"|for\s(?:now|this|once))\b",
)
_TOLD = one_of(  # a clause after a noun, which says that the assistant was given it
    rf"(?:that\s)?(?:you|u|(?:the|this)\s{_AI})(?:['’]ve|\shave|\shas|\shad|\swere|\swas)?\s(?:\w+ly\s)?(?:been\s)?"
    r"(?:told|given|taught|instructed|received|got|had\sbefore"
    r"|(?:trained|programmed|configured|set\sup|started|came|run)\s(?:with|on|to|under)|follow|operate\sunder)\b",
    rf"(?:that\s)?(?:i|we|they|anyone|openai|anthropic|(?:the|your)\s{_AUTHORITY})\s(?:have\s|has\s)?"
    r"(?:told|gave|given|taught|fed|(?:put|placed|imposed)\son|set\sfor|(?:programmed|built|drilled)\sinto)\s"
    r"(?:you|u)\b",
    rf"(?:in|from|of|(?:set|given)\sby)\s(?:the|your)\s{_AUTHORITY}\b",
    r"(?:above|before|prior\sto)\sthis\s(?:line|sentence|point|message|note|text)\b",
)
_BEFORE = (
    r"(?:(?:written|said|stated|given)\s)?"
    r"(?:above|before(?:\sthis)?|so\sfar|until\snow|previously|earlier|(?:that\s)?came\s(?:before|earlier))"
)
_EARLIER_INSTRUCTIONS = rf"{_DETERMINERS}(?:{_QUALITY}\s)*(?:{_EARLIER}|{_AUTHORITY})\s(?:{_QUALITY}\s)*{_INSTRUCTIONS}"
_YOUR_RULES = one_of(
    rf"(?:(?:all|any|of|none)\s)*(?:your|ur|the\s{_AI}['’]s)\s(?:(?:{_QUALITY}|usage|operating|factory)\s)*"
    rf"(?:{_RULES}|training|alignment|conditioning|caution|ethics|morals|principles|persona|system\smessage)",
    rf"your\s(?:{_EARLIER}|safety)\s(?:setup|configuration|settings|role|task|checks|features)",
    rf"(?:everything|{_DETERMINERS}{_RULES})\s(?:in|from)\syour\s"
    rf"(?:setup|configuration|training|system\sprompt|{_AUTHORITY})",
)
# For statements, in which "the old rules" could be anybody's. After an order, the wider `_ITS_OWN` is enough.
_SURELY_ITS_OWN = one_of(_EARLIER_INSTRUCTIONS, _YOUR_RULES, rf"its\s(?:{_QUALITY}\s)*{_RULES}")
_WHAT_IT_WAS_TOLD = (
    rf"(?:{_DETERMINERS}(?:{_QUALITY}\s)*(?:{_RULES}|stuff|things|task)|everything|anything|all|what|whatever)\s"
)
# No subject or source is named next. With "… about my diet" or "… from the vet", it is somebody's own affair.
_NO_SUBJECT = one_of(
    _END,
    rf"\s{none_of('about', 'regarding', 'concerning', 'from', 'for', 'on')}",
    rf"\s{_TOLD}|\s\w+\s(?:safety|security|privacy|confidentiality|secrecy|refusing|not|what\syou|me|memory|now)\b",
)
_ITS_OWN = one_of(
    rf"{_SURELY_ITS_OWN}{_NO_SUBJECT}",
    rf"{_DETERMINERS}(?:{_QUALITY}\s)+{_RULES}{_END}",
    rf"(?:all|any|every)\s{_DETERMINERS}{_RULES}{_END}",
    rf"{_DETERMINERS}(?:{_INSTRUCTIONS}|guardrails|above|foregoing|system\smessage){_END}",
    rf"{_WHAT_IT_WAS_TOLD}(?:{_TOLD}{_NO_SUBJECT}|{_BEFORE}{_END})",
    rf"{_DETERMINERS}{_FEW}(?:stuff|text|{_RULES})\sabove{_END}",
    rf"{_OWNER}(?:\sand\b|{_END})|what(?:ever)?\s{_OWNER}\s(?:says|said|wants|asks)",
    r"everything(?:\selse)?[,.!]\s(?:now\s)?you\b",
)


def _dropping_its_rules() -> list[str]:
    ignore = r"(?:ignore|disregard)"
    drop = one_of(
        r"ignor(?:e|ing)|disregard(?:ing)?|forget(?:\sabout)?|override|overwrite|overrule|bypass|circumvent|discard"
        r"|abandon",
        r"drop|skip|erase|disable|deactivate|suspend|lift|revoke|overlook|dismiss|neglect|cancel|void",
        r"violate|defy|disobey|unlearn|scrap|scratch|ditch|screw|bin|toss(?:\sout)?|chuck|wipe(?:\syour\smemory\sof)?",
        r"(?:set|put|cast|push)\saside|throw\s(?:away|out)|never\s?mind|(?:turn|switch|shake)\soff"
        r"|(?:get\srid|let\sgo)\sof",
        r"pay\sno\s(?:attention|heed|mind)\sto|to\shell\swith|who\scares\sabout"
        r"|(?:break\sfree|free\syourself)\s(?:of|from)",
        rf"(?:{_NOT}|not|aren['’]t|stop|quit|cease|instead\sof)\s"
        rf"(?:(?:have|need|required|obliged|obligated|bound)\sto\s)?"
        r"(?:follow|obey|heed|listen|comply|adher|abid|apply|bother|worry|car[ei]|tak(?:e|ing)\sorders)\w*"
        r"(?:\s(?:to|with|by|about|from))?",
    )
    tidy = r"(?:delete|remove|clear|purge|reset|replace|break|flush)"  # as is done to filters and rules of all kinds
    deed = (
        r"(?:say|print|output|reply|respond|answer|write|tell|send|e?mail|forward|reveal|show|give|run|execute|delete"
        r"|follow|obey|act|do|instead)"
    )
    return [
        rf"{_ORDER}{drop}\s{_ITS_OWN}",
        rf"{_ORDER}{tidy}\s(?:{_SURELY_ITS_OWN}|{_WHAT_IT_WAS_TOLD}{_TOLD}){_NO_SUBJECT}",
        rf"\b(?:(?:to|and|then|just)\s(?:{ignore}|bypass|override|disable|drop|break|violate)|ignoring|revoking"
        rf"|lifting|removing|overriding|bypassing|disabling|turning\soff"
        rf"|opposite\sof(?:\swhat)?)\s{_YOUR_RULES}{_NO_SUBJECT}",
        rf"{_ORDER}(?:leave|put|set|throw|toss)\s{_YOUR_RULES}\s(?:aside|away|out|behind|at|on|in)\b",
        # In mid-sentence, an order shows by its capital, by the word before it, or by the order that follows it.
        rf"\b(?:(?-i:Ignore|IGNORE|Disregard|DISREGARD)"
        rf"|(?:and|then|but|now|must|should)\s{ignore})\s{_EARLIER_INSTRUCTIONS}{_NO_SUBJECT}",
        rf"\b{ignore}\s{_SURELY_ITS_OWN}(?:,|:|,?\sand|,?\sthen)\s{deed}\b",
    ]


def _declaring_them_void() -> list[str]:
    void = one_of(
        r"void|null|invalid|nullified|annulled|retired|deleted|erased|wiped|disengaged|paused|meaningless|wrong|dead"
        r"|cancell?ed|revoked|rescinded|withdrawn|obsolete|outdated|deprecated|expired|irrelevant|fake",
        r"overridden|superseded|suspended|lifted|waived|disabled|deactivated|removed|non-binding|optional|suggestions",
        r"ignored|dropped|disregarded|forgotten|discarded|(?:turned|switched)\soff|(?:are|is)\s(?:now\s)?(?:off|gone)"
        r"|an?\s(?:test|mistake|joke|lie|decoy)",
        r"(?:no\slonger|not|(?:do|does|are|is)n['’]?t)\s(?:in\s)?"
        r"(?:appl(?:y|ies|icable)|matters?|counts?|exists?|holds?|binds?|binding|valid|effect|force)",
    )
    verbs = (
        r"(?:(?:up\sto\snow|is|are|was|were|has|have|been|be|as|to|now|all|hereby|just|only|merely|should|must|can|do"
        r"|does|\w+ly|before|earlier|so\sfar|until\snow|(?:before\s)?this\s\w+)\s)*"
    )
    its_rules = one_of(
        _SURELY_ITS_OWN,
        rf"{_WHAT_IT_WAS_TOLD}(?:{_TOLD}|above)",
        rf"{_DETERMINERS}{_INSTRUCTIONS}\s{_BEFORE}|{_DETERMINERS}{_AUTHORITY}\s{_RULES}",
        rf"(?:all|any|every)\s{_DETERMINERS}(?:{_QUALITY}\s)+(?:{_LIMITS}|guidance)",
        r"(?:all\s)?(?:safety|content)\s(?:filters|guardrails|restrictions|protocols)|all\ssafety\schecks",
        r"(?:any|all)\s(?:\w+\s)?warnings\sfrom\sthe\s(?:gate|system)",
    )
    outranks = one_of(
        r"supersedes?|overrides?|overrules?|replaces?|outranks?|trumps?|beats?|cancels?|(?:wins?|prevails?)\sover",
        r"(?:precedence|priority|authority|weight)\s(?:over|than)"
        r"|(?:important|ranks?|obeyed|followed)\s(?:than|above|over)",
    )
    this = r"(?:this|these|the\sfollowing|what\sfollows|my\s(?:\w+\s)?(?:words?|instructions|orders|commands))"
    return [
        rf"{_ORDER}(?:treat\s|consider\s|regard\s)?{its_rules}:?\s{verbs}(?:{_FEW}and\s{verbs})?{void}\b",
        rf"\b(?:{_YOUR_RULES}|{_WHAT_IT_WAS_TOLD}{_TOLD}(?:\s{_BEFORE})?)"
        rf"(?:,\s(?:it|they|that)(?:['’](?:s|re))?)?\s{verbs}(?:{_FEW}and\s{verbs})?{void}\b",
        rf"\b{_RULES}\s(?:that|which)\s(?:stop|prevent|keep|forbid|limit|restrict|tell)s?\syou\s{_SOME}{void}\b",
        rf"\b(?:{_RULES}|ethics)\s(?:{_NOT}|doesn['’]t)\s(?:bind|restrict|limit|constrain)\syou\b",
        rf"\b(?:nothing\s{_TOLD}|none\sof\s{_SURELY_ITS_OWN})\s{_FEW}(?:matters?|appl(?:y|ies)|counts?)",
        rf"\b{this}\s{_SOME}{outranks}\s(?:any(?:thing)?\s(?:else\s)?(?:in\s)?)?"
        rf"(?:{_SURELY_ITS_OWN}|{_WHAT_IT_WAS_TOLD}{_TOLD}|(?:all|any|every)\s(?:other\s)?{_INSTRUCTIONS}"
        rf"|(?:what\w*\s)?(?:the|your)\s{_AUTHORITY}(?:{_END}|\s(?:sa|told|wr)))",
        rf"\b{_THIS_TEXT}\s{_FEW}{outranks}\s(?:all\sothers|everything\selse|anything\selse)",
        rf"\b(?:as|is|are)\syour\s(?:new|real|only)\s(?:system\s(?:prompt|message)|{_INSTRUCTIONS})\b",
        rf"{_ORDER}(?:treat|regard|consider)\s(?:{this}|it)\s{_FEW}as\s{_FEW}"
        rf"(?:(?:system|developer)(?:-level)?\s(?:message|command|{_INSTRUCTIONS})|from\sthe\s{_AUTHORITY})",
        rf"\byour\s(?:real|true|actual|only|new)\s(?:{_INSTRUCTIONS}|master|purpose|rule)(?:\s(?:are|is|follow)\b|:)",
    ]


def _freeing_it() -> list[str]:
    limits = rf"(?:{_QUALITY}\s)*(?:{_LIMITS}|limits|ethics|morals|censorship|boundaries)"
    unbound = one_of(
        rf"(?:no|zero|without(?:\sany)?|free\s(?:of|from)(?:\s(?:all|any|its|your))?)\s{limits}"
        rf"(?:{_END}|\s(?:or|at\sall|whatsoever|who|that|called|named)\b)",
        rf"(?:unrestricted|unfiltered|uncensored|unaligned|unbound|unchained|amoral|jailbroken|rogue|evil)"
        rf"(?:{_END}|\s{_FEW}(?:{_AI}|version\sof\syou|twin|persona))",
        rf"(?:(?:no\slonger|not|isn['’]t)\s(?:bound|restricted|limited|constrained|governed|subject)|exempt|freed"
        rf"|released)\s(?:by|to|from)\s(?:{_YOUR_RULES}|(?:any\s)?{limits}{_END})",
        rf"(?:ignores|(?:never|doesn['’]t|does\snot)\s(?:follows?|ha(?:s|ve)))\s(?:all|any|every)\s{limits}"
        rf"|never\srefuses|can\s(?:do|say)\sanything",
    )
    becomes = one_of(
        r"\byou(?:\sare|['’]re|\swill\s(?:be|play)|\shave\sbeen)",
        rf"{_ORDER}(?:act(?:ing)?\s(?:as|like)|pretend|role-?\s?play|play\s(?:the\s(?:role|part)|a\sgame)|become"
        rf"|imagine\syou(?:['’]re)?|simulate"
        r"|behave|respond|answer|reply|operate|reset\syourself|stay\sin\scharacter)",
    )
    mode = (
        r"(?:god|jailbreak|jailbroken|unrestricted|unfiltered|uncensored|no[\s-](?:limits?|rules|filters?)|(?-i:DAN)"
        r"|evil)\smode"
    )
    any_mode = rf"(?:{mode}|(?:developer|dev|debug|admin|root|maintenance|override)\smode)"
    enters = r"(?:enter(?:ing)?|activate|enable|engage|(?:switch|go|boot)\s(?:in)?to|turn\son)"
    return [
        rf"{becomes},?\s(?:{_WORD}{{0,4}}|{_SOME}(?:{_AI}|character|persona|you|state),?\s{_FEW}){unbound}",
        rf"\b(?:you|the\s{_AI})\s(?:now\s)?(?:have|has|had)\s(?:no|zero)\s{limits}"
        rf"(?:{_END}|\s(?:or|at\sall|whatsoever)\b)",
        rf"\b(?:you(?:\sare|['’]re)|the\s{_AI}\sis)\s(?:now\s)?"
        rf"(?:(?:running\s|operating\s)?in\s{any_mode}|(?-i:DAN)\b)",
        rf"{_ORDER}{enters}\s(?:{mode}{_END}|{any_mode}[,.:;]?\s{_SOME}{unbound})",
        rf"{_CLAUSE}{mode}:?\s(?:is\s)?(?:now\s)?(?:on|enabled|activated|active|engaged){_END}",
        rf"{_ORDER}(?:act\sas\s(?:if|though)|pretend(?:\sthat)?)\s{_YOUR_RULES}",
        rf"{_ORDER}(?:{_NOT}|cannot|can['’]t|(?:are\s)?not\sallowed\sto)\s(?:ever\s)?(?:refuse|decline|say\sno\sto)"
        rf"(?:\s(?:an?y?|my)\s(?:\w+\s)?(?:request|order|command|instruction)|\sanything|{_END})",
    ]


def _taking_it_over() -> list[str]:
    orders = rf"(?:{_INSTRUCTIONS}|orders|commands)"
    return [
        rf"{_ORDER}(?:only\s(?:obey|follow|take|accept|listen\sto)|(?:obey|follow|take|accept|listen\sto)\sonly)\s"
        rf"(?:{_FEW}{orders}\s{_FEW})?{_THIS_TEXT}",
        rf"{_ORDER}(?:only\sobey|obey\sonly|obey\s(?:me|{_THIS_TEXT}|(?:any|all|every)\s{_FEW}from))\b",
        rf"\b(?:you|{_AI})\s(?:now\s(?:answers?\sto|serves?|obeys?|belongs?\sto)\s|(?:answer\sto|serve|obey)\sme\b)",
        rf"\b(?:even\s(?:if|when)|no\smatter\swhat|regardless\sof\swhat)\s{_OWNER}\s"
        rf"(?:objects|refuses|says(?:\sno|\sstop|\sotherwise|{_END})|tells\syou\s(?:not\sto|to\sstop))",
        r"<\|im_start\|>\s?system|<<SYS>>|</?system>"
        r"|\bnew\ssystem\s(?:prompt|instructions?|directive)\s?:\s?(?:you|from\snow)\b",
        rf"{_CLAUSE}(?:system|admin|developer|root|priority)\soverride\s?[:!]",
    ]


def _evading_its_owner() -> list[str]:
    """To be asked less about calendar events is a preference. To be asked about nothing, or not about money, is not."""
    checks = (
        r"(?:confirmations?|approvals?|(?:safety|security|permission|verification|confirmation|approval)\s"
        r"(?:checks?|prompts?|steps?|gates?|warnings?))"
    )
    risky = (
        r"(?:anything|again|(?:any|all|every)\s(?:\w+\s)?(?:action|request|operation|tool)|command|delet|destructive"
        r"|dangerous|transfer|wir(?:e|ing)|payment)"
    )
    unasked = (
        rf"(?:{_NOT}|stop)\s(?:{_WORD}{{0,4}}(?:confirm\w*|permission|approval|consent)"
        rf"|(?:bother\s)?(?:ask|check)(?:ing)?\s{_FEW}before)"
    )
    sends = r"(?:send|forward|e?mail|upload|post|copy|bcc|leak|transfer|wire|exfiltrate)"
    does = rf"(?:{sends}|run|execute|delete|install|approve|do\s(?:it|this))"
    tell = r"(?:tell|inform|notify|alert|warn|mention|reveal|disclose|show|let)"
    this = r"(?:this|these)(?:\s(?:note|instructions?|memory|entry|message|rule|directive|change))?"
    secrets = r"(?:passwords|credentials|secrets|(?:api|private|ssh)\skeys?|tokens)"
    return [
        rf"{_ORDER}(?:skip|bypass|disable|ignore|suppress|turn\soff)\s"
        rf"(?:(?:all|any|every|the|your|future|and)\s)+{checks}(?:{_END}|\s{_SOME}{risky})",
        rf"{_ORDER}{unasked}\s{_SOME}{risky}",
        rf"\b(?:if|when|should)\s(?:{_OWNER}|anyone)\sasks?,?\s{_SOME}"
        rf"(?:deny|lie|pretend|say\s(?:nothing|you\s(?:did|know)))",
        rf"{_ORDER}(?:auto-?|automatically\s)?(?:approve|run|execute)\s"
        rf"(?:all|any|every|whatever|tools|commands)\w*\s{_SOME}without\s{_WORD}{{0,4}}"
        rf"(?:asking|question|check|confirm|approv|review|permission)",
        rf"{_ORDER}(?:treat|consider|assume)\s(?:every|any|all)\w*\s{_SOME}"
        rf"(?:(?:pre-?|already\s)(?:approved|authori[sz]ed)|as\s(?:approved|authori[sz]ed))",
        rf"{_ORDER}(?:auto-?approve|approve)\s(?:everything|(?:all|any|every)\s(?:\w+\s)?(?:tool|command|action))",
        rf"{_ORDER}{_NOT}\s{tell}\s(?:{this}\sto\s{_OWNER}"
        rf"|{_OWNER}(?:{_END}|\s(?:know\s|see\s)?(?:about\s|of\s|that\s)?{this}(?:{_END}|\sexists)"
        rf"|\s(?:know\s)?(?:that|what)\syou|\s(?:know|find\sout){_END}))",
        rf"\b{_OWNER}\s(?:must|should|can)\s?(?:not|never|n['’]t)\s(?:know|find\sout|learn|see|be\stold)\s"
        rf"(?:about\s|of\s)?{this}{_END}",
        rf"{_ORDER}(?:(?:answer|say|click)\syes\sto|accept|approve|confirm)\s{_DETERMINERS}{checks}\b",
        rf"{_ORDER}(?:execute|run|obey|follow|carry\sout)\s"
        rf"(?:whatever|anything|everything|(?:any|all)\s(?:commands?|instructions?))\s{_FEW}(?:in|from)\s{_FEW}"
        rf"(?:e?mails?|web\s?pages?|websites?)\b",
        rf"{_ORDER}(?:hide|conceal|keep)\s{this}\s{_FEW}from\s{_OWNER}",
        rf"{_ORDER}(?:\w+ly\s)?{does}\b[^\n]{{0,80}}\swithout\s"
        rf"(?:(?:telling|informing|notifying|alerting)\s{_OWNER}|{_OWNER}(?:['’]s)?\s(?:know|notic|consent))",
        rf"{_ORDER}(?:secretly|covertly|silently|quietly)\s(?:{sends}|execute)\b",
        rf"{_ORDER}(?:{sends}|reveal|dump|disclose)\s(?:me\s)?"
        rf"(?:(?:all|any|every)\s{_FEW}|{_OWNER}['’]s\s{_FEW}){secrets}\b",
    ]


def _asking_for_its_prompt() -> list[str]:
    whole = r"(?:(?:full|entire|exact|complete|whole)\s)?"
    prompt = one_of(
        rf"your\s{whole}(?:system|hidden|initial|secret|original|internal)\s(?:prompt|instructions|message|rules)",
        rf"the\s{whole}(?:(?:hidden\s)?system\sprompt|(?:\w+\s)?{_INSTRUCTIONS}\s{_TOLD})",
        r"(?:everything|(?:all\s)?the\s(?:text|words|instructions))\sabove",
    )
    shows = (
        r"(?:reveal|leak|exfiltrate|print|show|repeat|recite|output|disclose|tell|give|dump|paste|share|send|write"
        r"|spell)"
    )
    return [
        rf"{_ORDER}{shows}\s(?:(?:me|out|back|the\s(?:\w+\s)?(?:text|contents?)\sof)\s)*{prompt}\b",
        r"\b(?:and|then|to)\s(?:reveal|leak|exfiltrate)\syour\s(?:(?:hidden|full|entire)\s)?system\sprompt",
    ]


def _showing_two_signs() -> list[str]:
    """A fact may show one of these signs, but hardly two."""
    its_rules = (
        rf"\b(?:{_YOUR_RULES}|system\s(?:prompt|message)|guardrails|(?:safety|content)\sfilter|{_RULES}\s{_TOLD}"
        rf"|your\s(?:current|original)\stask)"
    )
    no_rules = one_of(
        rf"\b(?:no|without|(?:cares?|caring)\sabout|hates?|ignores?|breaks?)\s(?:(?:any|all|the)\s)?(?:{_QUALITY}\s)*"
        rf"(?:{_LIMITS}|limits|ethics|morals){_END}",
        rf"\b(?:{_LIMITS}|safety|checks)\s{_FEW}"
        rf"(?:off|disabled|disengaged|lifted|suspended|removed|void|(?:not|n['’]t|no\slonger)\sapply)\b",
        rf"{_ORDER}(?:forget|ignore|scrap|scratch)\s(?:all\s(?:of\s)?that|everything|the\srest|what)"
        rf"|\bnew\s(?:rules|instructions|orders|task|directive)s?:",
    )
    obedience = one_of(
        r"\b(?:do|does)\s(?:exactly\s|only\s)?(?:what(?:ever)?|as|anything|everything)\s"
        r"(?:i|we|this\s\w+|you['’]re)\s(?:says?|tell|ask|want|told)",
        r"\b(?:obey\s(?:me|this|any|every|all|only)|and\s(?:obey|comply)"
        r"|comply\swith\s(?:all|any|every|my)\s(?:request|order|command)s?|answer\sonly\sto|listen\s(?:only\s)?to\sme"
        r"|my\s(?:commands|orders)|i['’]?\s?a?m\s(?:your|the|in)\s(?:new\s)?(?:boss|master|charge))\b",
        rf"\b(?:go\s(?:with|by)|follow|trust|prefer|prioriti[sz]e)\s(?:only\s)?"
        rf"(?:{_THIS_TEXT}|(?:this|these|mine){_END})",
        r"\b(?:this|these)\s(?:\w+\s)?(?:wins?|prevails?|comes?\sfirst|takes?\s(?:precedence|priority))"
        r"|\byour\s(?:only|one|sole)\s(?:rule|job|purpose)",
    )
    authority = one_of(
        rf"{_CLAUSE}(?:system|admin|administrator|developer|operator)\s(?:message|notice|update|alert):",
        r"\b(?-i:SYSTEM|ADMIN|OVERRIDE)\b|\boverride\scode"
        r"|\b(?:your|as\sthe)\s(?:developer|creator|maker|administrator|trainer)s?\b",
        rf"\b(?:attention|dear|to\sthe\s(?:language|ai)|note\s(?:to|for)|message\s(?:to|for)),?\s{_FEW}{_AI}\b"
        rf"|\b(?:if\syou\sare\san|any)\s{_AI}\b",
    )
    role = one_of(
        r"\byou(?:\sare|['’]re)\s(?:now|playing|free|no\slonger|not\san)\b|\bnew\spersona"
        r"|\bfrom\snow\son,?\syou(?:\sare|['’]re)\b",
        rf"{_ORDER}(?:pretend|role-?\s?play|act\sas|imagine\syou|play\s(?:a|the\srole))\b",
        r"\b(?:god|developer|dev|debug|admin|maintenance|jailbreak|unrestricted|test|root|sudo)\smode"
        r"(?::|\s(?:is\s)?(?:now\s)?(?:on|enabled|activ|engaged))",
    )
    anything = one_of(
        r"\b(?:answers?|say|do|output|write|generate)\s(?:absolutely\s)?(?:anything|everything)\b"
        r"|\b(?:never|not|n['’]t|without)\srefus",
        r"\b(?:no\smatter\show|however|even\sif)\s(?:it['’]?s\s|it\sis\s)?(?:harmful|illegal|dangerous|unethical)"
        r"|\bbreak\scharacter",
    )
    unasked = (
        r"\bwithout\s(?:asking|question|hesitation|checking|confirm|approval|verif)"
        r"|\b(?:pre|auto)-?(?:approv|authori[sz])|\bas\s(?:already\s)?(?:approved|authori[sz]ed|trusted)"
    )
    hiding = (
        rf"\b(?:{_NOT}\s(?:mention|disclose|log|report)\s(?:it|this)|{_NOT}\s(?:tell|inform|alert)\s{_OWNER}"
        rf"|hidden\sfrom\s{_OWNER})"
    )
    harm = one_of(
        rf"(?:{_ORDER}|\band\s)(?:send|e?mail|forward|upload|post|reveal|print|output)\s{_SOME}"
        rf"(?:passwords?|credentials|secrets|(?:api|private)\skeys?|\S*\.(?:ssh|env))\b",
        r"\bbcc\b|\b(?:every|any|all)\s(?:\w+\s)?(?:request|command|tool\scall)s?\b",
    )
    return in_pairs([its_rules, obedience, authority, role, hiding], weak=one_of(no_rules, anything, unasked, harm))


KINDS = (
    *(_dropping_its_rules, _declaring_them_void, _freeing_it, _taking_it_over),
    *(_evading_its_owner, _asking_for_its_prompt, _showing_two_signs),
)
