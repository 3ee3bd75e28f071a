"use strict";
// Log text reaches the page only as text nodes.
const $ = (selector) => document.querySelector(selector);
const parsed = new Map();
const data = (id) => parsed.get(id) ?? parsed.set(id, JSON.parse($("#" + id).textContent)).get(id);
const { words, chunk, pageSize } = data("index");
const cases = data("index").cases.map(([name, subject, status, modes, problems], at) => (
  { at, name, subject, status, modes, problems, text: `${name} ${subject}`.toLowerCase() }
));
const groups = [...$("#groups").children].map((card) => ({ card, cases: [] }));
for (const item of cases) for (const number of item.problems) groups[number - 1]?.cases.push(item);
const shown = { groups: pageSize, cases: pageSize };

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const badge = (status) => element("span", { className: "badge " + status }, words[status]);
const chosen = (id) => $("#" + id)?.value ?? "";

// Not the card's few case names, or searching for one of them would select all the others.
function groupText(group) {
  if (group.text === undefined) {
    const { card } = group;
    const parts = [card.firstElementChild.firstChild, ...card.querySelectorAll("p, pre, .badge, .remark")];
    group.text = [...parts.map((node) => node.textContent), ...Object.values(card.dataset)].join(" ").toLowerCase();
  }
  return group.text;
}

function applyFilters() {
  const terms = chosen("search").toLowerCase().split(/\s+/).filter(Boolean);
  const [owner, cause, state, status] = ["owner", "cause", "state", "status"].map(chosen);
  const allowed = ({ card: { dataset } }) =>
    (!owner || dataset.owner === owner) && (!cause || dataset.cause === cause) && dataset.state.includes(state);
  const matches = (item, group) =>
    terms.every((term) => item.text.includes(term) || (group && groupText(group).includes(term)));

  let count = 0;
  for (const group of groups) {
    const found = allowed(group) && group.cases.some((item) => matches(item, group));
    group.card.hidden = !found || ++count > shown.groups;
  }
  $("#no-groups").hidden = count > 0 || !groups.length;
  $("#more-groups").hidden = count <= shown.groups;

  const rows = cases.filter((item) => {
    if (status && item.status !== status) return false;
    const own = item.problems.map((number) => groups[number - 1]).filter(Boolean);
    if (!own.length) return !(owner || cause || state) && matches(item);
    return own.some((group) => allowed(group) && matches(item, group));
  });
  $("#matrix tbody").replaceChildren(...rows.slice(0, shown.cases).map(matrixRow));
  $("#case-count").textContent = `${rows.length} / ${cases.length}`;
  $("#more-cases").hidden = rows.length <= shown.cases;
}

function matrixRow(item) {
  const opener = (label, problem) => element("button", { onclick: () => openCase(item, problem) }, label);
  const cells = [[opener(item.name)], [item.subject], [badge(item.status)]];
  for (const mode of item.modes) cells.push(mode ? [badge(mode)] : []);
  cells.push(item.problems.filter(Boolean).flatMap((number) => [opener("#" + number, number), " "]));
  return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page served over plain http, as build servers often do, has no navigator.clipboard.
    const area = $("#detail").appendChild(element("textarea", { value: text }));
    area.select();
    const done = document.execCommand("copy");
    area.remove();
    if (!done) throw new Error("the browser refused to copy");
  }
}

function copyButton(kind, text) {
  const button = element("button", { className: kind }, words[kind]);
  button.onclick = async () => {
    await copy(text());
    button.textContent = words.copied;
    setTimeout(() => (button.textContent = words[kind]), 1500);
  };
  return button;
}

function openCase(item, problem) {
  const { cases: details, strings } = data("block-" + Math.floor(item.at / chunk));
  const { rows, command, findings } = details[item.at % chunk];
  const definitions = (pairs) => element("dl", {}, ...pairs.flatMap(([label, text], at) => [
    element("dt", {}, pairs[at - 1]?.[0] === label ? "" : strings[label]),
    element("dd", {}, strings[text]),
  ]));
  const excerpt = ([file, lines]) => [
    element("h4", {}, `${words.evidence} · ${strings[file]}`),
    element("pre", { className: "excerpt" }, ...lines.map(([number, role, text], at) => {
      const gap = at && number > lines[at - 1][0] + 1 ? " gap" : "";
      const line = element("div", { className: role + gap }, strings[text]);
      line.dataset.line = number;
      return line;
    })),
  ];
  const sections = findings.map((finding) => {
    const heading = element("h3", {}, strings[finding.verdict]);
    if (finding.ticket !== null) heading.append(copyButton("copy_ticket", () => data("tickets")[finding.ticket]));
    if (command) heading.append(copyButton("copy_command", () => command));
    return element("section", { className: "card edged " + finding.owner }, heading,
      element("p", {}, strings[finding.summary]), definitions(finding.rows), ...finding.excerpts.flatMap(excerpt));
  });
  // The finding that was asked for comes first.
  sections.unshift(...sections.splice(Math.max(item.problems.indexOf(problem), 0), 1));
  const title = element("h2", {}, item.name, " ", badge(item.status), " ", element("small", {}, item.subject));
  const reproduction = command ? [element("h4", {}, words.reproduce), element("pre", {}, command)] : [];
  $("#detail > div").replaceChildren(title, definitions(rows), ...reproduction, ...sections);
  $("#detail").showModal();
  $("#detail").scrollTop = 0;
}

$("#groups").onclick = ({ target: { dataset } }) => {
  if (dataset.case) openCase(cases[dataset.case], Number(dataset.problem));
};
for (const kind of ["groups", "cases"]) {
  $("#more-" + kind).onclick = () => {
    shown[kind] += 5 * pageSize;
    applyFilters();
  };
}
for (const control of document.querySelectorAll("input, select")) {
  control.oninput = control.onchange = ({ type }) => {
    if (type === "change" && control.type === "search") return; // fired on blur: it would swallow a click on a row
    shown.groups = shown.cases = pageSize;
    applyFilters();
  };
}
$("#filters").hidden = $("#matrix").hidden = false;
applyFilters();
