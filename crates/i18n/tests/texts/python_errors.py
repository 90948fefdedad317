"""Prints the reason and the English template of each refusal in the given file, as JSON."""

import ast
import json
import sys
from pathlib import Path


def template(wording):
    if isinstance(wording, ast.Constant):
        return wording.value
    if isinstance(wording, ast.FormattedValue):
        return "{" + ast.unparse(wording.value) + "}"
    if isinstance(wording, ast.JoinedStr):
        return "".join(template(part) for part in wording.values)
    return ""


module = ast.parse(Path(sys.argv[1]).read_text(encoding="utf-8"))
refusals = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.decorator_list]
json.dump([(refusal.name, template(refusal.body[-1].value)) for refusal in refusals], sys.stdout)
