"""The phrases by which the classifier knows each class of error.

They match a message in lower case, with a space for each dash and underscore. Every repetition is
bounded, so the time is linear in the length of the message.
"""

import re


class Phrases:
    """Phrases that speak for one class. Spaces are optional, so exception names read as words."""

    def __init__(self, error: str, *phrases: str) -> None:
        self.error = error
        self.pattern = re.compile("|".join(phrases).replace(" ", " ?"))


def _near(one: str, other: str, gap: int = 40) -> str:
    """Returns a pattern for two phrases in one sentence, in either order."""
    between = rf"[^.]{{0,{gap}}}"
    return f"({one}){between}({other})|({other}){between}({one})"


_MONEY = r"(credits?|balance|funds|budget|\bspend(ing)?)"
_SPENT = (
    r"(insufficient|exhausted|depleted|too low|used up|consumed|negative|exceeded|reached"
    r"|run out|not enough|\bempty|\bzero)"
)
_SECRET = (
    r"((api|subscription|access|secret) key|\bkey\b|credentials?|signature|\bjwt\b"
    r"|(access|auth|bearer|security|session|refresh|sso|api|\bthe|your) token\b)"
)
_NO_GOOD = (
    r"(invalid|incorrect|wrong|missing|expired|revoked|leaked|not (valid|set|found|provided))"
)
_TOO_BIG = (
    r"(too (large|big|long)|exceed|(larger|longer|greater|bigger) than|oversize"
    r"|\b(over|above|beyond|past) (the|its|a|your)\b)"
)
_AT_MOST = r"(must|should|has to|have to) (be|stay) (less|below|under|at most|smaller|shorter|<)"
_NOT = r"(\bnot|n.t|no longer|cannot)"
# Tokens are rationed by time too, and a message about that is no message about length.
_NO_RATION = r"^(?!.{0,600}(\bper\b|\brate|quota|throttl|\bwait|\b429|daily|month|\b[rt]p[md]\b))"
# The tokens that an answer may have are no part of the prompt.
_TOKENS = r"(?<!max\s)(?<!maximum\s)(?<!output\s)(?<!completion\s)\btokens?\b"
_TOO_MANY_TOKENS = (
    _near(_TOKENS, rf"{_TOO_BIG}|too many|more (tokens )?than", gap=30) + "|more tokens than"
)
_PER_MOMENT = r"per (min|sec|hour)|\b[rt]p[ms]\b"

