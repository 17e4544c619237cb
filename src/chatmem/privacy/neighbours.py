"""Values that could hardly be anything but a secret, close to a word that speaks of one.

This serves where the syntax is unknown, so it asks much more of a value than a label does.
"""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase, digits

from chatmem.privacy.expressions import may_be_variable
from chatmem.privacy.labels import FOREIGN_PASSWORDS
from chatmem.privacy.literals import LINE_BREAK, QUOTE
from chatmem.privacy.pattern import Found, spellings
from chatmem.privacy.values import Look, is_unmistakable, look_of, stands_out_in_prose
from chatmem.privacy.words import is_drawn, word_set, words_in

HINTS = (
    *spellings("pass pw secret cred auth login user admin root connect bind account wifi ssh"),
    *spellings("ftp smtp token key seal webhook jwt"),
    *("og in", "ign in", " -p ", " -P ", " /p ", " p: ", "nuget push", "crypt", "CharArray", "2FA"),
    *("lient(", "Bot(", "bot.run(", "init(", "Api(", "API(", "Wallet("),
    *FOREIGN_PASSWORDS,
    # Some passwords need no word beside them.
    *(f"{last}!" for last in ascii_lowercase + digits),
    *(pair for sign in "@#$" for digit in digits for pair in (sign + digit, digit + sign)),
)
_LONGEST_WORD = 610
_REACH = 160
_BEFORE_A_DIGIT = 60  # As in _WORD.

_DIGIT = re.compile("[0-9]")
_WORD = re.compile(
    r"""
    (?: (?<![^\s"'`(\[>=:,|→]) | (?<=\\[nt]) | (?<=\n\+) )  # not the end of something longer
    (?=[A-Za-z_+/.~%*!@#$^&-]{0,60}\d)                      # it holds a digit
    (?P<word>[\w$@#!][\w+/.~%*!@#$^&?-]{6,600}+={0,2})
    (?=$|[\s"'`),;|\]}<\\]|[^\x00-\x7f])
    """,
    re.VERBOSE | re.ASCII,
)
_LINE_BREAK = re.compile(LINE_BREAK)
_ENDS_WITH_QUOTE = re.compile(rf"{QUOTE}\Z")
_END_OF_ARGUMENTS = re.compile(rf"{QUOTE}(?:\)|, ?{QUOTE}{{2}}\)|\.toCharArray|\.getBytes)")
_LATER_ARGUMENT = re.compile(rf"(?:\(.*, ?\(?|etBytes\(){QUOTE}\Z")
_OWN_NAME = re.compile(
    rf"([A-Za-z][\w.-]{{0,60}}){QUOTE}?\]? {{0,20}}(?::=|=>|[:=]) {{0,20}}{QUOTE}?\Z"
)
_PATH = re.compile(r"[\w./-]+\.\w{1,4}[:-]\d+[:-]")
_HEX = re.compile(r"[0-9a-f]{32,128}|0x[0-9a-f]{64}")
# A hash in a lock file, or what a model's or a shop's API numbers its objects with.
_ID = re.compile(
    r"sha\d+-|(?:toolu|srvtoolu|msg|call|req|resp|rs|fc|run|thread|asst|file|org|proj|chatcmpl|user"
    r"|cus|pi|pm|ch|sub|price|prod|acct|evt|cs|pk)[_-]|AAAA[BCE]|MI[IG]|0x"
)

