"""Says which parts of one setting's value are secret, by where the value stands and what it looks like."""

import re
from collections.abc import Iterator

# The keys that lead to a value. A list's items have the path of their list.
Path = tuple[str, ...]
Span = tuple[int, int]

SECRET_WORDS = {
    *("apikey", "auth", "authorization", "authtoken", "bearer", "cookie", "credential", "credentials", "headers"),
    *("jwt", "key", "pass", "passphrase", "passwd", "password", "pat", "pwd", "secret", "sig", "signature", "token"),
}
# Names such as PGPASSWORD, whose words are not set apart.
SECRET_ENDINGS = ("apikey", "password", "secret", "token")
# The words before `key` in the name of something that opens nothing, such as `voice.record_key`.
HARMLESS_KEYS = {"cache", "container", "hot", "partition", "primary", "project", "public", "record", "sort"}
# The last words of a name that tells where a secret is, or whose it is.
POINTER_WORDS = {"dir", "env", "file", "id", "name", "path"}
# The sections that hold secrets under names of the user's choosing.
HOLDER_WORDS = {"args", "credentials", "env", "environment", "headers", "keys", "secrets", "tokens"}
COMMAND_WORDS = {"cmd", "command"}
NOT_SECRETS = {
    *("", "~", "null", "none", "0", "1", "true", "false", "yes", "no", "on", "off"),
    *("auto", "basic", "bearer", "oauth"),
}

NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
FILE_PATH = re.compile(r"(~|\.\.?|/[a-z]+|/Users)/|[A-Z]:\\")
REFERENCE = re.compile(r"\$\{[^}]+\}")
VARIABLE = re.compile(r"\$[A-Z_][A-Z0-9_]*")
# The prefixes by which well-known services mark their keys.
ISSUED_KEY = re.compile(
    r"(sk-|[sr]k_(live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|AKIA|AIza|eyJ)[\w.-]{12,}"
)
RANDOM_RUN = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
WORD = re.compile(r"[\w+/=.-]+")
SCHEME_AND_KEY = re.compile(r"(?:Bearer|Basic|Token) +(\S+)", re.IGNORECASE)

# People leave a slash in a password unescaped. Digits and a slash are a port and a path, though.
PASSWORD = r"""[^\s/"']*|(?!\d*/)[^\s"'@\]]*"""
URL = re.compile(
    rf"""\b[a-z][a-z0-9+.-]{{0,30}}://(?:(?P<user>[^\s/:@"']*)(?::(?P<password>{PASSWORD}))?@)?"""
    r"""[^\s/?#"']*(?P<path>[^\s?#"']*)(?P<query>[^\s"']*)""",
    re.IGNORECASE,
)
PARAMETER = re.compile(r"[?&#;](?P<name>[\w.-]+)=(?P<value>[^&#;]*)")
QUOTED_OR_WORD = (
    r"""(?:"(?P<double>[^"\r\n]*?)\\?"|'(?P<single>[^'\r\n]*)'"""
    r"""|(?P<bare>(?:(?:Bearer|Basic|Token) +)?[^\s"';]+))"""
)
# The ways in which a command line names a value. Each looks ahead, since a value may hold another name.
NAMED_VALUES = [
    re.compile(rf"(?<![\w.-])(?={naming}{QUOTED_OR_WORD})", re.IGNORECASE)
    for naming in (
        r"(?P<name>[\w.-]+)=",
        r"--?(?P<name>\w[\w-]*) +(?![-#])",
        r"""(?P<name>[\w-]+)\\?["']: *\\?(?=["'])""",
        r"(?P<name>authorization|cookie|api-key|x-[\w-]+): *",
    )
]
# As curl takes them. Docker's `-u 1000:1000` holds no password.
USER_FLAGS = ("-u", "--user")
LOGIN = re.compile(r"[^\s:]+:(?P<password>\S*[^\s\d]\S*)")
# A variable or a header that is shorter needs a telling name to count as a secret.
MIN_CREDENTIAL_LENGTH = 12
ASSIGNED_FLAG = re.compile(r"--?\w[\w-]*=(?=[^=])")
FLAG = re.compile(r"--?\w[\w-]*")


def _words(name: str) -> list[str]:
    return [word.lower() for word in NAME_WORD.findall(name)] or [""]


def is_literal(value: str) -> bool:
    """Whether a value could be a secret: it is no reference to a variable, and no word such as `none`."""
    is_reference = REFERENCE.search(value) or VARIABLE.fullmatch(value)
    return not is_reference and value.strip().lower() not in NOT_SECRETS


def _looks_random(value: str) -> bool:
    if not WORD.fullmatch(value) or FILE_PATH.match(value):
        return False
    runs = RANDOM_RUN.findall(value)
    return bool(ISSUED_KEY.fullmatch(value)) or any(not run.isalpha() and not run.isdigit() for run in runs)


