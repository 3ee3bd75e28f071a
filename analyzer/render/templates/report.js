
// The report of one run.
const NAMES_ON_CARD = 3;
const BARS = 8;
const FULL_FINDINGS = 3;
const MODE_RESULTS = { p: ["passed", "✓"], f: ["failed", "✗"], u: ["unknown", "?"] };
const index = data("index");

function cardText(node) {
  const copy = node.cloneNode(true);
  for (const part of $$(".names, .open, dt:not(.size), svg", copy)) part.remove();
  return copy.textContent.toLowerCase();
}

const problems = $$("#problems > article").map((node, at) => {
  const facts = index.problems[at];
  const title = $(".title", node).textContent;
  const text = [cardText(node), facts.fingerprint, facts.codes, facts.cause, facts.owner, ...facts.assignee].join(" ");
  const verdict = `${title.replace(/^\d+\. /, "")} ${$(".badge", node).textContent}`.toLowerCase();
  return { ...facts, node, title, verdict, text: text.toLowerCase(), size: $(".size", node).textContent, cases: [] };
});
const cases = index.cases.map(([name, operator, api, status, flaky, modes, numbers], at) => {
  const item = { at, name, operator, api, status, flaky, modes, text: `${name} ${operator} ${api}`.toLowerCase() };
  item.problems = numbers.map((each) => problems[each - 1]);
  for (const problem of new Set(item.problems)) problem?.cases.push(item);
  return item;
});
for (const problem of problems) {
  const lead = cases[problem.lead];
  problem.cases.sort((one, other) => (other === lead) - (one === lead));
}
const gone = $$("#gone li").map((node, at) => {
  const facts = index.gone[at];
  return { ...facts, node, text: [node.textContent, ...facts.cases, ...facts.operators].join(" ").toLowerCase() };
});
let matches = new Map(); // for each problem that the filters leave, in the order shown, its cases that they leave
let listed = []; // the rows of the table of cases

const toCase = (item, problem) => ({ problem: problem?.fingerprint, case: item.name });
const allows = (filters, problem) =>
  ["owner", "cause", "state", "assignee"].every((name) => !filters[name] || problem[name].includes(filters[name]));
const ofOperator = (filters, items) => (filters.operator ? items.filter((item) => item.operator === filters.operator) : items);

function matching(filters) {
  const terms = searchTerms();
  const found = problems.filter((problem) => allows(filters, problem))
    .map((problem) => [problem, ofOperator(filters, searched(problem, problem.cases, terms) ?? [])]);
  return new Map(found.filter(([, items]) => items.length));
}

function matchingCases() {
  const [terms, hit] = [searchTerms(), new Set([...matches.values()].flat())];
  const isFree = (item) => !item.problems.some(Boolean) && allows(state, { owner: [], cause: [], state: [], assignee: [] });
  return ofOperator(state, cases).filter((item) => hit.has(item) || (isFree(item) && terms.every((term) => item.text.includes(term))));
}

// A problem opens on the case that the filters leave, which need not be its first.
function toProblem(problem) {
  const items = matches.get(problem);
  const item = named(items) || items[0];
  return item === problem.cases[0] && !state.q ? { problem: problem.fingerprint } : toCase(item, problem);
}

function names(items, most, problem, rest) {
  const first = named(items);
  const shown = (first ? [first, ...items.filter((item) => item !== first)] : items).slice(0, most);
  const links = shown.flatMap((item) => [words.list, link(item.name, toCase(item, problem))]).slice(1);
  const more = Object.assign(link(say("more", { n: items.length - most }), rest), { className: "rest" });
  return items.length > most ? [...links, " ", more] : links;
}

function problemCard(problem) {
  const [items, { node }] = [matches.get(problem), problem];
  for (const opener of $$(".title, .open", node)) leading(opener, toProblem(problem));
  const isWhole = items.length === problem.cases.length;
  $(".size", node).textContent = isWhole ? problem.size : say("some_cases", { n: items.length, all: problem.cases.length });
  const rest = { view: "cases", q: `${state.q ?? ""} ${problem.fingerprint}`.trim() };
  $(".names", node).replaceChildren(...names(items, NAMES_ON_CARD, problem, rest));
  return node;
}

const statusBadges = (item) => [badge(item.status, words[item.status]), ...(item.flaky ? [" ", badge("flaky", words.flaky)] : [])];

