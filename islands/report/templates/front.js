// The front and the search's progress. A view adds a function to `listeners` to show the chosen result.
const listeners = [];
let shown = null;

// The result that the address names, as in report.html#model=3.
function linked() {
  const at = Number(location.hash.match(/^#model=(\d+)$/)?.[1]);
  return at < data.rows.length ? at : null;
}

function show(chosen, isUsers = false) {
  byId("chosen").value = shown = chosen;
  for (const node of document.querySelectorAll("[data-result]")) {
    node.classList.toggle("chosen", Number(node.dataset.result) === chosen);
    node.setAttribute("aria-current", Number(node.dataset.result) === chosen);
  }
  if (byId("link")) fill(byId("link"), resultName(chosen)).href = `#model=${chosen}`;
  const row = document.querySelector("#front-table .chosen"), box = row?.closest(".scroll");
  if (row && (row.offsetTop < box.scrollTop + 60 || row.offsetTop > box.scrollTop + box.clientHeight - 30)) box.scrollTop = row.offsetTop - box.clientHeight / 2;
  for (const listener of listeners) listener(chosen, isUsers);
}

// Sections above change their height, so the page is moved to keep the `anchor` where it was.
function choose(chosen, anchor) {
  const before = anchor?.closest("#front-section, #responses-section")?.getBoundingClientRect().top;
  history.replaceState(history.state, "", `#model=${chosen}`);
  show(chosen, true);
  if (before !== undefined) scrollBy(0, anchor.closest("section").getBoundingClientRect().top - before);
}

function onKey(event, at) {
  const step = {ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1}[event.key], node = event.currentTarget;
  if (!step && event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  if (!step) return choose(at, node);
  const all = [...node.parentNode.querySelectorAll("[data-result]:not([hidden])")];
  all[all.indexOf(node) + step]?.focus();
}

const resultName = at => `${capital(data.noun)} ${at}${at === data.pick ? ", the pick" : ""}`;
const column = at => data.rows.map(row => row[at]);
const choosing = at => ({"data-result": at, tabindex: 0, onclick: event => choose(at, event.currentTarget), onkeydown: event => onKey(event, at)});
const mark = at => ({...choosing(at), class: "mark", role: "button", "aria-label": resultName(at)});
const hint = at => el("title", {}, data.columns.map((names, place) => `${names.join(" ").trim()}: ${short(data.rows[at][place])}`).join("\n"));

function scatter() {
  const xs = range(column(data.across)), [main, ...others] = data.up, isWhole = column(data.across).every(Number.isInteger);
  const byRoot = isWhole && xs[0] >= 0 && xs[0] < 5 && xs[1] > 35 && xs[1] < 2000;
  const xMarks = byRoot ? [0, 1, 5, 10, 20, 50, 100, 200, 500, 1000].filter(at => at >= xs[0] && at <= xs[1]).map(at => [at, short(at)]) : ticks(xs, Number(isWhole));
  const {figure, svg, x, y, line} = chart({xs, ys: range(data.up.flatMap(column), 0.07), height: 220, xMarks,
    xName: data.columns[data.across][0], yName: data.columns[main][0], across: byRoot ? Math.sqrt : Number});
  const points = at => data.rows.map(row => [row[data.across], row[at]]).sort((a, b) => a[0] - b[0]);
  for (const at of others) line(points(at), DASHED);
  line(points(main), {stroke: BLUE});
  data.rows.forEach((row, at) => {
    const place = {cx: x(row[data.across]), cy: y(row[main])};
    if (row[main] === null) return;
    if (at === data.pick) svg.append(el("circle", {...place, r: 8, class: "ring"}));
    svg.append(el("circle", {...place, r: 3.5, ...mark(at)}, hint(at)));
  });
  return [figure, key(data.up.filter(at => data.columns[at][1]).map(at => [at === main ? BLUE : GREY, data.columns[at][1]]))];
}

// Parallel axes, one below the other, so that any number of them fit any page.
function parallel() {
  const y = place => 24 + 42 * place, xs = data.up.map(at => scale(range(column(at)), 6, WIDTH - 6));
  const points = row => data.up.flatMap((at, place) => row[at] === null ? [] : [[xs[place](row[at]), y(place)]]);
  const label = (x, place, anchor, text) => el("text", {x, y: y(place) - 7, "text-anchor": anchor, class: "haloed"}, text);
  return el("figure", {}, picture(y(data.up.length - 1) + 10, "The front on parallel axes",
    data.rows.map((row, at) => el("polyline", {points: points(row).join(" "), ...mark(at)}, hint(at))),
    data.up.map((at, place) => {
      const known = column(at).filter(value => value !== null), [name, source] = data.columns[at];
      return [el("line", {class: "axis", x1: 6, x2: WIDTH - 6, y1: y(place), y2: y(place)}),
        label(0, place, "start", short(Math.min(...known), 3)), label(WIDTH, place, "end", short(Math.max(...known), 3)),
        label(WIDTH / 2, place, "middle", clipped(source ? `${name} (${source.replace("expected on ", "").replace("on the ", "")})` : name, 200))];
    }),
    points(data.rows[data.pick]).map(([cx, cy]) => el("circle", {cx, cy, r: 4, class: "ring"}))));
}

function frontTable() {
  const head = data.columns.map(([name, source], at) => heading(name.replaceAll("_", " "), source || view.measures?.[view.figures[at]][0], typeof data.rows[0][at] === "string" ? WORDS : {}));
  return wideTable({id: "front-table"}, [heading(data.noun), head], data.rows.map((row, at) => el("tr", choosing(at),
    cell(at === data.pick && el("span", {class: "badge"}, "pick"), at), row.map(value => typeof value === "string" ? words(value) : cell(short(value))))));
}

fill(byId("chosen"), data.rows.map((_, at) => el("option", {value: at}, resultName(at), view.models && `: ${view.models[at].size}`)));
byId("chosen").onchange = event => choose(Number(event.target.value));
onhashchange = () => linked() !== null && show(linked(), true);
// A link to a section leaves the address alone, which names the result.
for (const link of document.querySelectorAll("nav a")) link.onclick = event => {
  const section = document.querySelector(link.hash);
  event.preventDefault();
  section.tabIndex = -1;
  section.focus({preventScroll: true});
  section.scrollIntoView();
};

if (byId("front")) {
  if (data.up.length) fill(byId("front"), data.across === null ? parallel() : scatter());
  fill(byId("front-rows"), frontTable());
}

if (byId("progress") && data.epochs.length > 1) {
  const xs = range([0, ...data.epochs.map(epoch => epoch[0])]);
  const {figure, svg, x, y, line} = chart({xs, xMarks: ticks(xs, 1), height: 160,
    ys: range(data.epochs.map(epoch => epoch[1]), 0.08), xName: "evaluations", yName: "hypervolume"});
  line(data.epochs, {stroke: BLUE});
  if (data.epochs.length < 60) svg.append(...data.epochs.map(([a, b]) => el("circle", {cx: x(a), cy: y(b), r: 2.5, fill: BLUE})));
  fill(byId("progress"), figure);
}
