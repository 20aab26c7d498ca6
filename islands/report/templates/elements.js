// Elements, numbers and tables. Text only ever enters as a text node, so no name can become markup.
const BLUE = "#1f5fa8", GREY = "#8a94a3", RED = "#c2492f";
const SVG_TAGS = new Set(["svg", "g", "line", "polyline", "polygon", "circle", "rect", "text", "title"]);
const COLUMNS_ON_PAPER = 8;
const byId = id => document.getElementById(id);
const sum = numbers => numbers.reduce((total, each) => total + each, 0);

function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return node;
}

// Hides a section that the chosen result has nothing for, and the link to it.
function showSection(id, isShown) {
  for (const node of document.querySelectorAll(`#${id}, nav a[href="#${id}"]`)) node.hidden = !isShown;
  return isShown;
}

function short(value, digits = 4) {
  if (typeof value !== "number") return value ?? "";
  if (Math.abs(value) >= 1e15) return value.toPrecision(digits);
  if (Number.isInteger(value) || Math.abs(value) >= 10 ** digits) return (Math.round(value) + 0).toLocaleString("en");
  return String(Number(value.toPrecision(digits)));
}

// With its final zeros, so that the figures of a column line up.
const aligned = value => Math.abs(value) >= 1e-4 && Math.abs(value) < 999 ? value.toPrecision(3) : short(value, 3);
const signed = (value, digits) => (value > 0 ? "+" : "") + short(value, digits);
const percent = share => `${(100 * share).toFixed(1)}%`;
const counted = (count, noun) => `${short(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = text => text[0].toUpperCase() + text.slice(1);
const small = (...text) => el("p", {class: "small"}, text);
const swatch = colour => el("span", {class: "swatch", style: `background: ${colour}`});
const keyEntries = entries => entries.map(([colour, text]) => el("span", {}, swatch(colour), text));
const key = entries => el("div", {class: "key"}, keyEntries(entries));
const meter = parts => el("div", {class: "meter"},
  parts.map(([share, colour]) => el("span", {style: `width: ${100 * share}%; background: ${colour}`})));
const words = (...content) => el("td", {class: "words"}, content);
const cell = (...content) => el("td", {}, content);
const heading = (name, below, attributes = {}) => el("th", attributes, name, below && el("small", {}, below));
const WORDS = {class: "words"};

const tableParts = (head, rows) => [el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows)];

// On screen it scrolls sideways. Paper cannot, so there it is cut into several tables that each repeat the first column.
function wideTable(attributes, head, rows) {
  const table = el("table", attributes, tableParts(head, rows)), count = table.rows[0].cells.length - 1;
  if (count <= COLUMNS_ON_PAPER) return el("div", {class: "scroll"}, table);
  const size = Math.ceil(count / Math.ceil(count / COLUMNS_ON_PAPER));
  const part = (row, start) => [row.cells[0], ...[...row.cells].slice(start, start + size)].map(each => each.cloneNode(true));
  return [el("div", {class: "scroll on-screen"}, table), Array.from({length: Math.ceil(count / size)}, (_, at) =>
    el("table", {class: "on-paper"}, tableParts(part(table.rows[0], 1 + at * size), rows.map(row => el("tr", {}, part(row, 1 + at * size))))))];
}

// The browser would put back a control's earlier entry without telling the page, so the page keeps entries itself.
const remembered = name => history.state?.[name];
const remember = (name, value) => history.replaceState({...history.state, [name]: value}, "");

function selector(attributes, options, chosen, changed) {
  return el("select", {...attributes, autocomplete: "off", onchange: event => changed(event.target.selectedIndex)},
    options.map((text, at) => el("option", at === chosen ? {selected: ""} : {}, text)));
}
