"use strict";
// Checked text enters the page only as text nodes and attribute values, never as markup.
const PAGE_SIZE = 30;
const VERDICTS = { s: ["✓", "supported"], c: ["✕", "contradicted"], u: ["?", "unsupported"] };
const SVG_TAGS = new Set(["svg", "g", "rect", "path", "text", "title"]);
const byId = (id) => document.getElementById(id);
const { rows, evidence } = JSON.parse(byId("data").textContent);

function make(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

function pressable(element, act) {
  element.setAttribute("tabindex", 0);
  element.setAttribute("role", "button");
  element.addEventListener("click", act);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  });
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const triple = (claim) => [claim.subject, claim.relation, claim.object].filter(Boolean).join(" → ");
const isFlagged = (value) => value.verdict !== "supported";

rows.forEach((row, index) => {
  row.id = String(row.id ?? index + 1);
  row.claims = row.claims.map(([subject, relation, object, start, end, verdict, reason, score, cited]) => (
    { subject, relation, object, start, end, verdict, reason, score, cited }
  ));
  row.flagged = row.claims.filter((claim) => claim.verdict !== "s");
  row.badCalls = row.calls.filter((call) => call.values.some(isFlagged));
  row.rank = row.error ? -1 : row.badCalls.length ? 0 : row.score ?? 2;
});
rows.sort((a, b) => a.rank - b.rank || b.flagged.length - a.flagged.length);

function drawScores() {
  const bins = Array(10).fill(0);
  for (const row of rows) if (row.score !== null) bins[Math.min(9, Math.floor(row.score * 10))] += 1;
  const tallest = Math.max(1, ...bins);
  const bars = bins.flatMap((count, bin) => {
    const height = (80 * count) / tallest;
    return [
      make("rect", { x: 12 + 30 * bin, y: 95 - height, width: 26, height }),
      make("text", { x: 25 + 30 * bin, y: 91 - height }, count ? String(count) : ""),
    ];
  });
  const ticks = [0, 0.5, 1].map((at) => make("text", { x: 10 + 300 * at, y: 109 }, String(at)));
  const label = `Responses in each tenth of the score, from 0 to 1: ${bins.join(", ")}`;
  byId("scores").append(make("svg", { viewBox: "0 0 320 112", role: "img", "aria-label": label }, bars, ticks));
}

function listMostFlagged(id, namesOf) {
  const counts = new Map();
  for (const row of rows) {
    for (const name of row.flagged.flatMap(namesOf)) if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  for (const [name, count] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, 6)) {
    const button = make("button", { type: "button" }, name);
    button.addEventListener("click", () => {
      byId("search").value = name;
      byId("filter").value = "flagged";
      refresh();
    });
    byId(id).append(make("li", {}, button, make("span", {}, String(count))));
  }
  if (!counts.size) byId(id).append(make("li", { class: "note" }, "None"));
}

function markedText(row, show) {
  const letters = Array.from(row.text); // offsets count code points, as Python's do
  const skips = row.skipped.map(([start, end, reason]) => ({ start, end, reason }));
  const text = make("p", { class: "text" });
  let read = 0;
  for (const span of [...row.flagged, ...skips].sort((a, b) => a.start - b.start)) {
    if (span.end <= read) continue;
    const words = letters.slice(Math.max(read, span.start), span.end).join("");
    text.append(letters.slice(read, span.start).join(""));
    text.append(span.verdict
      ? pressable(make("mark", { class: span.verdict, title: VERDICTS[span.verdict][1] }, words), () => show(span))
      : make("span", { class: "skipped", title: `Skipped: ${span.reason}` }, words));
    read = span.end;
  }
  text.append(letters.slice(read).join(""));
  return text;
}

// Subjects stand on the left and objects on the right, each once; every edge has a line of its own.
function drawGraph(row, show) {
  const middle = (index) => 20 + 34 * index;
  const column = (nameOf) => {
    const places = new Map();
    row.claims.forEach((claim, index) => places.has(nameOf(claim)) || places.set(nameOf(claim), middle(index)));
    return places;
  };
  const subjects = column((claim) => claim.subject);
  const objects = column((claim) => claim.object);
  const box = (x, y, width, name, length) => [
    make("title", {}, name),
    make("rect", { x, y: y - 13, width, height: 26, rx: 6 }),
    make("text", { x: x + 8, y: y + 4.5 }, clipped(name, length)),
  ];
  const nodes = (places, x) => [...places].filter(([name]) => name)
    .map(([name, y]) => make("g", { class: "node" }, box(x, y, 290, name, 40)));
  const edges = row.claims.map((claim, index) => {
    const [from, y, to] = [subjects.get(claim.subject), middle(index), objects.get(claim.object)];
    const [sign, verdict] = VERDICTS[claim.verdict];
    const parts = [
      claim.subject ? make("path", { d: `M292 ${from} C340 ${from} 340 ${y} 385 ${y}` }) : "",
      claim.object ? make("path", { d: `M675 ${y} C720 ${y} 720 ${to} 760 ${to}` }) : "",
      claim.object ? make("path", { class: "head", d: `M768 ${to} l-10 -5 v10 z` }) : "",
    ];
    const attributes = { class: `edge ${claim.verdict}`, "aria-label": `${verdict}: ${triple(claim)}` };
    claim.edge = make("g", attributes, parts, box(385, y, 290, `${sign} ${claim.relation}`, 40));
    return pressable(claim.edge, () => show(claim));
  });
  const size = { viewBox: `0 0 1060 ${middle(row.claims.length) - 14}`, role: "group", "aria-label": "Claim graph" };
  return make("div", { class: "graph" }, make("svg", size, edges, nodes(subjects, 2), nodes(objects, 768)));
}

