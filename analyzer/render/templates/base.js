"use strict";
// What both pages share. Log text reaches a page only as text nodes.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const copies = (selector, within) => $$(selector, within).map((node) => node.cloneNode(true));
const parsed = new Map();
const data = (id) => parsed.get(id) ?? parsed.set(id, JSON.parse($("#" + id).textContent)).get(id);
const { words, pageSize } = data("shared");
const number = (value) => value.toLocaleString("en");
const say = (key, values) => words[key].replace(/\{(\w+)\}/g, (_, name) => number(values[name]));
const sum = (values) => values.reduce((total, value) => total + value, 0);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const badge = (tone, text) => element("span", { className: "badge " + tone }, text);
const card = (title, ...content) => element("section", { className: "card" }, element("h4", {}, title), ...content);

// The address is the only state. Controls and links change it, and the page is drawn from it.
const CLOSED = { problem: "", case: "" };
const FILTERS = ["q", "owner", "cause", "operator", "state", "assignee"];
let state = {};
let page;
let drawn; // the address, but for what is open
let isTyping = false;
const isFiltered = () => FILTERS.some((name) => state[name]);
const searchTerms = () => (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);

function address(changes) {
  const entries = Object.entries({ ...state, ...changes }).filter(([, value]) => value);
  return "#" + new URLSearchParams(entries.sort(([one], [other]) => one.localeCompare(other)));
}

// Makes `node` a link to this page, with `changes` to the address.
function leading(node, changes, isCurrent) {
  node.changes = changes;
  node.href = address({ ...CLOSED, ...changes });
  node.ariaCurrent = isCurrent ? "true" : null;
  return node;
}

const link = (text, changes, isCurrent) => leading(element("a", {}, text), changes, isCurrent);

function go(changes, replace = false) {
  const target = address({ ...CLOSED, ...changes });
  if (target !== address({})) history[replace ? "replaceState" : "pushState"](null, "", target);
  const before = drawn;
  draw();
  // A new list is read from its start.
  const hidden = $("#bar").getBoundingClientRect().bottom - $("#content").getBoundingClientRect().top;
  if (drawn !== before && hidden > 1) scrollBy(0, -hidden);
}

function draw() {
  isTyping = false;
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (drawn !== address(CLOSED)) {
    drawn = address(CLOSED);
    drawControls();
    page.drawLists();
  }
  const asked = state.case || state.problem;
  const opened = asked && page.opened();
  $("#not-here").hidden = !asked || Boolean(opened);
  if (asked && !opened) $("#not-here").textContent = say("not_here", { name: asked });
  drawDetail(opened);
}

function drawControls() {
  for (const control of $$("input, select")) {
    const value = state[control.id] ?? "";
    // A link may come from another night's page, and name a choice that this one lacks.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    if (control.value !== value) control.value = value;
    control.classList.toggle("set", Boolean(value));
  }
  $("#unfold").classList.toggle("set", FILTERS.slice(1).some((name) => state[name]));
  $("#clear").disabled = !isFiltered();
  const view = $$("[data-view]").find((tab) => tab.dataset.view === state.view)?.dataset.view ?? "";
  for (const tab of $$("[data-view]")) leading(tab, { view: tab.dataset.view, ...page.viewOnly }, tab.dataset.view === view);
  for (const part of $$("[data-in]")) part.hidden = part.dataset.in !== view;
}

// Keeps a tab as wide as it has ever been, so that its neighbours stay where they are.
function countInTab(view, count) {
  const label = $(`[data-view="${view}"] small`);
  if (!label) return;
  label.textContent = number(count);
  label.style.minWidth = Math.max(parseInt(label.style.minWidth) || 0, label.textContent.length) + "ch";
}

