// Builds elements. Strings only ever become text nodes, so names stay text.
"use strict";

const byId = id => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const dot = colour => el("span", { class: "dot", style: `background: ${colour}` });
const hint = (...text) => el("p", { class: "hint" }, text);
const notice = (...text) => el("p", { class: "notice" }, text);
const legend = entries =>
  el("div", { class: "legend" }, entries.map(([colour, name]) => el("span", {}, dot(colour), name)));

function table(heads, rows, attributesOf = () => ({})) {
  const line = (tag, cells, attributes) => el("tr", attributes, cells.map(cell => el(tag, {}, cell)));
  return el("div", { class: "scroll" }, el("table", {},
    el("thead", {}, line("th", heads, {})),
    el("tbody", {}, rows.map((cells, row) => line("td", cells, attributesOf(row))))));
}

const whole = number => Math.round(number).toLocaleString("en");
const counted = (number, thing) => `${whole(number)} ${thing}${number === 1 ? "" : thing.endsWith("x") ? "es" : "s"}`;
const signed = (number, digits) =>
  (+number.toFixed(digits) > 0 ? "+" : +number.toFixed(digits) < 0 ? "−" : "") + Math.abs(number).toFixed(digits);
const percent = share => (share > 0.999 ? "> 99.9%" : `${(100 * share).toFixed(1)}%`);
const unit = (number, digits, name) => (number === undefined ? "–" : `${number.toFixed(digits)} ${name}`);

function clock(ms, tenths = true) {
  const all = Math.floor(Math.max(ms, 0) / 100), two = number => String(Math.floor(number)).padStart(2, "0");
  const minutes = all >= 36000 ? `${Math.floor(all / 36000)}:${two(all / 600 % 60)}` : Math.floor(all / 600);
  return `${minutes}:${two(all / 10 % 60)}${tenths ? `.${all % 10}` : ""}`;
}
