"""Reports built by hand, so that a renderer's test does not depend on the diagnosis."""

from analyzer.records.base import Line
from analyzer.records.commands import Rerun, TableCommand, shell_word
from analyzer.records.report import Case, Evidence, Finding, Group, Reading, Report, Run, Separator, Unread


def finding(fingerprint="f1", **fields):
    defaults = {
        "cause": "dtype_unsupported",
        "category": "operator",
        "operator_at_fault": True,
        "confidence": 0.9,
        "modes": ["cst"],
        "codes": ["EZ1001"],
        "evidence": [Evidence(role="root", file="console.log", line=7, text="Tensor self not implemented")],
        "summary": f"Problem {fingerprint} happened.",
        "reasoning": ["Eager passed."],
        "advice": ["Add the dtype."],
    }
    return Finding(fingerprint=fingerprint, **defaults | fields)


def case(name="add_001", *findings, **fields):
    defaults = {
        "api": "torch.add",
        "operator": "Add",
        "route": "e2e",
        "status": "failed" if findings else "passed",
        "modes": {"eager": "passed"} | {mode: "failed" for item in findings for mode in item.modes},
        "inputs": {"tensor_view_shapes": "((2, 3),)", "tensor_dtypes": "('int8',)"} if findings else {},
    }
    if findings and (route := fields.get("route", "e2e")):
        start, end = f"python3 -m ttk {route} -i", f"-o repro.csv -t {shell_word(name)}"
        defaults["reproduce"] = f"{start} cases.csv {end}"
        if inputs := fields.pop("inputs", defaults["inputs"]):
            defaults["inputs"] = {"testcase_name": name, "api_name": "torch.add"} | inputs
            defaults["from_table"] = TableCommand(kind=route, before=start, after=end)
        else:
            defaults["inputs"] = {}
    return Case(name=name, findings=list(findings), **defaults | fields)


def report(*cases, **fields):
    groups = {}
    for item in cases:
        for found in item.findings:
            shared = found.model_dump(include={"fingerprint", "cause", "category", "operator_at_fault", "confidence"})
            group = groups.setdefault(found.fingerprint, Group(cases=[], modes=found.modes, **shared))
            group.cases.append(item.name)
            if item.operator and item.operator not in group.operators:
                group.operators.append(item.operator)
    return Report(cases=list(cases), groups=list(groups.values()), **fields)


def saturated(text):
    """A report with `text` wherever a log, a case table or a file name can put something."""
    both = {"en": [text], "zh": [text]}
    found = finding(
        api=text,
        codes=[text],
        facts={"op": text},
        ranking=[Reading(cause="unknown", category="unknown", probability=0.1)],
        evidence=[Evidence(role="root", file=text, line=2, text=text), Evidence(file=text, line=3, text=text + "2")],
        surroundings=[Line(file=text, line=1, text=text)],
        summary=text,
        reasoning=[text],
        missing=[text],
        advice=[text, text + "2"],
        message=text,
    )
    details = dict.fromkeys(("api", "operator", "ttk_status", "dtypes", "shapes", "device"), text)
    result = report(
        case(text, found, notes=both, inputs={"tensor_view_shapes": text, "remark": text}, **details),
        case(text + "2", found.model_copy(update={"caused_by": text}), **details),
        case(text + "3", status="unverified", notes=both),
        run=Run(inputs=[text], soc=text, table=text, flags={"--plugin": text}, ticket={"cann版本": text}),
        unread=[Unread(file=text, reason=text)],
    )
    result.run.version_notes = both
    result.groups[0].known_issue = text
    result.groups[0].separators = [Separator(feature="dtype", operator=text, text={"en": text, "zh": text})]
    result.reruns = [Rerun(cases=[text], command=text)]
    result.run.rerun_of = text
    result.gone = [result.groups[0].model_copy(update={"fingerprint": "f0"})]
    return result
