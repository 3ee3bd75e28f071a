
// The trends of a history.
const { problems: details, strings, runs, marks } = data("index");
const lower = (...texts) => texts.join(" ").toLowerCase();
const rowsOf = (id) => $$(`#${id} tbody tr`);

const problems = rowsOf("problems").map((node, at) => {
  const cases = details[at].cases.map(([name, operator, message, run, count, results]) => (
    { name: strings[name], message: strings[message], run, count, results, text: lower(strings[name], strings[operator]) }
  ));
  const failures = [...cases[0].results].map((_, run) => sum(cases.map((item) => Number(item.results[run] === "x"))));
  $(".recent", node).dataset.value = sum(failures);
  const verdict = lower($(".title", node).textContent.split(" · ")[0], $(".owner", node).textContent);
  const shown = $$(".standing, .title, code, .label, .whole", node).map((part) => part.textContent);
  return { ...details[at], ...node.dataset, node, cases, failures, verdict, text: lower(...shown, ...Object.values(node.dataset)) };
});
const byFingerprint = new Map(problems.map((problem) => [problem.fingerprint, problem]));
const runRows = rowsOf("runs").map((node) => ({ node, text: lower(node.textContent) }));
const flakyRows = rowsOf("flaky").map((node) => (
  { node, name: $("a", node).textContent, problems: node.dataset.fingerprints.split(" ").map((each) => byFingerprint.get(each)) }
));
let matches = new Map();
let listed = [];

function strip(bars) {
  const recent = runs.slice(-bars.length);
  return element("span", { className: "strip" }, ...bars.map(([mark, title, style = ""], at) => (
    element("i", { className: "mark-" + mark, title: `${recent[at]} · ${title}`, style })
  )));
}

const failureStrip = ({ failures }) => strip(failures.map((count) => (
  [count ? "x" : "n", number(count), `height: ${count && 25 + (75 * count) / Math.max(...failures)}%`]
)));

function toProblem(problem) {
  const items = matches.get(problem);
  const item = named(items) || (items.length < problem.cases.length && items[0]);
  return { problem: problem.fingerprint, case: item ? item.name : "" };
}

// `sort=cases` is a column's own direction, and `sort=-cases` the opposite.
function sorted(table, rows) {
  const headings = $$("th", table);
  const column = headings.findIndex((heading) => heading.dataset.sort === (state.sort ?? "").replace(/^-/, ""));
  const isDown = column >= 0 && "down" in headings[column].dataset !== state.sort.startsWith("-");
  headings.forEach((heading, at) => {
    const { sort } = heading.dataset;
    leading($("a", heading), { sort: state.sort === sort ? "-" + sort : sort });
    heading.ariaSort = at !== column ? null : isDown ? "descending" : "ascending";
  });
  if (column < 0) return rows;
  const key = ({ node }) => node.cells[column].dataset.value ?? node.cells[column].textContent;
  const { compare } = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const rising = (one, other) => (Number.isNaN(one - other) ? compare(one, other) : one - other);
  return rows.slice().sort((one, other) => rising(key(one), key(other)) * (isDown ? -1 : 1));
}

function drawTable(id, view, rows, nodeOf) {
  const table = $("#" + id);
  countInTab(view, rows.length);
  if (!table?.parentNode.querySelector(".more")) return rows;
  const ordered = sorted(table, rows);
  paged(table.tBodies[0], $(".more", table.parentNode), ordered, nodeOf);
  $(".none", table.parentNode).hidden = rows.length > 0;
  return ordered;
}

