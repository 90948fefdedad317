"""Tests of what counts as a secret in config.yaml, in each way that the file may be written."""

import json

from stoa_admin import Refusal, secrets, yaml_text

# In each, S3CR3T is the secret, and everything else must stay as it is.
WITH_A_SECRET = [
    "model:\n  api_key: S3CR3T  # mine",
    "model: {apiKey: 'S3CR3T', default: m}",
    "s:\n  url: http://127.0.0.1:1/mcp?api_key=S3CR3T",
    's:\n  url: "http://127.0.0.1:1/mcp?mode=ro&access_token=S3CR3T&page=2"',
    "s: {url: 'https://me:S3CR3T@auth:8080/mcp'}",
    "s:\n  args: [-y, server, --api-key, S3CR3T, --mode, ro]",
    "s:\n  args:\n  - --token  # of the team\n  - S3CR3T\n  - --verbose",
    "s:\n  args: ['--password=S3CR3T', '--max-tokens=5']",
    "s:\n  args: [run, -e, GITHUB_TOKEN=S3CR3T, -e, MODE=ro, -v, 'secret:/data']",
    "s:\n  args:\n    - --header\n    - X-Api-Key:S3CR3T",
    's:\n  args: [--config, "{\\"apiKey\\":\\"S3CR3T\\",\\"mode\\":\\"ro\\"}"]',
    "s:\n  args: [-c, 'serve --secret S3CR3T --port 1']",
    "s:\n  command: serve --api-key S3CR3T",
    "s:\n  env: {MODE: ro, PAT: S3CR3T, ROOT: /srv/a-long-folder-name, MODEL: claude-3-5-sonnet-20241022}",
    "s:\n  env:\n    DATABASE_URL: postgres://app:S3CR3T@db/app\n    PGPASSWORD: S3CR3T",
    "s:\n  headers: {Accept: application/json, X-Api-Key: S3CR3T}",
    "shared: &key S3CR3T\nmodel:\n  api_key: *key",
    "shared: &base {token: !!str S3CR3T}\ns:\n  <<: *base",
    "s:\n  private_key: |  # kept\n    S3CR3T\n\nnext: 1",
    "# api_key: S3CR3T\n# args:\n#   - --token\n#   - S3CR3T\nnext: 1",
]
WITH_NONE = [
    "agent:\n  system_prompt: 'If someone asks for a password: refuse politely, and tell me.'",
    "agent:\n  system_prompt: |\n    token: a word\n    # password: hunter2\n    Use --api-key KEY.",
    "agent:\n  personalities: {top secret: Whisper., password: Guard it.}",
    "# password: ask Bob for it\nmodel: {api_key: '${KEY}', key_env: KEY, max_tokens: 5}",
    "s: {auth: oauth, headers: {Authorization: 'Bearer ${KEY}'}, url: 'ssh://git@host/a?token=${KEY}'}",
    "s: {url: 'http://host:8080/@team/mcp'}\nt: {url: 'http://[::1]:8080/@team/mcp'}",
    "terminal: {ssh_key: ~/.ssh/id_ed25519}\nvoice: {record_key: ctrl+b}\nsecurity: {redact_secrets: true}",
    "max_evictions_per_pass: 16\ns: {args: [--no-auth, server.js], env: {USE_AUTH: 1}}",
    "agent: {system_prompt: An older save left hidden-value-1 here.}",
]
# Secrets that are written with escapes or on several lines, or that only their looks give away.
AWKWARD = [
    'password: "S3CR3T\\"\\u00e9 #x"',
    "password: 'S3CR3T''s, really'",
    "password: S3CR3T\n  and more",
    "secret: >-\n  S3CR3T\n  S3CR3T\nnext: 1",
    's: {url: "http:\\/\\/host\\/?key=S3CR3T\\/x"}',
    "s: {headers: {X-Custom: Bearer S3CR3T}}",
    "s: {env: {DB_PASSWORD_PROD: horse-S3CR3T-battery, SMTP_PW: 'S3CR3T&4dor&3xyz', LICENSE: ab12_S3CR3T-ef56}}",
    "s: {env: {DB_PASSWORD: 'S3CR3T${ss'}, args: [-u, 'me:S3CR3T']}",
    "s: {env: {ANYTHING: S3CR3T0123456789abcdef}, args: [sk-S3CR3T-0123456789]}",
    "s: {url: 'https://host/s/S3CR3Tabcdef0123456789/mcp'}",
    "s: {url: 'postgres://me:S3CR3T/S3CR3T@db/app'}",
    "model:\n  api_key:\u00a0S3CR3T",
    "token: S3CR3T-and-longer\nnote: It is S3CR3T-and-longer7.",
]