_PASSWORD_WORDS = word_set("password passwords passwd assword passphrase pwd pw chpasswd passwort")
_CREDENTIAL_WORDS = _PASSWORD_WORDS | word_set("creds credentials")
_LOGIN_WORDS = word_set("""
    pass auth authenticate login creds credential credentials connect connection bind superuser
    secret psk ftp smtp bcrypt crypt encrypt decrypt signing security pragma wifi jwt jwts hmac
""")
_NAMES_A_USER = word_set("user username name host id email")
_ABOUT_LOGGING_IN = (
    _PASSWORD_WORDS
    | _LOGIN_WORDS
    | word_set("user username admin root sign log account ssh protected sudo kinit")
)
_SECRET_WORDS = _PASSWORD_WORDS | word_set("""
    token tokens secret secrets apikey credential credentials creds auth oauth authorization login
    unseal pass totp otp mfa wallet
""")
_SPEAKS_OF_A_KEY = re.compile(
    r"(?i:(?:api|access|license|my|this|the|our|new|your)[ _-]?keys?\b)"
    r"|(?:[Cc]lient|Bot|bot\.run|\.init|Api|API)\(|nuget push|2FA"
)
# Beside these, a long random value identifies or checks something.
_PUBLIC_WORDS = word_set("""
    id ids uid uuid guid sid sha md hash hashes digest checksum integrity commit commits rev
    revision merge head branch fingerprint thumbprint public pub cert certificate nonce state etag
    trace request address mint contract version signature challenge kid cursor page container image
""")
_NAMED_AFTERWARDS = re.compile(
    rf"{QUOTE}?\)?[;,]? +(?:(?:[ai]s )?(?:the|my|our) |[ai]s an? |<-|←|#|//|>>? )"
    rf"[^\n\\]{{0,30}}?(?i:token|key|secret|pass)"
)
_LEADS_TO_A_COMMIT = re.compile(r"\b(?:in|at|by|on|of|from|since|after|before) `?\Z")
_ARITHMETIC = re.compile(r"[^A-Z].*\w[*&%^]\w")
_PACKED = re.compile(r"[^\s\"]{80}")
_SIGNED = re.compile(r"[A-Z].*[!@#$]")
_NEVER_A_PASSWORD = re.compile(
    r"""
      &\# | [Aa]-[Zz]                    # an entity, a class of characters
    | @[0-9a-f]{6,16}$                   # Java's name for an object
    | ^[a-z][\w-]*@\d\d?$                # a package at its version
    | \w{6}\$\d$ | \$\w+\$\d | @\#       # a name that a bundler or TeX made
    | ^(?i:bug|issue|pr|gh|github)\#\d   # a ticket
    | ^[a-z]\w*(?:\*+|\#[a-z]+)$         # a pointer, an anchor
    | ^[A-Za-z]+\d(?:[A-Z][a-z]+)?!$     # a product's name, exclaimed
    """,
    re.VERBOSE,
)
_EXCLAIMED = re.compile(r"(?!.*(?:[A-Za-z][0134][a-z]|\d{3}))[\w-]+!")
# These are everywhere in talk of users and accounts, so only a word for a password outweighs them.
_REFERENCE = re.compile(
    r"""
      \#(?!(?:19|20)\d\d$|1234?$)\d+$  # Order#10023
    | [a-z]\#[a-z_]{3,}\d?$            # Account#update
    | @(?:[125]0{0,3})$                # Recall@100
    | !\$?[A-Z]{1,2}\$?\d+$            # Summary!B12
    """,
    re.VERBOSE,
)
# Passwords look like these too, so the words around decide.
_NOTATION = re.compile(
    r"""
      \$\$\$ | [$@]\d{1,3}$ | \#[Ll]\d      # Outer$1, README#L10
    | \#(?!(?:19|20)\d\d$)\d+(?:$|-)        # Issue#12345, unlike Winter#2024
    | ^.{25} | \d@[a-z]+$                   # a link into a manual, an account at a host
    | ^\w+(?:\#[a-z_]|[$!]+[A-Za-z_])[A-Za-z_]{2}[\w$]*[?!]?$  # Class#method, module!name
    | !\$?[A-Z]{1,2}\$?\d+$                 # a cell of a spreadsheet
    """,
    re.VERBOSE,
)


def nearby_secrets(text: str, hints_at: Iterable[int]) -> Iterator[Found]:
    for start, end in _surroundings(hints_at):
        # Whole words: what the end of a stretch cuts off would pass for a shorter one.
        limit = text.find(" ", end, end + _LONGEST_WORD) + 1 or end + _LONGEST_WORD
        # The pattern is slow, and most prose has no digit for it to find.
        digit = _DIGIT.search(text, start, limit)
        if not digit:
            continue
        for match in _WORD.finditer(text, max(start, digit.start() - _BEFORE_A_DIGIT), limit):
            if match.start() >= end:
                break
            if match["word"].endswith(".."):
                continue
            if found := _judged(text, match.start(), match["word"].rstrip(".?")):
                yield found


def _surroundings(positions: Iterable[int]) -> Iterator[tuple[int, int]]:
    start = end = 0
    for position in positions:
        if position - _REACH > end:
            if end:
                yield start, end
            start = position - _REACH
        end = max(end, position + _REACH)
    if end:
        yield start, end