function describe(claim) {
  const label = claim.verdict === "u" ? "Closest: " : "Evidence: ";
  const verdict = [VERDICTS[claim.verdict].join(" "), claim.reason].filter(Boolean).join(": ");
  return [
    make("p", {}, make("span", { class: "verdict" }, verdict), ` ${triple(claim)} `,
      make("span", { class: "note" }, `support ${claim.score.toFixed(2)}`)),
    ...claim.cited.map((index) => make("p", {}, label, evidence[index][0],
      make("span", { class: "note" }, ` (${evidence[index][1]})`))),
  ];
}

function describeCall(call) {
  const faults = call.values.filter(isFlagged);
  const note = (text) => make("span", { class: "note" }, text);
  const lines = faults.map(({ path, value, reason, closest, source }) => make("p", {},
    make("span", { class: "verdict" }, `? unsupported: ${reason}`), ` ${path && `${path} = `}${clipped(value, 320)} `,
    closest ? note(`closest: ${closest} (${source})`) : ""));
  return make("div", { class: `evidence call ${faults.length ? "u" : "s"}` },
    make("p", {}, note("Tool call: "), `${call.name} ${clipped(call.arguments, 320)}`), lines,
    call.skipped.length ? make("p", {}, note(`Skipped (free choice): ${clipped(call.skipped.join(", "), 320)}`)) : "");
}

function statusOf(row) {
  const kinds = [[row.flagged, row.claims, "claim"], [row.badCalls, row.calls, "tool call"]];
  const flagged = kinds.filter(([bad]) => bad.length).map(([bad, all, noun]) => `${bad.length} of ${counted(all.length, noun)}`);
  const checked = kinds.filter(([, all]) => all.length).map(([, all, noun]) => counted(all.length, noun));
  if (row.error) return ["error", "! not checked"];
  if (!flagged.length) return ["s", checked.length ? `✓ ${checked.join(" and ")} supported` : "no claims"];
  const worst = FILTERS.c(row) ? "c" : "u";
  return [worst, `${VERDICTS[worst][0]} ${flagged.join(" and ")} flagged`];
}

function card(row, index) {
  const panel = make("div", { class: "evidence", "aria-live": "polite" });
  const show = (claim) => {
    panel.className = `evidence ${claim.verdict}`;
    panel.replaceChildren(...describe(claim));
    for (const other of row.claims) other.edge?.setAttribute("aria-pressed", other === claim);
    if (panel.isConnected) panel.scrollIntoView({ block: "nearest" });
  };
  const [worst, status] = statusOf(row);
  const heading = make("h2", {}, make("span", {}, row.id), make("span", { class: `verdict ${worst}` }, status),
    make("span", { class: "note" }, row.error ?? (row.score === null ? "" : `score ${row.score.toFixed(2)}`)));
  const graph = make("details", {}, make("summary", {}, "Claim graph"));
  graph.addEventListener("toggle", () => graph.append(drawGraph(row, show)), { once: true });
  graph.open = index === 0;
  if (row.flagged.length) show(row.flagged.reduce((a, b) => (b.score < a.score ? b : a)));
  return make("article", {}, heading, markedText(row, show), panel, row.calls.map(describeCall),
    row.claims.length ? graph : "");
}

const FILTERS = {
  all: () => true,
  flagged: (row) => row.flagged.length + row.badCalls.length > 0,
  c: (row) => row.flagged.some((claim) => claim.verdict === "c"),
  u: (row) => row.badCalls.length > 0 || row.flagged.some((claim) => claim.verdict === "u"),
  error: (row) => row.error !== null,
  passed: (row) => !row.error && !FILTERS.flagged(row),
};
let matching = [];

function showMore() {
  const shown = byId("rows").childElementCount;
  const cards = matching.slice(shown, shown + PAGE_SIZE).map((row, index) => card(row, shown + index));
  byId("rows").append(...cards);
  byId("more").hidden = shown + PAGE_SIZE >= matching.length;
  return cards;
}

function refresh() {
  const sought = byId("search").value.trim().toLowerCase();
  const wordsOf = (row) => (row.words ??= [row.id, row.text, ...row.flagged.map(triple),
    ...row.calls.map((call) => `${call.name} ${call.arguments}`)].join("\n").toLowerCase());
  matching = rows.filter((row) => FILTERS[byId("filter").value](row) && (!sought || wordsOf(row).includes(sought)));
  byId("count").textContent = `${counted(matching.length, "response")}, worst first`;
  byId("rows").replaceChildren();
  showMore();
}

const total = (name) => rows.filter(FILTERS[name]).length.toLocaleString("en");
byId("totals").textContent = `${counted(rows.length, "response")}: ${total("passed")} passed, `
  + `${total("flagged")} flagged, ${total("error")} not checked. ✕ contradicted, ? unsupported, ✓ supported.`;
byId("summary").hidden = byId("controls").hidden = rows.length === 1;
drawScores();
listMostFlagged("entities", (claim) => [claim.subject]);
listMostFlagged("relations", (claim) => [claim.relation]);
byId("search").addEventListener("input", refresh);
byId("filter").addEventListener("change", refresh);
byId("more").addEventListener("click", () => showMore()[0].querySelector("mark, summary")?.focus());
refresh();