def saved_forms(text):
    """The text as editors and programs save it."""
    yield from (text, f"{text}\n", f"---\n{text}\n", "\ufeff" + f"{text}\n".replace("\n", "\r\n"))


def refusal_of(work):
    try:
        work()
    except Refusal as refusal:
        return refusal.reason
    return None


def check_hidden(text):
    mask = secrets.Mask({})
    hidden = mask.hide(text)
    emptied = secrets.without_keys(text)
    assert "S3CR3T" not in hidden + emptied and "hidden-value" not in emptied, (hidden, emptied)
    assert yaml_text.load(hidden).keys() == yaml_text.load(emptied).keys() == yaml_text.load(text).keys(), text
    assert mask.reveal(hidden) == text, (text, mask.reveal(hidden))
    return hidden, emptied


def check_only_secrets_are_touched():
    for sample in WITH_A_SECRET:
        as_json = json.dumps(yaml_text.load(sample), indent=2).replace("\\n", "")
        # JSON has no aliases.
        for text in [*saved_forms(sample), *[as_json] * ("*key" not in sample)]:
            hidden, emptied = check_hidden(text)
            assert hidden == text.replace("S3CR3T", "hidden-value-1"), hidden
            meant = json.dumps(yaml_text.load(text)).replace("S3CR3T\\n", "").replace("S3CR3T", "")
            assert json.dumps(yaml_text.load(emptied)) == meant, emptied
    for text in (form for sample in AWKWARD for form in saved_forms(sample)):
        check_hidden(text)
    for text in (form for sample in WITH_NONE for form in saved_forms(sample)):
        mask = secrets.Mask({})
        assert mask.hide(text) == mask.reveal(text) == secrets.without_keys(text) == text, mask.hide(text)


def check_a_broken_file_shows_no_secret():
    for sample in WITH_A_SECRET:
        # Only the parser can tell what an alias or a block stands for.
        if "*key" not in sample and "|" not in sample:
            text = f"{sample}\n\ttabbed: 1\n"
            mask = secrets.Mask({})
            hidden = mask.hide(text)
            assert "S3CR3T" not in hidden and mask.reveal(hidden.replace("\t", "")) == text.replace("\t", ""), hidden
    mask = secrets.Mask({})
    escaped = 'password: "a\\"b"\nnext: 1\n'
    assert mask.reveal(mask.hide(f"{escaped}\t[").removesuffix("\t[")) == escaped


def check_edits_around_a_placeholder():
    mask = secrets.Mask({})
    hidden = mask.hide("a: {password: 'it''s, #1'}\nb: {token: other}\n")
    assert hidden == "a: {password: 'hidden-value-1'}\nb: {token: hidden-value-2}\n"
    for edited in ["a: {password: hidden-value-1}", 'a:\n  password: "hidden-value-1"', "c: {token: hidden-value-1}"]:
        assert "it's, #1" in json.dumps(yaml_text.load(mask.reveal(edited))), edited
    assert secrets.without_keys("args: [--token=S3CR3T0123456789abcdef]") == "args: [--token=]"
    assert mask.reveal("# b:\n#   token: hidden-value-2\n") == "# b:\n#   token: other\n"
    for edited in ["agent: {system_prompt: Say hidden-value-2}", "# hidden-value-2", "b: {token: hidden-value-1}"]:
        assert refusal_of(lambda text=edited: mask.reveal(text)) == "secret_placeholder_misplaced", edited
    assert refusal_of(lambda: mask.reveal("token: hidden-value-3")) == "unknown_secret_placeholder"


check_only_secrets_are_touched()
check_a_broken_file_shows_no_secret()
check_edits_around_a_placeholder()