def names_secret(name: str) -> bool:
    """Whether a setting, a variable, a header, a flag or a URL's parameter of this name holds a secret."""
    words = _words(name)
    # As in the flag `--no-auth`, and in `max_evictions_per_pass`.
    if words[0] == "no" or words[-2:-1] == ["per"]:
        return False
    if words[-1] == "key":
        return not HARMLESS_KEYS.intersection(words[-2:])
    is_list_of_keys = words[-2:] == ["api", "keys"]
    return words[-1] in SECRET_WORDS or words[-1].endswith(SECRET_ENDINGS) or is_list_of_keys


def is_secret(name: str, value: str) -> bool:
    """Whether a value is a secret as a whole, given its name."""
    if not is_literal(value):
        return False
    words = _words(name)
    if words[-1] in ("key", "credentials", "pwd") and FILE_PATH.match(value):
        return False
    if names_secret(name):
        return True
    # A name such as GITHUB_TOKEN_WORK may hold a secret, and one such as TOKEN_LIMIT does not.
    may_hold_one = words[-1] not in POINTER_WORDS and bool(SECRET_WORDS.intersection(words))
    return may_hold_one and _looks_random(value)


def _is_likely_credential(path: Path, value: str) -> bool:
    """Whether a variable or a header holds one long word that its name or its mix of characters gives away."""
    if path[-2:-1] not in (("env",), ("headers",)):
        return False
    words = _words(path[-1])
    is_long_word = len(value) >= MIN_CREDENTIAL_LENGTH and not re.search(r"[\s/=]", value)
    if not is_long_word or not is_literal(value) or FILE_PATH.match(value) or words[-1] in POINTER_WORDS:
        return False
    is_mixed = all(re.search(kind, value) for kind in (r"\d", "[a-z]", "[A-Z]"))
    return is_mixed or not {*SECRET_WORDS, "access", "pw"}.isdisjoint(words)


def parts(path: Path, value: str, previous: str = "") -> list[Span]:
    """The secret parts of a value. `previous` is the item before it, if it is in a list."""
    name = previous if FLAG.fullmatch(previous) and not value.startswith("-") else "".join(path[-1:])
    # A personality may be called anything, and its value is prose.
    if "personalities" in path:
        return []
    if is_secret(name, value) or ISSUED_KEY.fullmatch(value) or _is_likely_credential(path, value):
        return [(0, len(value))]
    if name in USER_FLAGS and (login := LOGIN.fullmatch(value)) and is_literal(login["password"]):
        return [login.span("password")]
    sections = {_words(key)[-1] for key in path[-2:]}
    if sections & HOLDER_WORDS:
        is_key = _looks_random(value) and _words(name)[-1] not in POINTER_WORDS - {"env"}
        if is_key and (flag := ASSIGNED_FLAG.match(value)):
            return [(flag.end(), len(value))]
        if is_key or (SCHEME_AND_KEY.fullmatch(value) and is_literal(value)):
            return [(0, len(value))]
    if sections & (HOLDER_WORDS | COMMAND_WORDS):
        return list(in_command(value))
    is_prose = len(value.split()) > 1
    return [] if is_prose else list(in_urls(value))


def in_urls(text: str) -> Iterator[Span]:
    """The passwords, the keys in queries, and the keys in paths, of the URLs in a text."""
    for url in URL.finditer(text):
        if is_literal(url["password"] or ""):
            yield url.span("password")
        if _looks_random(url["user"] or ""):
            yield url.span("user")
        for segment in WORD.finditer(url["path"].replace("/", " ")):
            # An account's id or a commit's hash is in one case, and is no secret.
            is_mixed = segment[0] not in (segment[0].lower(), segment[0].upper())
            if ISSUED_KEY.fullmatch(segment[0]) or (is_mixed and _looks_random(segment[0])):
                yield url.start("path") + segment.start(), url.start("path") + segment.end()
        for parameter in PARAMETER.finditer(text, *url.span("query")):
            if is_secret(parameter["name"], parameter["value"]) or ISSUED_KEY.fullmatch(parameter["value"]):
                yield parameter.span("value")


def in_command(text: str) -> Iterator[Span]:
    """The secrets in a command line, or in one argument or variable of a command."""
    yield from in_urls(text)
    rest = URL.sub(lambda url: ";" * len(url[0]), text)
    for pattern in NAMED_VALUES:
        for named in pattern.finditer(rest):
            start, end = named.span(named.lastgroup or 0)
            if is_secret(named["name"], text[start:end]):
                yield start, end
    for word in re.finditer(r"[\w.-]+", rest):
        if ISSUED_KEY.fullmatch(word[0]):
            yield word.span()


def random_words(text: str) -> Iterator[Span]:
    """The words of a text that look like keys, whatever they stand for."""
    rest = URL.sub(lambda url: " " * len(url[0]), text)
    return (word.span() for word in WORD.finditer(rest) if _looks_random(word[0]))
