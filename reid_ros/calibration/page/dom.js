// Builds elements. Strings become text nodes, so no name from a file is ever read as markup.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => document.querySelectorAll(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** With a capital, and no line break before a unit. */
export const sentence = (text) =>
  text && text[0].toUpperCase() + text.slice(1).replace(/(\d) (m|px)\b/g, "$1\u00a0$2");