function caseRow(item) {
  const cell = (className, ...content) => element("td", { className }, ...content);
  const modes = [...item.modes].map((letter, at) => {
    const [status, sign] = MODE_RESULTS[letter] ?? ["", ""];
    const node = Object.assign(cell("mode " + status, sign), { title: words[status] ?? "" });
    node.dataset.label = index.modes[at];
    return node;
  });
  const own = item.problems.filter(Boolean);
  const links = own.slice(0, FULL_FINDINGS).map((problem) => link(problem.title, toCase(item, problem)));
  const rest = own.length > links.length && link(say("more", { n: own.length - links.length }), toCase(item));
  const hasSubject = $("#cases thead tr").cells.length > modes.length + 3;
  return element("tr", {}, cell("name", link(item.name, toCase(item))), hasSubject && cell("subject", item.operator || item.api),
    cell("whole", ...statusBadges(item)), ...modes, cell("problems", ...links, rest));
}

// Failed cases for each value of a filter. The filter's own choice is left out, so that its other bars stay to be chosen.
function tally(name, filters) {
  const sets = new Map();
  for (const [problem, items] of matching({ ...filters, [name]: "" })) {
    for (const item of items) {
      const value = name === "operator" ? item.operator : problem[name][0];
      if (value && item.status === "failed") (sets.get(value) ?? sets.set(value, new Set()).get(value)).add(item);
    }
  }
  return new Map([...sets].map(([value, set]) => [value, set.size]));
}

// A chart keeps its height whatever is chosen, so that no bar moves away under the pointer.
function drawChart(chart) {
  const name = chart.dataset.chart;
  const labels = new Map([...($("#" + name)?.options ?? [])].map((option) => [option.value, option.text]));
  const counts = tally(name, state);
  chart.values ??= [...new Set(problems.flatMap((problem) => (name === "operator" ? problem.cases.map((item) => item.operator) : problem[name])))].filter(Boolean);
  const count = (value) => counts.get(value) ?? 0;
  const values = chart.values.slice().sort((one, other) => count(other) - count(one)).slice(0, BARS + (name === "owner"));
  chart.parentNode.hidden = !values.length;
  while (chart.children.length < values.length) chart.append(element("a", {}));
  values.forEach((value, at) => {
    const bar = leading(chart.children[at], { [name]: state[name] === value ? "" : value }, state[name] === value);
    bar.className = (name === "owner" ? value : "neutral") + (count(value) ? "" : " none");
    bar.title = labels.get(value);
    const style = `width: ${count(value) && Math.max(2, (100 * count(value)) / count(values[0]))}%`;
    bar.replaceChildren(element("span", {}, labels.get(value)), element("i", { style }), element("b", {}, number(count(value))));
  });
}

