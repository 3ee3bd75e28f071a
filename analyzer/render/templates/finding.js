
// A finding in full, from the data of page_findings.py.
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page served over plain http, as build servers often do, has no navigator.clipboard.
    const focused = document.activeElement;
    const area = $("#detail").appendChild(element("textarea", { value: text, style: "position: fixed; opacity: 0" }));
    area.select();
    const done = document.execCommand("copy");
    area.remove();
    focused.focus({ preventScroll: true });
    return done;
  }
}

function copyButton(kind, text) {
  const labels = [kind, "copied", "not_copied"].map((key) => element("span", {}, words[key]));
  const button = element("button", { className: "copy " + kind }, ...labels);
  button.onclick = async () => {
    const outcome = (await copy(text())) ? "copied" : "refused";
    button.classList.add(outcome);
    setTimeout(() => button.classList.remove(outcome), 1500);
  };
  return button;
}

const definitions = (rows, strings) => rows.flatMap(([label, text, isCode], at) => [
  element("dt", {}, rows[at - 1]?.[0] === label ? "" : strings[label]),
  element("dd", { className: isCode ? "code" : "" }, strings[text]),
]);

function excerpt([file, lines], strings) {
  const rows = lines.map(([line, role, text], at) => {
    const gap = at && line > lines[at - 1][0] + 1 ? " gap" : "";
    const row = element("div", { className: role + gap }, strings[text]);
    row.dataset.line = line;
    return row;
  });
  const style = `--digits: ${String(lines.at(-1)[0]).length}ch`;
  return [element("h4", {}, `${words.evidence} · ${strings[file]}`), element("pre", { className: "excerpt", style }, ...rows)];
}

// `remarks` are terms and definitions about the whole problem.
function findingCard(finding, strings, { prefix = "", example = "", actions = [], remarks = [], caseRows = [], command = "" }) {
  const [file, lines] = finding.excerpts[0];
  const [line, , root] = lines.find(([, role]) => role === "root");
  const rows = [...definitions(finding.rows, strings), ...remarks];
  return element("section", { className: "finding card edged " + finding.category },
    element("header", {},
      element("h3", {}, prefix + strings[finding.cause], " ", element("small", {}, `(${strings[finding.certainty]})`)),
      badge("", strings[finding.owner]), element("small", {}, strings[finding.blame])),
    element("pre", { className: "root-line", title: words.root }, strings[root]),
    element("p", { className: "place" }, example && example + " · ", `${strings[file]}:${line}`),
    element("p", {}, strings[finding.summary]),
    finding.figure && element("figure", { innerHTML: finding.figure }), // our own drawing, of numbers only
    element("div", { className: "actions" }, ...actions),
    element("dl", {}, ...rows, ...definitions(finding.facts, strings)),
    ...(caseRows.length ? [element("h4", {}, words.this_case), element("dl", {}, ...definitions(caseRows, strings))] : []),
    ...(command ? [element("h4", {}, words.reproduce), element("pre", { className: "command" }, command)] : []),
    ...finding.excerpts.flatMap((each) => excerpt(each, strings)));
}
