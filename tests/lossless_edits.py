"""Seeded property tests of the editors of config.yaml and .env, judged by the loaders that Hermes uses."""

import copy
import io
import json
import random

from dotenv import dotenv_values
from stoa_admin import Refusal, env_text, secrets, yaml_text
from stoa_compat import hermes

VALUES = [
    *("off", "no", "0123", "1e3", "1_000", "12:30", "null", "~", "2026-01-01", "", " padded ", "a: b", "a #b", "it's"),
    *(
        '"quoted"',
        "${VAR}",
        "two\nlines",
        "tab\there",
        "日本語 🙂",
        "\u2028",
        "[x]",
        "a,b",
        "*x",
        "-",
        "/a/b",
        "http://h:1/v1",
    ),
    *(True, False, 0, 7, 0.1, 1e-7, [], ["file", "on"], {"command": "x", "args": ["-y"]}, None, None),
]
OLD_VALUES = ["plain", "'single'", '"double"', "off", "0123", "${VAR}", "[1,  2]", "", "~", "{a: 1}", "*shared"]


def random_config(chance):
    step, lines = " " * chance.choice([2, 4]), ["# kept 0", "anchored: &shared {own: 1}  # kept 1"]
    for section in chance.sample(["one", "two", "three"], chance.randint(0, 3)):
        shape = chance.choice(["block", "block", "block", "merged", "flow", "empty", "alias"])
        head = {"flow": " {x: 1,  v: 'b'}", "alias": " *shared"}.get(shape, "")
        lines += [f"{section}:{head}  # kept {section}", *[f"{step}<<: *shared"] * (shape == "merged")]
        for name in chance.sample("xvz", chance.randint(1, 3)) if shape in ("block", "merged") else []:
            nested = [f"|\n{step * 2}text\n{step * 2}more\n", f"\n{step}- a\n{step}- b", f"\n{step * 2}deep: 1"]
            old = chance.choice(OLD_VALUES + nested)
            lines += [f"{step}{name}: {old}" + ("" if "\n" in old else "   # beside"), f"{step}# kept {section}{name}"]
        lines += [""] * chance.randint(0, 1)
    text = chance.choice(["", "---\n"]) + "\n".join(lines) + chance.choice(["", "\n"])
    forms = [text, json.dumps(hermes.load_yaml(text), indent=2), "", "# kept 0", "{}"]
    text = chance.choices(forms, [12, 2, 1, 1, 1])[0]
    return chance.choice(["", "\ufeff"]) + text.replace("\n", chance.choice(["\n", "\r\n"]))


def check_yaml(chance):
    before, value = random_config(chance), chance.choice(VALUES)
    section, name = chance.choice(["one", "two", "new"]), chance.choice("xvw")
    meant = hermes.load_yaml(before) or {}
    inner = copy.copy(meant.get(section) or {})
    inner.pop(name, None) if value is None else inner.update({name: value})

    try:
        after = yaml_text.changed(before, [section, name], value)
    except Refusal as refusal:
        raise AssertionError((before, section, name, value)) from refusal

    read, context = hermes.load_yaml(after) or {}, (before, after, section, name, value)
    assert json.dumps(read.pop(section, None) or {}, sort_keys=True) == json.dumps(inner, sort_keys=True), context
    assert read == {key: each for key, each in meant.items() if key != section}, context
    assert after.count("# kept") == before.count("# kept"), context
    assert after.startswith("\ufeff") == before.startswith("\ufeff"), context
    assert "\n" not in after.replace("\r\n", "") if "\r\n" in before else "\r" not in after, context
    # Whatever differs lies in one stretch, which holds no other setting of the file's top level.
    start = next((n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(before))
    pairs = zip(reversed(before[start:]), reversed(after[start:]), strict=False)
    end = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(before), len(after)) - start)
    assert not any(other in before[start : len(before) - end] for other in meant if other != section), context


def check_env(chance):
    forms = ["{}=old", "export {}=old", "{} = old # note", "{}='old'  # note", '{}="o\\"ld"', "{}=", "{}", '{}="o\nld"']
    lines = [chance.choice(forms).format(name) for name in chance.choices("ABC", k=3)] + ["", "# kept"]
    chance.shuffle(lines)
    before = ("\n".join(lines) + chance.choice(["", "\n"])).replace("\n", chance.choice(["\n", "\r\n"]))
    name, value = (
        chance.choice("ABD"),
        chance.choice([None, "sk-1", "a b", "#x", "it's", 'a"b', "a\\b", "a\\n b", "$x", "é="]),
    )
    bom = chance.choice(["", "\ufeff"])

    after = env_text.changed(bom + before, name, value)

    def read(text):
        return {key: each for key, each in dotenv_values(stream=io.StringIO(text)).items() if each is not None}

    meant = {key: each for key, each in {**read(before), name: value}.items() if each is not None}
    assert after.startswith(bom) and read(after.removeprefix(bom)) == meant, (before, after)
    assert "# kept" in after and (value is None or after.count("# note") == before.count("# note")), (before, after)


def check_list(chance):
    old = chance.sample(["web", "file", "todo", "memory", "a b"], chance.randint(1, 5))
    new = [name for name in old if chance.random() < 0.6]
    for name in chance.sample(["added", "on"], chance.randint(0, 2)):
        new.insert(chance.randint(0, len(new)), name)
    indent = chance.choice(["  ", "    "])
    is_flow = chance.random() < 0.3
    lines = ["tools:", "  cli: [  # kept" if is_flow else "  cli:  # kept"]
    for name in old:
        comma = "," if name != old[-1] else chance.choice(["", ","])
        item = f"  '{name}'{comma}" if is_flow else f"- '{name}'"
        lines += [f"{indent}# kept", f"{indent}{item}  # about {name}"]
    lines += ["    ]"] * is_flow + chance.choice([[], [""], ["  # kept", "next: 1", ""]])
    newline = chance.choice(["\n", "\r\n"])
    before = chance.choice(["", "\ufeff"]) + newline.join(lines)

    after = yaml_text.changed(before, ["tools", "cli"], new)

    assert yaml_text.load(after)["tools"]["cli"] == new, (before, after)
    assert after.count("# kept") == before.count("# kept"), (before, after)
    assert all(f"'{name}'" in after and f"# about {name}" in after for name in old if name in new), (before, after)
    assert not {"\r", "\n"} & set(after.replace(newline, "")), (before, after)


def check_anchor():
    try:
        yaml_text.changed("one: &shared {x: 1}\ntwo: *shared\n", ["one", "x"], 2)
    except Refusal as refusal:
        assert "anchor" in str(refusal)
    else:
        raise AssertionError("a change to an anchor reached another setting")
    assert (
        yaml_text.changed("model: m # note\n", ["model", "provider"], "p")
        == "model: # note\n  default: m\n  provider: p\n"
    )


def check_secrets():
    for line in ["api_key: S3", '"api_key": "S3"', "x: {token: 'S3', y: 1}", "# api_key: S3", "password: S3 # note"]:
        mask, text = secrets.Mask({}), f"max_tokens: 5\n{line}\nkey_env: NAME\n"
        hidden = mask.hide(text)
        assert hidden == text.replace("S3", "hidden-value-1") and mask.reveal(hidden) == text, hidden
        assert "S3" not in secrets.without_keys(text), text


for seed in range(600):
    check_yaml(random.Random(seed))
    check_env(random.Random(seed))
    check_list(random.Random(seed))
check_anchor()
check_secrets()