function countsOf(found, left, unnamed) {
  const fresh = left.filter((problem) => problem.state.includes("new"));
  const counts = { problems: left.length, new: fresh.length, cases: found.length + sum(Object.values(unnamed)), ...unnamed };
  for (const { status } of found) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

const totals = countsOf(cases, problems, index.unnamed);

function drawCounts(found) {
  const counts = isFiltered() ? countsOf(found, [...matches.keys()], {}) : totals;
  for (const tile of $$(".tile")) {
    const key = tile.dataset.count;
    $("b", tile).replaceChildren(number(counts[key] ?? 0), isFiltered() ? element("small", {}, " / " + number(totals[key])) : "");
    const changes = {
      problems: { view: "", status: "" },
      new: { view: "", status: "", state: state.state === "new" ? "" : "new" },
      cases: { view: "cases", status: "" },
    }[key] ?? { view: "cases", status: key };
    leading(tile, changes, key === state.status || key === state.state);
  }
  countInTab("", matches.size);
  countInTab("cases", state.status ? listed.length : counts.cases);
}

function drawGone() {
  const terms = searchTerms();
  const left = gone.filter((problem) => allows(state, problem) && terms.every((term) => problem.text.includes(term))
    && (!state.operator || problem.operators.includes(state.operator)));
  if (!gone.length) return 0;
  $("#gone ul").replaceChildren(...left.map((problem) => problem.node));
  $("#gone small").textContent = number(left.length);
  $("#gone").hidden = !left.length;
  return left.length;
}

function drawLists() {
  const rank = {
    size: ([, items]) => -items.length,
    new: ([problem]) => -problem.state.includes("new"),
  }[["size", "new"].find((order) => order === state.sort)];
  matches = new Map([...matching(state)].sort((one, other) => (rank ? rank(one) - rank(other) : 0)));
  const found = matchingCases();
  listed = found.filter((item) => !state.status || item.status === state.status || (state.status === "flaky" && item.flaky));
  paged($("#problems"), $("#more-problems"), [...matches.keys()], problemCard);
  paged($("#cases tbody"), $("#more-cases"), state.view === "cases" ? listed : [], caseRow);
  // A case that did not fail is on no card, yet a search for it must lead somewhere.
  const cardless = state.q && !matches.size ? found : [];
  $("#found").replaceChildren(...names(cardless, 10, null, { view: "cases" }), ...(cardless.length === 1 ? [" ", ...statusBadges(cardless[0])] : []));
  $("#found").hidden = !cardless.length;
  $("#no-problems").hidden = Boolean(drawGone() + matches.size + cardless.length) || !isFiltered();
  $("#no-cases").hidden = listed.length > 0 || !isFiltered();
  if (problems.length) $("#importance").hidden = Boolean(rank) || matches.size < 2;
  $$("[data-chart]").forEach(drawChart);
  drawCounts(found);
}

const downloads = new Map();

function downloadLink([name, table], at, tables) {
  if (!downloads.has(name)) downloads.set(name, URL.createObjectURL(new Blob([table], { type: "text/csv" })));
  const label = words.case_table + (tables.length > 1 ? ` ${at + 1}` : "");
  return element("a", { className: "button table", download: name, title: name, href: downloads.get(name) }, label);
}

function linkList(title, items, linkOf) {
  const longest = Math.max(...items.slice(0, pageSize).map((item) => (item.name ?? item.title).length));
  return card(title, ...pagedIn(element("div", { className: "links", style: `--column: ${longest + 4}ch` }), items, linkOf, 30));
}

// The case's other problems are further down, where they would be missed.
function alsoRow(item, shown) {
  const others = item.problems.filter((problem) => problem && problem !== shown).slice(0, FULL_FINDINGS);
  const links = others.flatMap((problem) => [words.list, link(problem.title, toCase(item, problem))]).slice(1);
  return others.length ? [element("dt", {}, words.also), element("dd", {}, ...links)] : [];
}

function opened() {
  const asked = state.problem && (problems.find((each) => each.fingerprint === state.problem)
    ?? problems.find((each) => each.fingerprint.startsWith(state.problem)));
  // Cases that share a name have their chip or inputs after it, in brackets.
  const item = !state.case ? asked?.cases[0]
    : cases.find((each) => each.name === state.case) ?? cases.find((each) => each.name.startsWith(state.case + " ["));
  if (!item) return null;
  const { cases: details, strings } = data("block-" + Math.floor(item.at / index.blockSize));
  const [rows, command, findings] = details[item.at % index.blockSize];
  const first = Math.max(item.problems.indexOf(asked), 0);
  const order = findings.length ? [first, ...[...findings.keys()].filter((at) => at !== first)] : [];
  const sections = order.slice(0, FULL_FINDINGS).map((at) => {
    const problem = item.problems[at];
    const [ticket, tables = {}] = data("tickets")[problem?.fingerprint] ?? [];
    const here = () => location.href.split("#")[0] + "#" + new URLSearchParams(Object.entries(toCase(item, problem)).filter(([, value]) => value));
    return findingCard(findings[at], strings, {
      prefix: problem ? `${problems.indexOf(problem) + 1}. ` : "",
      ...(at === first && { command, caseRows: rows }),
      remarks: [...(problem ? copies(".remark", problem.node) : []), ...(at === first ? alsoRow(item, problem) : [])],
      actions: [
        command && copyButton("copy_command", () => command),
        ticket && copyButton("copy_ticket", () => ticket),
        ...Object.entries(tables).map(downloadLink),
        copyButton("copy_link", here),
      ],
    });
  });
  const problem = item.problems[first];
  const others = order.slice(FULL_FINDINGS).map((at) => item.problems[at]).filter(Boolean);
  return {
    title: [item.name, " ", ...statusBadges(item), " ", element("small", {}, [item.operator, item.api].filter(Boolean).join(" · "))],
    body: [
      sections[0] ?? card(words.this_case, rows.length ? element("dl", {}, ...definitions(rows, strings)) : words[item.status]),
      problem?.cases.length > 1 && linkList(say("its_cases", { n: problem.cases.length }), problem.cases,
        (each) => link(each.name, toCase(each, problem), each === item)),
      ...sections.slice(1),
      others.length > 0 && linkList(say("other_problems", { n: others.length }), others, (each) => link(each.title, toCase(item, each))),
    ],
    ...(state.view === "cases" ? neighbours(listed, item, (each) => toCase(each)) : neighbours([...matches.keys()], problem, toProblem)),
  };
}

function best() {
  const item = named(cases) || (listed.length === 1 && listed[0]);
  if (item) return toCase(item, item.problems.find((problem) => matches.has(problem)));
  return matches.size === 1 && toProblem([...matches.keys()][0]);
}

// Beside the list the charts are always shown. Above it they would push the problems off a phone's first screen.
const beside = matchMedia("(min-width: 1001px)");
beside.onchange = () => $("#charts")?.toggleAttribute("open", beside.matches);
beside.onchange();
countInTab("", totals.problems);
countInTab("cases", totals.cases);
start({ drawLists, opened, best, viewOnly: { status: "" } });