function drawLists() {
  const terms = searchTerms();
  const found = problems.filter((problem) => ["owner", "cause"].every((name) => !state[name] || problem[name] === state[name]))
    .map((problem) => [problem, searched(problem, problem.cases, terms)]).filter(([, items]) => items);
  matches = new Map(found.filter(([problem]) => !state.state || problem.state === state.state));
  for (const tile of $$(".tile")) {
    const isChosen = tile.dataset.state === state.state;
    $("b", tile).textContent = number(found.filter(([problem]) => problem.state === tile.dataset.state).length);
    leading(tile, { state: isChosen ? "" : tile.dataset.state, view: "" }, isChosen);
  }
  listed = drawTable("problems", "", [...matches.keys()], (problem) => {
    leading($(".title", problem.node), toProblem(problem));
    $(".recent", problem.node).replaceChildren(failureStrip(problem));
    return problem.node;
  });
  drawTable("runs", "runs", runRows.filter((row) => state.view !== "runs" || terms.every((term) => row.text.includes(term))), (row) => row.node);
  const isLeft = (row) => row.problems.some((problem) => matches.get(problem)?.some((item) => item.name === row.name));
  drawTable("flaky", "flaky", flakyRows.filter(isLeft), (row) => {
    leading($("a", row.node), { problem: row.problems[0].fingerprint, case: row.name });
    return row.node;
  });
  drawChart();
}

// A click on a series, or on its name, filters the problems.
function drawChart() {
  const by = $$("a[data-by]").find((choice) => choice.dataset.by === state.by)?.dataset.by ?? "category";
  for (const choice of $$("a[data-by]")) leading(choice, { by: choice.dataset.by }, choice.dataset.by === by);
  for (const chart of $$("figure[data-by]")) chart.hidden = chart.dataset.by !== by;
  const filter = { category: "owner", cause: "cause", operator: "q" }[by];
  const parts = $$(`figure[data-by="${by}"] [data-key]`);
  const isAnyChosen = parts.some((part) => part.dataset.key && part.dataset.key === state[filter]);
  for (const part of parts) {
    const isChosen = part.dataset.key === state[filter];
    const changes = { [filter]: isChosen ? "" : part.dataset.key, view: "" };
    if (part.dataset.key) part.matches("a") ? leading(part, changes, isChosen) : (part.changes = changes);
    part.classList.toggle("dimmed", isAnyChosen && !isChosen);
  }
}

function casesCard(problem) {
  const table = $("#problem-cases").content.firstElementChild.cloneNode(true);
  const labels = $$("th", table).map((heading) => heading.textContent);
  const isAsked = (item) => item.name === state.case;
  const row = (item) => {
    const node = element("tr", { ariaCurrent: isAsked(item) ? "true" : null },
      element("td", { className: "name" }, item.name, element("code", { className: "clamped muted", title: item.message }, item.message)),
      element("td", {}, strip([...item.results].map((mark) => [mark, marks[mark]]))),
      element("td", { className: "number" }, number(item.count)),
      element("td", {}, runs[item.run]));
    for (const at of [2, 3]) node.cells[at].dataset.label = labels[at];
    return node;
  };
  const ordered = problem.cases.slice().sort((one, other) => isAsked(other) - isAsked(one));
  const [, more] = pagedIn(table.tBodies[0], ordered, row, 10);
  const legend = Object.entries(marks).flatMap(([mark, text]) => [element("span", { className: "key mark-" + mark }, text), " "]);
  return card(say("its_cases", { n: ordered.length }), table, more, element("p", { className: "small" }, ...legend));
}

function opened() {
  const problem = state.problem
    ? problems.find((each) => each.fingerprint.startsWith(state.problem))
    : problems.find((each) => each.cases.some((item) => item.name === state.case));
  if (!problem) return null;
  const { node, command } = problem;
  const evidence = findingCard(problem.finding, strings, {
    example: strings[problem.example],
    command,
    remarks: copies("dl > *", node),
    actions: [command && copyButton("copy_command", () => command), copyButton("copy_link", () => location.href)],
  });
  const body = [evidence, casesCard(problem)];
  evidence.append(...copies(".label", node));
  return {
    title: [$(".title", node).textContent, " ", ...copies(".standing .badge", node)],
    body: state.case ? body.reverse() : body,
    ...neighbours(listed, problem, toProblem),
  };
}

function best() {
  const problem = listed.find((each) => named(matches.get(each))) ?? (listed.length === 1 && listed[0]);
  return problem && toProblem(problem);
}

// On a phone the chart would push the problems off the first screen.
$("#charts")?.toggleAttribute("open", matchMedia("(min-width: 761px)").matches || location.hash.includes("by="));
countInTab("", problems.length);
start({ drawLists, opened, best, viewOnly: { sort: "" } });
