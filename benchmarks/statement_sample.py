"""Draws error statements from an operator repository, and writes the log lines that they would print.

It shares nothing with the tracer: macros are expanded by the C preprocessor with opbase's own headers, and functions
are named by universal-ctags.
"""

import json
import os
import random
import re
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

LEFT_OUT = {"tests", "test", "examples", "third_party", "experimental", "stub", "scripts"}
OPBASE_HEADERS = [
    "pkg_inc/op_common/aicpu_common/context/utils/log.h",
    "include/nnopbase/opdev/op_log.h",
    "include/op_common/log/log.h",
]
SINKS = {
    "OP_LOGE(who, ...)": "@both __LINE__ (who, __VA_ARGS__)",
    "OP_LOGE_WITHOUT_REPORT(who, ...)": "@plog __LINE__ (who, __VA_ARGS__)",
    "OP_LOGE_LIBOPAPI_REPORT(who, ...)": "@plog __LINE__ (who, __VA_ARGS__)",
    "D_OP_LOGE(who, ...)": "@plog __LINE__ (who, __VA_ARGS__)",
    "KERNEL_LOG_ERROR(...)": "@aicpu __LINE__ (0, __VA_ARGS__)",
    "KERNEL_LOG(level, ...)": "@aicpu __LINE__ (0, __VA_ARGS__)",
    "REPORT_INNER_ERR_MSG(code, ...)": "@block __LINE__ (code, __VA_ARGS__)",
    "REPORT_PREDEFINED_ERR_MSG(code, ...)": "@coded __LINE__ (code)",
    "ascendc_assert(ok, ...)": '@assert __LINE__ (#ok, "" __VA_ARGS__)',
    "assert(ok, ...)": '@assert __LINE__ (#ok, "" __VA_ARGS__)',
    "ASSERT(ok)": '@assert __LINE__ (#ok, "failed.")',
    "TORCH_CHECK(ok, ...)": "@torch __LINE__ (0, __VA_ARGS__)",
    "IsNullptr(p, name)": '@null __LINE__ (0, "Expected a value of type [aclTensor] for argument [%s] but instead '
    'found nullptr.", name)',
    **{f"PRI{kind}{bits}": f'"l{kind}"' for kind in "dux" for bits in (8, 16, 32, 64)},
}
SUNK = {name.partition("(")[0] for name in SINKS}
STRING = r'"(?:[^"\\\n]|\\[\s\S])*"'
TOKEN = re.compile(rf"{STRING}|'(?:[^'\\\n]|\\.)'|//[^\n]*|/\*[\s\S]*?\*/|<<|[\s\S]")
COMMENT = re.compile(rf"({STRING}|'(?:[^'\\\n]|\\.)')|//[^\n]*|/\*[\s\S]*?\*/")
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(\w*)(?:.*\\\n)*.*", re.MULTILINE)
CONVERSION = re.compile(r"%%|%[-+#0]*\d*(?:\.\d+)?[hlzjt]*([a-zA-Z])")
CONSTANT = re.compile(rf"const\w* (?:std::string|char\s*\*)\s*[A-Z_\d]+\s*=\s*{STRING};")
NUMBER = re.compile(r"const[\w ]* ([A-Z][A-Z_\d]+|k[A-Z]\w+)\s*=\s*(-?\d+)[uUlL]*;")
STAMP = "2026-03-04-01:02:03.456.789"


def split(text, start, separators):
    """The pieces from `start` up to the bracket that closes there, and where that is."""
    pieces, depth, begun = [], 0, start
    for token in TOKEN.finditer(text, start):
        if depth == 0 and token[0] in (*separators, ")", ";"):
            pieces.append(text[begun : token.start()].strip())
            begun = token.end()
            if token[0] not in separators:
                return pieces, token.end()
        depth += (token[0] in "({") - (token[0] in ")}")
    return [*pieces, text[begun:].strip()], len(text)


def newlines(match):
    return "\n" * match[0].count("\n") or " "