// `opened`: the title, the body, and the links to its neighbours in the list.
function drawDetail(opened) {
  const dialog = $("#detail");
  if (!opened) return dialog.close();
  $("#detail-title").replaceChildren(...opened.title);
  $("#detail-body").replaceChildren(...opened.body.filter(Boolean));
  for (const side of ["previous", "next"]) {
    $("#" + side).disabled = !opened[side];
    $("#" + side).onclick = () => go(opened[side]);
  }
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement) || document.activeElement.disabled) $("#close").focus();
  $("#detail-body").scrollTop = 0;
}

function neighbours(items, item, changesFor) {
  const at = items.indexOf(item);
  const side = (step) => at >= 0 && items[at + step] && changesFor(items[at + step]);
  return { previous: side(-1), next: side(1) };
}

// Fills `parent` with the first of `items`; `button` adds more.
function paged(parent, button, items, nodeOf, first = pageSize) {
  let shown = 0;
  const add = (count) => {
    parent.append(...items.slice(shown, (shown += count)).map(nodeOf));
    button.hidden = shown >= items.length;
    button.textContent = say("show_more", { n: Math.max(items.length - shown, 0) });
  };
  parent.replaceChildren();
  button.onclick = () => add(5 * pageSize);
  add(first);
  return [parent, button];
}

const pagedIn = (parent, ...rest) => paged(parent, element("button", { className: "more" }), ...rest);

// The cases of a problem that a search means, or null if it does not mean the problem. A word that some of the cases
// have picks those; any other must be in the problem's own text.
function searched(problem, cases, terms) {
  for (const term of terms) {
    if (problem.verdict.includes(term)) continue;
    const having = cases.filter((item) => item.text.includes(term));
    if (having.length) cases = having;
    else if (!problem.text.includes(term)) return null;
  }
  return cases;
}

// The case whose very name was searched for, ahead of those whose names only contain it.
function named(cases) {
  const query = (state.q ?? "").trim();
  const lower = query.toLowerCase();
  return query && (cases.find((item) => item.name === query) ?? cases.find((item) => item.name.toLowerCase() === lower));
}

// `definition`: drawLists(), opened(), best() for Enter in the search box, and what in the address belongs to one view.
function start(definition) {
  page = definition;
  document.documentElement.classList.add("has-script");
  const measure = () => document.documentElement.style.setProperty("--bar-height", $("#bar").offsetHeight + "px");
  new ResizeObserver(measure).observe($("#bar"));
  measure();
  addEventListener("popstate", draw);
  addEventListener("click", (event) => {
    const changes = (event.target.closest("a") ?? event.target).changes;
    if (!changes || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  });
  // A browser leaves a focused control where it is if it counts as in view, even under the bar.
  $("#content").addEventListener("focusin", ({ target }) => {
    const hidden = $("#bar").getBoundingClientRect().bottom - target.getBoundingClientRect().top;
    if (hidden > 0 && target.matches(":focus-visible")) scrollBy(0, -hidden - 8);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea") || $("#detail").open) return;
    event.preventDefault();
    $("#q").select();
    $("#q").focus();
  });
  for (const select of $$("select")) select.onchange = () => go({ [select.id]: select.value });
  // One search is one step back, however many keys it took.
  $("#q").oninput = () => {
    go({ q: $("#q").value }, isTyping);
    isTyping = true;
  };
  $("#q").onblur = () => (isTyping = false);
  $("#q").onkeydown = (event) => {
    const best = event.key === "Enter" && !event.isComposing && state.q && page.best();
    if (!best) return;
    event.preventDefault(); // or the same key would press Close
    go(best);
  };
  $("#clear").onclick = () => go(Object.fromEntries(FILTERS.map((name) => [name, ""])));
  $("#unfold").onclick = ({ target }) => (target.ariaExpanded = String(target.ariaExpanded !== "true"));
  $("#close").onclick = () => go({});
  $("#detail").onclose = ({ target }) => !target.open && $("#not-here").hidden && go({}); // by Escape
  $("#detail").onmousedown = ({ target }) => target === $("#detail") && go({}); // on the backdrop
  draw();
}
