"""Each finding of an audit, drafted as an issue in the form that the CANN community uses."""

from analyzer.contracts.document import Audit
from analyzer.contracts.findings import Difference
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say
from analyzer.render.contracts import across_products, summary
from analyzer.render.markup import code, fenced, prose

_SECTIONS = {"期望": "expected", "影响": "impact", "建议": "advice"}


def _issue(drift: Difference, products: str, lang: Lang) -> str:
    label = "Bug-Report|缺陷反馈" if drift.kind == "promotion_mismatch" else "Documentation|文档反馈"
    heading = prose(f"{drift.api} {drift.sentence('title', lang, products)}")
    blocks = [f"## [{label}]: {heading}", "### 现象"]
    blocks.append(prose(f"{drift.api}: {drift.explained(lang, products)}"))
    for line in drift.evidence:
        blocks += [code(f"{line.file}:{line.line}"), fenced([line.text])]
    blocks.append(say("contracts.report.static")[lang])
    for title, part in _SECTIONS.items():
        blocks += [f"### {title}", prose(drift.sentence(part, lang, products))]
    return "\n\n".join(blocks)


def render_issues(result: Audit, lang: Lang) -> str:
    issues = [_issue(drift, products, lang) for drift, products in across_products(result)]
    return "\n\n---\n\n".join([*issues, fenced(list(summary(result, lang)))])