# A cause says more than any status: providers send a bad key as 400, and an empty account as 429.
CAUSES = (
    Phrases(
        "quota",
        r"(insufficient|out of|enough|lack of|\bno|\bmore) (\w{1,12} )?"
        r"(quota|credit|balance|funds)",
        rf"{_MONEY}[^.]{{0,30}}{_SPENT}",
        rf"(exceeded|reached|\bhit|\bover|used all)[^.]{{0,30}}{_MONEY}",
        r"credit balance|payment (required|method)|(buy|purchase|add) credits|top up|recharge",
        r"billing (hard limit|not active|error|issue)|spend(ing)? (limit|cap)",
        r"arrear|overdue|unpaid|billing.{0,24}(disabled|required|inactive|not (enabled|active))",
        _near(r"allocation|allowance|free (tier|trial|plan)", r"used up|exhausted|run out"),
        r"specified api usage limit|(trial|subscription|plan) (has )?(ended|expired)",
        r"余额不足|欠费|额度",
    ),
    # A request that is too large for the allowance of a minute is limited, and not too long.
    Phrases(
        "rate_limit",
        rf"(too large|would exceed).{{0,160}}({_PER_MOMENT})",
        r"tier.{0,20}(capacity|exceeded)",
    ),
    Phrases(
        "prompt_too_long",
        r"(context|prompt|input|conversation|messages?|history) (is |are |was )?too long",
        r"context (length|window|size|limit).{0,12}(exceeded|overflow|reached|full)",
        r"(max(imum)?|largest) (context|prompt|input|sequence|model) (len|limit|window|size)",
        r"(exceed|longer than|larger than|n.t fit|not fit).{0,40}context",
        r"(?<!reduce\sthe\s)(?<!reduce\s)(input|prompt) length",
        r"max(imum)? length.{0,24}exceeded|reduce the length",
        # Input tokens are rationed too, and that is a limit.
        r"(input|prompt)(s`?)? token((?!\b(per|rate|quota)).){0,40}(exceed|must be (less|<))",
        r"too many (input|prompt) tokens(?! per)|exceeded model token limit",
        rf"({_TOO_BIG}|{_AT_MOST})[^.]{{0,30}}(model.s|max(imum)?) (context|input|prompt)",
        rf"{_NO_RATION}.{{0,600}}?({_TOO_MANY_TOKENS})",
        r"上下文.{0,12}(超|过长)|(输入|提示词?).{0,8}(过长|超长|长度超)",
    ),
    Phrases(
        "media_size",
        rf"\b(image|media|pdf|document|audio|video)s?\b[^.:]{{0,30}}{_TOO_BIG}",
        _near(rf"{_TOO_BIG}|too many", r"pixels|dimensions? of the image|resolution of"),
        r"media size|maximum of \d{1,9} pdf pages|too many (images|pages)|image too large",
    ),
    Phrases(
        "auth",
        rf"({_NO_GOOD}|\bno|\bbad) (x |\w{{1,10}} )?((api|subscription) key|credentials)",
        rf"(api key|security token).{{0,40}}({_NO_GOOD}|must be set|required)",
        r"expired token|(locate|load|find|resolve) (the |default )?credentials|invalid grant",
        r"re authenticat|(log|sign) in (is )?(again|required|needed)|refresh.{0,24}(token|credent)",
    ),
    Phrases(
        "permission_denied",
        r"blocked by.{0,20}policy|content (management )?(policy|filter)|usage polic",
        r"ssrf: private|(prompt|content|response|output|input) (was |is )?(blocked|flagged)",
        r"moderation|guardrail|safety (reason|system|filter|setting)|(reason|due to)\W{1,4}safety",
        _near(
            r"inappropriate|\bsensitive|prohibited|unsafe|harmful|objectionable|\brisk|violat",
            r"content|\bword|\bprompt|\binput|\boutput|\btext",
            gap=24,
        ),
        r"content (security|safety)|recitation|\bspii\b|jailbreak|responsible ai|敏感|违规|不安全",
        r"(unsupported|not (supported|available) in (your|this)) (country|region|location)",
        _near(r"country|territory|(user|your|this) (location|region)", rf"{_NOT} (support|avail)"),
        r"operation not allowed|firewall|high risk|(reason|status)\W{1,4}refusal",
        r"(organi[sz]ation|account|project|workspace|\buser\b|\bteam\b).{0,24}"
        r"(disabled|suspended|deactivated|banned|locked|frozen|restricted"
        r"|(in|not )active(?!.{0,80}quota))",
        r"(agree|accept)\w{0,2} (to )?.{0,30}(terms|licen[cs]e|agreement)",
        r"must be verified|\bgated\b|model access denied",
    ),
    Phrases("invalid_output", r"malformed (function|tool) call|tool use failed"),
    # Some providers send 429 when they lack capacity, however little the caller asks.
    Phrases(
        "unavailable",
        r"(engine|model|server)s? (is |are )?(currently )?(overloaded|saturated|at capacity)",
        r"(\bno|out of|insufficient) capacity|no more (data cent|server|worker|instance|replica)",
        r"high (demand|traffic|load)|负载|过载|繁忙",
    ),
)

TOOL_SYMPTOMS = (
    Phrases(
        "invalid_arguments",
        r"(missing|invalid|unknown|unexpected) (required |keyword )?(param|argument)",
        r"required (positional argument|property|parameter)|validation error|marshal input",
    ),
    Phrases(
        "tool_error",
        r"exit(ed with)? (code|status)|non zero exit|signal: |traceback|command (not found|failed)",
        r"tool (execution )?(error|failed)|tool.{0,80}(returned error|not registered)",
    ),
)

