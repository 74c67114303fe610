// The selection lives in the address, so that Back, a reload and a bookmark all keep it.
const LEVELS = ["topic", "subtopic", "story"];
const FLAGS = ["corrected", "moved"]; // each keeps the rows that its column flags
const FILTERS = ["q", ...run.filters, ...LEVELS, ...FLAGS, "from", "to", "fit", "unfit", "latest"];
const NO_NODE = { topic: null, subtopic: null, story: null };

function readAddress(hash = location.hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = {};
  for (const [key, value] of given) {
    if ([...LEVELS, "doc"].includes(key) && /^-?\d+$/.test(value)) state[key] = +value;
    if (["from", "to"].includes(key) && /^\d{4}-\d\d-\d\d$/.test(value) && !isNaN(dayOf(value))) state[key] = value;
    if (["q", "order", ...run.filters, ...FLAGS, "fit", "unfit", "latest"].includes(key) && value.trim()) state[key] = value;
  }
  // A bookmark may name a topic that has since been merged into another.
  for (const [level, id, heirLevel, heir] of run.heirs) {
    if (state[level] !== id) continue;
    delete state[level];
    Object.assign(state, { [heirLevel]: heir });
  }
  return state;
}

function addressWith(changes) {
  const state = { ...readAddress(), doc: null, ...changes };
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => (value ?? "") !== ""))}`;
}

// An entry in the history also keeps how far its lists are unfolded, and whether it is an article
// that was opened over the entry before it.
const remembered = () => history.state ?? {};
const remember = (facts) => history.replaceState({ ...remembered(), ...facts }, "");

function visit(address, { replace = false } = {}) {
  const [from, to] = [readAddress(), readAddress(address)];
  const isSameList = JSON.stringify({ ...from, doc: undefined }) === JSON.stringify({ ...to, doc: undefined });
  const facts = isSameList ? { ...remembered(), isOver: "doc" in to && (!replace || remembered().isOver) } : {};
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](facts, "", address);
  refresh();
}

const change = (changes, options) => visit(addressWith(changes), options);
const linkTo = (changes, kind, ...children) => Object.assign(element(kind, ...children), { href: addressWith(changes) });
const nodeLink = ({ level, id }, kind, ...children) => (
  linkTo({ ...NO_NODE, order: null, ...(level && { [level]: id }) }, kind, ...children)
);
const articleLink = (row, kind, ...children) => linkTo({ doc: row + run.first }, kind, ...children);