def _judged(text: str, start: int, word: str) -> Found | None:
    end = start + len(word)
    is_key = _looks_like_a_key(word)
    if not is_key and not (is_unmistakable(word) or _is_an_argument(text, word, end)):
        return None
    *above, before = _LINE_BREAK.split(text[max(0, start - _REACH) : start])
    after = _LINE_BREAK.split(text[end : end + _REACH], maxsplit=1)[0]
    heading = next((line for line in reversed(above) if line.strip(" `")), "")
    if is_key and _is_called_a_key(word, heading, before, after):
        return Found(start, end, "assigned-secret")
    if not is_key and _is_called_a_password(word, heading, before, after):
        return Found(start, end, "password")
    return None


def _looks_like_a_key(word: str) -> bool:
    if not _HEX.fullmatch(word) and (_ID.match(word) or not is_drawn(word)):
        return False
    return look_of(word) is Look.RANDOM and not may_be_variable(word)


def _is_an_argument(text: str, word: str, end: int) -> bool:
    """A last argument in quotes needs less, as it cannot be a variable or a word of a sentence."""
    if not _END_OF_ARGUMENTS.match(text, end) or look_of(word) < Look.MIXED:
        return False
    return (
        stands_out_in_prose(word)
        and not may_be_variable(word)
        and not re.search(r"[./]|-v?\d-", word)
    )


def _is_called_a_key(word: str, heading: str, before: str, after: str) -> bool:
    own_name = _OWN_NAME.search(before)
    if own_name and _PUBLIC_WORDS.intersection(words_in(own_name[1])[-2:]):
        return False
    if _NAMED_AFTERWARDS.match(after):
        return True
    is_alone = not (before + after).strip(" \t\"'`\\}")
    is_hex = bool(_HEX.fullmatch(word))
    if is_hex and (own_name or _LEADS_TO_A_COMMIT.search(before)):
        return False
    said = before if is_hex else f"{before} {after[:60]}"
    if is_alone:
        said = heading
    # The line above may be more of the same block of base64.
    if is_alone and re.fullmatch(r"\S{40,}", heading):
        return False
    words = set(words_in(re.sub(r"[\w+/]{30,}", " ", said)))
    if words & _PUBLIC_WORDS or before.endswith("h1:"):
        return False
    if is_hex:
        # In "the tests pass" before a commit's hash, the word is a verb.
        words.discard("pass")
    if "key" in words and not is_hex and len(word) >= 30:
        return True
    return bool(words & _SECRET_WORDS or _SPEAKS_OF_A_KEY.search(said))


def _is_called_a_password(word: str, heading: str, before: str, after: str) -> bool:
    own_name = _OWN_NAME.search(before)
    if own_name and _NAMES_A_USER.intersection(words_in(own_name[1])[-1:]):
        return False
    if _NEVER_A_PASSWORD.search(word) or (before.endswith("user ") and word.isalnum()):
        return False
    # Minified code and packed data hold every mix of signs somewhere.
    if _PACKED.search(f"{before}{word}{after}") or sum(map(str.islower, word)) < 2:
        return False
    is_quoted = bool(_ENDS_WITH_QUOTE.search(before))
    if _REFERENCE.search(word) and _CREDENTIAL_WORDS.isdisjoint(words_in(f"{heading} {before}")):
        return False
    if _SIGNED.match(word) and is_unmistakable(word):
        is_notation = _NOTATION.search(word) or (not is_quoted and _EXCLAIMED.fullmatch(word))
        if not is_notation or _ABOUT_LOGGING_IN & set(words_in(f"{heading} {before} {after}")):
            return True
    if not is_quoted and _ARITHMETIC.match(word):
        return False
    is_alone = not (before + after).strip(" \t\"'`\\}-")
    words = set(words_in(heading if is_alone else _PATH.sub("", before[-80:])))
    if is_unmistakable(word) and (words & _PASSWORD_WORDS or _NAMED_AFTERWARDS.match(after)):
        return True
    # Java takes passwords, and little else, as arrays of characters.
    if is_quoted and after.lstrip("\\\"'").startswith(".toCharArray"):
        return True
    if not words & _LOGIN_WORDS or may_be_variable(word):
        return False
    is_last = bool(_END_OF_ARGUMENTS.match(after)) or not after.strip("\\\"'};)")
    return bool(_LATER_ARGUMENT.search(before)) or (is_last and is_unmistakable(word))