# The first match counts. A wrapper's name, such as `APIConnectionError`, comes after what it wraps.
SYMPTOMS = (
    Phrases(
        "rate_limit",
        r"rate limit|too many (\w{1,12} )?(requests|tokens|calls)|throttl|quota|usage limit",
        r"resource (has been )?exhausted|(tokens|requests|calls) per (min|sec|hour|day)",
        r"\b[rt]p[md]\b|\bqp[sm]\b|限流|频繁|并发|速率",
        _near(r"\brate\b|frequency", r"exceed|too high|\blimit", gap=20),
        r"too (quickly|fast|frequent|often)|slow down|concurren(cy|t request)|cooldown",
        r"no deployments? (are |is )?available|(daily|weekly|monthly|hour|request) limit",
    ),
    Phrases(
        "auth",
        r"unauthori[sz]ed|unauthenticated|authenticat|access denied|\bauth( (error|fail)|$)",
        rf"unrecognized client|credentials error|{_NO_GOOD} ({_SECRET}|token\b)",
        rf"{_SECRET}[^.]{{0,24}}{_NO_GOOD}|authorization header|(log|sign) in again|not logged in",
    ),
    Phrases(
        "permission_denied",
        r"permission|forbidden|not authori[sz]ed|(access is|status) denied|^denied$",
        rf"(?<!or\syou\sdo\s){_NOT} (have |been granted )?access",
        r"no access|not (permitted|entitled|enabled)",
        r"not allowed to|\blacks\b|insufficient (scope|privilege)|\bblocked|allowlist|whitelist",
    ),
    Phrases(
        "prompt_too_long",
        r"(?<!than\sthe\s)(?<!below\sthe\s)context (length|window)",
        rf"\b(input|prompt|conversation|total tokens)\b[^.:]{{0,24}}({_TOO_BIG}|(its|the) limit)",
    ),
    Phrases(
        "payload_too_large",
        rf"(payload|request|entity|body|content|file) (size |is )?{_TOO_BIG}",
        rf"(payload|entity|body|content|file|upload)[^.:]{{0,40}}{_TOO_BIG}[^.]{{0,20}}(size|length)",
    ),
    Phrases(
        "invalid_request",
        r"(invalid|bad|malformed) request|unprocessable|validation exception|failed precondition",
        r"not found error|resource not found|deployment not found|model.{0,80}\bnot found",
        r"model not found|model.{0,80}(does not exist|not supported)|unsupported param",
        r"method not allowed|(does not|doesn.t) support|isn.t supported|not supported error",
    ),
    Phrases(
        "timeout",
        r"time out|timed out|deadline|(took|taking) (too long|longer)|time (limit )?exceeded",
        r"(respond|answer|finish|complete|response|reply)\w{0,2} (in time|within)|超时",
    ),
    Phrases(
        "max_output_tokens",
        r"(output|response|answer) (was )?(truncated|cut off)|max output tokens",
        r"length limit was reached|output token (limit|maximum)|max tokens (limit )?(was )?reached",
        r"length finish reason|(finish|stop) reason\W{0,5}(length|max tokens)",
    ),
    Phrases(
        "network",
        r"econn(reset|refused|aborted)|\benotfound|e(host|net)unreach|\beai again|\bepipe\b",
        r"no such host|getaddrinfo|(name|dns) resolution|name or service not known|\bdns\b",
        r"(connection|socket|stream) (was |is )?(reset|refused|closed|aborted|lost|broken|ended)",
        r"closed (the )?connection|disconnected|premature|chunked|(socket|proxy) error",
        r"(failed to|not|unable to) (connect|resolve host)|no route to host|dial tcp|network",
        r"failed to (establish|fetch)|fetch failed|connect call failed|incomplete read",
        r"\b(read|write|remote protocol)error|error: terminated|error sending request|goaway",
        r"handshake|unknown host|(connect|socket|\bio) exception|forcibly closed|nodename nor",
        r"(cannot|can.t|n.t) (connect|be reached)|not be reached|error (in )?communicating",
        r"socket hang up|broken pipe|\beof\b|x509|\b(tls|ssl)|certificate|unreachable",
    ),
    Phrases(
        "unavailable",
        r"unavailable|overloaded|bad gateway|server (error|exception|had an error|(is )?busy)",
        r"internal (error|failure)|model (not ready|(stream )?error)|\Wtype\W{1,6}api error",
        r"runner.{0,30}(terminated|stopped|exited|running)|start.{0,20}runner",
        r"out of memory|(more|enough) (system )?memory",
        r"maintenance|outage|\bis down|(is|currently|still) loading|loading (the )?model",
        r"high (traffic|demand|load)|capacity|not responding|no healthy|crashed|cuda error",
        r"not ready|(queue|cache|pool) (is )?full|(lot of|much|heavy) (traffic|load)|\bbusy",
        r"\bno \w{1,12} (is |are )?available|no available|warming up",
    ),
    Phrases("network", r"connect(ion)? (error|fail)"),
    Phrases(
        "cancelled",
        r"cancell?ed|(request|operation) was aborted|abort error|client closed request",
        r"(user|caller) abort|(aborted|interrupted) by|status aborted",
    ),
    Phrases(
        "bad_format",
        r"unexpected (token|end of json)|(invalid|malformed|not valid) json|json (decode|pars)",
        r"decode response|cannot unmarshal|looking for beginning of value|response validation",
        r"no choices|expecting value|bad format|(not|unable to|failed to) (be )?(parse|decode)",
        r"(empty|malformed|invalid|unexpected) (response|completion)",
        r"output parser|deseriali[sz]",
    ),
    Phrases(
        "invalid_output",
        r"invalid output|schema validation|output validation",
        rf"output.{{0,20}}{_NOT} (fit|match|conform)",
    ),
)