@cache
def code_of(file):
    return COMMENT.sub(lambda match: match[1] or newlines(match), file.read_text("utf-8-sig", "replace"))


def defines(file):
    return [found[0] for found in DIRECTIVE.finditer(code_of(file)) if found[1] == "define" and found[2] not in SUNK]


class Sampler:
    def __init__(self, repo, opbase, seed):
        self.repo, self.opbase, self.random = repo, opbase, random.Random(seed)
        self.files, self.by_name = [], defaultdict(list)
        for file in sorted(repo.rglob("*")):
            if file.suffix in (".cpp", ".cc", ".h", ".hpp") and LEFT_OUT.isdisjoint(file.relative_to(repo).parts):
                self.files.append(file)
                self.by_name[file.name].append(file)
        registry = (opbase / "src/op_common/log/log.cpp").read_text()
        self.coded = dict(re.findall(r'"ErrCode": "(\w+)",\s*"ErrMessage": "(.*)"', registry))
        self.expanded, self.functions = cache(self.expanded), cache(self.functions)

    def draw(self, count):
        """Uniformly among the macro calls that print an error."""
        sites = [(file, *span) for file in self.files if file.name != "op_error_check.h" for span in self.sites(file)]
        self.random.shuffle(sites)
        drawn = (sample for site in sites if (sample := self.sample(*site)))
        return [sample for _, sample in zip(range(count), drawn, strict=False)]

    def sites(self, file):
        code, end = DIRECTIVE.sub(newlines, code_of(file)), 0
        for call in re.finditer(r"\b(?:[A-Z_]*(?:LOG|CHECK|ERR|ASSERT)\w*|assert|ascendc_assert)\s*\(", code):
            if call.start() >= end:
                end = split(code, call.end(), (",",))[1]
                first = code.count("\n", 0, call.start()) + 1
                yield first, first + code.count("\n", call.start(), end)

    def headers(self, file):
        headers = [file]
        for current in headers:
            for name in re.findall(r'#\s*include\s*"([^"]+)"', code_of(current)):
                tail = name.rpartition("../")[2]
                found = [each for each in self.by_name[Path(name).name] if str(each).endswith(tail)]
                nearest = max(found, key=lambda each: len(os.path.commonpath([each, current])), default=file)
                headers += [nearest] * (nearest not in headers)
        return headers

    def expanded(self, file):
        toolkit = [*(self.opbase / name for name in OPBASE_HEADERS), *self.by_name["op_error_check.h"][:1]]
        head = [line for header in [*toolkit, *reversed(self.headers(file))] for line in defines(header)]
        head += [f"#define {name} {body}" for name, body in SINKS.items()]
        source = "\n".join([*head, "#line 1", DIRECTIVE.sub(newlines, code_of(file))])
        command = ["cpp", "-P", "-w", "-x", "c++", "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True, check=False).stdout

    def functions(self, file):
        ignored = "__aicore__,__global__,__gm__,ACLNN_API"
        command = ["ctags", "--language-force=c++", "--kinds-c++=f", "--fields=+ne", "-I", ignored, "-f", "-"]
        listed = subprocess.run([*command, "--output-format=json", file], capture_output=True, check=True).stdout
        tags = [json.loads(line) for line in listed.decode(errors="replace").splitlines()]
        return [(tag["line"], tag["end"], tag["name"]) for tag in tags if "end" in tag]

    def sample(self, file, first, last):
        text, prints = self.expanded(file), {}
        for mark in re.finditer(r"@(\w+) (\d+) \(", text):
            if first <= int(mark[2]) <= last:
                prints.setdefault(mark[1], (split(text, mark.end(), (",",))[0], mark.start()))
        around = [name for start, end, name in self.functions(file) if start <= first <= end]
        kind = next((kind for kind in prints if kind not in ("block", "coded")), None)
        if not (kind and around):
            return None
        path = file.relative_to(self.repo)
        folder = re.split(r"/op_(?:host|api|kernel|graph)|/framework", str(path.parent))[0].rpartition("/")[2]
        at = SimpleNamespace(
            file=str(path),
            first=first,
            last=last,
            function="operator()" if around[-1].startswith("__anon") else around[-1],
            operator=folder.title().replace("_", ""),
            line=max(1, first + self.random.randint(-30, 30)),
        )
        is_api = "op_api" in path.parts
        at.api = self.api_reaching(file, around[0]) if is_api else None
        arguments, position = prints[kind]
        constants = [line for header in self.headers(file)[::-1] for line in CONSTANT.findall(code_of(header))]
        numbers = dict(pair for header in self.headers(file)[::-1] for pair in NUMBER.findall(code_of(header)))
        before = "\n".join([*constants, text[max(0, position - 3000) : position]])
        values = Values(before, numbers, self.random, at.operator)
        at.has_twin = self.has_twin(file, at, kind, arguments)
        at.message = "".join(map(values.text, arguments[1:])) if kind == "torch" else values.printed(arguments[1:])
        at.message = at.message.strip().partition("\n")[0][:900]
        at.logs = {"plog": self.plog(kind, at, arguments[0], is_api), "block": None}
        if kind in ("both", "null") and is_api:
            head = f"RuntimeError: call {at.api} failed, detail:" if at.api else ""
            at.logs["block"] = f"{head}[PID: 7] {STAMP} AclNN_Parameter_Error(EZ1001): {at.message}"
        elif "coded" in prints and (form := self.coded.get(code := prints["coded"][0][0].strip('"'))):
            message = values.printed([f'"{form}"', *arguments[2:]])
            at.logs["block"] = f"[PID: 7] {STAMP} Invalid_Argument({code}): {message}"
        elif kind == "both" or "block" in prints:
            message = values.printed(prints["block"][0][1:]) if "block" in prints else at.message
            tags = f"[FUNC:{at.function}][FILE:{path.name}][LINE:{at.line}]"
            at.logs["block"] = f"EZ9999[PID: 7] {STAMP} (EZ9999):  {message.strip()}{tags}"
        at.logs["bare"] = None if kind == "assert" else f"EZ9999: [PID: 7] {STAMP} {at.message}"
        return at

    def has_twin(self, file, at, kind, arguments):
        """Whether another statement of the function prints the same literals. Only the line tells such twins apart."""

        def literals(arguments):
            return re.findall(STRING, " ".join(arguments[kind != "assert" :]))

        text = self.expanded(file)
        start, end = [(start, end) for start, end, _ in self.functions(file) if start <= at.first <= end][-1]
        return any(
            literals(split(text, mark.end(), (",",))[0]) == literals(arguments)
            for mark in re.finditer(rf"@{kind} (\d+) \(", text)
            if start <= int(mark[1]) <= end and not at.first <= int(mark[1]) <= at.last and '"%s"' not in arguments
        )

    def plog(self, kind, at, first_argument, is_api):
        place = f"{Path(at.file).name}:{at.line}"
        if kind == "torch":
            return None
        if kind == "assert":
            test = re.sub(r"\\(.)", r"\1", first_argument[1:-1])
            where = f"/usr/local/Ascend/opp/built-in/op_impl/ai_core/tbe/impl/ascendc/{at.operator}/{place}"
            head = f"[ERROR] IDEDD(7,python3):{STAMP} [dump_printf.cpp:548][tid:7] [ASSERT] [CANN_VERSION : 8.5.0]"
            return f"{head}[TimeStamp : 0] {where}: Assertion `{test}' {at.message}"
        if kind == "aicpu":
            return f"[ERROR] AICPU(7,aicpu_scheduler):{STAMP} [{place}][{at.function}][tid:7]{at.message}"
        place, function = ("op_error_check.h:35", "IsNullptr") if kind == "null" else (place, at.function)
        head = f"[ERROR] OP(7,python3):{STAMP} [{place}]"
        if is_api:
            return f"{head}[NNOP][{function}][7] errno[161002] {f'OpName:[{at.api}_0] ' * bool(at.api)}{at.message}"
        return f"{head}[OPS_BASE][{function}][7] OpName:[{at.operator}] {at.message}"

    def api_reaching(self, file, function):
        """An API of the same folder whose calls lead to the function. A file's own function hides a namesake."""
        folder = [each for each in sorted(file.parent.iterdir()) if each.suffix in (".cpp", ".h")]
        callers = [(file, function)]
        for home, called in callers:
            for other in (each for each in folder if called in code_of(each)):
                lines, functions = code_of(other).split("\n"), self.functions(other)
                if other != home and any(name == called for *_, name in functions):
                    continue
                for start, end, name in functions:
                    if (other, name) not in callers and re.search(
                        rf"\b{re.escape(called)}\b", "\n".join(lines[start:end])
                    ):
                        callers.append((other, name))
        apis = [name for _, name in callers if re.fullmatch(r"aclnn\w+GetWorkspaceSize", name)]
        return self.random.choice(apis).removesuffix("GetWorkspaceSize") if apis else None


class Values:
    """The text of an expression: its literals as written, and made-up values for the rest."""

    def __init__(self, before, numbers, chance, operator):
        self.before, self.numbers, self.random, self.operator = before, numbers, chance, operator
        self.text = cache(self.text)

    def printed(self, arguments):
        waiting = iter(arguments[1:])

        def fill(match):
            if not match[1]:
                return "%"
            given = next(waiting, "")
            number = self.random.choice([0, 1, 3, 7, 64, 4096, 65537])
            number = int(self.numbers.get(re.sub(r"^static_cast<.*>\((\w+)\)$", r"\1", given), number))
            return self.text(given) if match[1] == "s" else f"{number:f}" if match[1] in "feg" else str(number)

        return CONVERSION.sub(fill, self.text(arguments[0])) if arguments else ""

    def text(self, code, depth=0):
        code = re.sub(r"(?:\s*\.\s*(?:c_str|str|GetString)\s*\(\s*\))+$", "", code.strip())
        if re.fullmatch(rf"(?:{STRING}\s*)+", code):
            joined = "".join(literal[1:-1] for literal in re.findall(STRING, code))
            return re.sub(r"\\([\s\S])", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), joined)
        if (name := re.fullmatch(r"std::to_string\((\w+)\)", code)) and name[1] in self.numbers:
            return self.numbers[name[1]]
        terms = split(code, 0, ("+",))[0]
        if len(terms) > 1 and '"' in code:
            return "".join(self.text(term, depth) for term in terms)
        if (call := re.match(r"([\w:]*)\s*\(", code)) and '"' in code:
            arguments, end = split(code, call.end(), (",",))
            if end == len(code) and "Format" in call[1]:
                return self.printed(arguments)
            if end == len(code) and re.fullmatch(r"|std::string|.*Concat.*|.*ToString", call[1]):
                return "".join(self.text(argument, depth) for argument in arguments)
        if code.isidentifier() and depth < 3:
            for declared in reversed(list(re.finditer(rf"(?:string|char\s*\*|auto)\s*{code}\s*[=(]", self.before))):
                return self.text(split(self.before, declared.end(), ())[0][0], depth + 1)
        return self.made_up(code.lower())

    def made_up(self, code):
        kinds = {
            r"nodename|op_?name|opinfo|api_?name|entityname": [self.operator],
            r"list": ["[DT_FLOAT,DT_FLOAT16,DT_INT32,]", "[DT_BOOL,]"],
            r"type": ["DT_FLOAT16", "DT_INT64", "DT_COMPLEX64"],
            r"format": ["ND", "FRACTAL_NZ"],
            r"^(?!std::to_string).*shape": ["[2, 3, 4]", "[1024]", "[]"],
            r"to_string": ["0", "5", "-1", "70000"],
            r"": ["x1", "weight", "BNSD"],
        }
        return next(self.random.choice(values) for words, values in kinds.items() if re.search(words, code))
