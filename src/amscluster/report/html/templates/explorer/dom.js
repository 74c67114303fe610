// What every view builds with. Users' text only ever becomes text nodes.
const find = (selector) => document.querySelector(selector);
const say = (english, chinese) => (document.documentElement.lang === "en" ? english : chinese);
const number = (value) => value.toLocaleString("en");
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const documentsIn = (count) => say(`${number(count)} document${count === 1 ? "" : "s"}`, `${number(count)} 篇文档`);

// `kind` is a tag and its classes, as in "a.headline". Children that are falsy are left out.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function button(label, onclick) {
  return Object.assign(element("button", label), { onclick });
}

function path(attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", "path");
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function chip(topic) {
  const node = element("span.chip", topic.id < 0 ? "–" : `${topic.id}`);
  node.style.setProperty("--c", topic.colour);
  return node;
}

function sourceLink(url) {
  if (!/^https?:\/\/[^\0-\x1f]+$/i.test(url.trim())) return null;
  const link = element("a.source", say("Original page ↗", "原文链接 ↗"));
  return Object.assign(link, { href: url.trim(), target: "_blank", rel: "noopener noreferrer" });
}

// A function to await in a long loop, so that the page goes on answering.
function breather() {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < 25) return;
    // Unlike a timer, a message is not held back in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    since = performance.now();
  };
}