# These are too general for a tool, whose messages may be about anything.
MODEL_SYMPTOMS = (
    # A model's API turns down what a tool would call a bad argument, and no retry mends that.
    Phrases(
        "invalid_request",
        r"\binvalid|illegal|malformed|unsupported|unrecogni[sz]ed",
        r"unknown (model|param|argument|field)",
        rf"{_NOT} (be )?(support|recogni[sz]|exist|allowed|valid|found|empty)|no such model",
        r"\bmissing\b|(is|are|field) required|validation (error|failed)|mismatch|incompatible",
        rf"{_NOT} (match|work with|accept|be (processed|modified|null|blank))|already exists",
        r"\bmust (be|have|not|contain|alternate)|(out of|outside)( the)? range|too complex",
        r"no endpoints? found|deprecated|decommissioned|retired",
        r"max(imum)? tokens.{0,40}(exceed|too)",
        _near(r"param|argument|\bfield|\bvalue", r"incorrect|wrong|\bbad\b|missing|error", gap=20),
        r"cannot (both|be (set|used|combined))|mutually exclusive|(is|be) (empty|zero)",
        r"\b(should|has to|needs to) (be|have|contain)|\bexpected\b|only (support|accept|allow)",
        r"\brequires\b|参数|不存在|不支持",
    ),
    Phrases(
        "unavailable",
        r"upstream|provider returned|server.{0,24}(error|issue|problem)|went wrong",
        r"(try again|retry) (later|shortly)|temporar",
    ),
)

# Providers call any limit a quota, so these tell a spent one from one that passes with waiting.
LIMITS = (
    Phrases(
        "quota",
        # A daily limit that lets a call through within minutes is worth waiting for.
        r"(per (day|week|month)|\b[rt]pd\b)(?!.{0,120}try again in [\d.]{1,9}(m|s))",
        r"quota.{0,120}per (day|month)|(daily|weekly|monthly).{0,20}(quota|limit)",
        r"quota.{0,120}(daily|monthly)|quota.{0,160}limit: 0\b|/ month",
        r"(resets?|try again|retry) (in|after) ((\d{2,3}|[2-9]) h|\d{1,3} d)",
        r"(daily|weekly|monthly).{0,20}(allocation|allowance|cap\b|usage)",
    ),
    Phrases(
        "rate_limit",
        rf"{_PER_MOMENT}|throttl|rate limit (reached|exceeded)|check quota",
        r"exceed.{0,30}rate limit|not your usage limit",
        r"(retry|try again) (in|after) \d|retry delay|concurrent|requests per base model",
    ),
    Phrases("quota", r"quota|usage limit"),
)
