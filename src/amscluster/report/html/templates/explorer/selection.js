// From the address to its documents. Each chart ignores the one filter that it sets itself.
const ORDERS = {
  match: { name: () => say("Best match", "最相关"), isOffered: (state) => state.q, key: (row, found) => -found.strengths[row] },
  newest: { name: () => say("Newest first", "从新到旧"), isOffered: () => run.dates.length, key: (row) => -momentOf(row, -Infinity) },
  oldest: { name: () => say("Oldest first", "从旧到新"), isOffered: () => run.dates.length, key: (row) => momentOf(row, Infinity) },
  typical: { name: () => say("Most typical", "最典型"), isOffered: () => true, key: (row) => (column.behind[row] ? 1 : -column.typicality[row]) },
  doubtful: { name: () => say("Least certain", "最不确定"), isOffered: () => true, key: (row) => column.confidence[row] },
};

// In seconds. A day's documents that have no time come at its start.
const momentOf = (row, undated) => (column.day[row] === NO_DAY ? undated : 86_400 * column.day[row] + Math.max(column.time?.[row] ?? 0, 0));

function orderOf(state) {
  const wishes = [state.order, "story" in state && "oldest", "match", "newest", "typical"];
  return wishes.find((name) => Object.hasOwn(ORDERS, name) && ORDERS[name].isOffered(state));
}

function sorted(rows, key) {
  // Sorting plain numbers is several times as quick as calling a comparison.
  const [KEYS, ROWS] = [2 ** 34, 2 ** 18]; // five centuries of seconds, and more than a page covers
  const packed = Float64Array.from(rows, (row) => (clamp(key(row), 1 - KEYS, KEYS - 1) + KEYS) * ROWS + row).sort();
  return Array.from(packed, (each) => each % ROWS);
}

function select(state, found) {
  const level = LEVELS.findLast((each) => each in state);
  const isDated = "from" in state || "to" in state;
  const [from, to] = [state.from ? dayOf(state.from) : NO_DAY + 1, state.to ? dayOf(state.to) : Infinity];
  const start = state.latest ? Math.max((run.latest ?? Infinity) - run.first, 0) : 0;
  const flags = FLAGS.filter((name) => name in state).map((name) => column[name]);
  const wanted = run.filters.filter((name) => name in state).map((name) => [name, run.columns[name].labels.indexOf(state[name])]);
  const [rows, atAnyDate, anywhere] = [[], [], []];
  for (let row = start; row < run.count; row++) {
    if (column.hidden?.[row] || flags.some((flag) => !flag?.[row])) continue;
    if ((found && !found.strengths[row]) || (state.unfit && !column.unfit[row]) || (state.fit && column.unfit[row])) continue;
    if (wanted.some(([name, value]) => column[name][row] !== value)) continue;
    const isInNode = !level || column[level][row] === state[level];
    const isInDates = !isDated || (column.day[row] >= from && column.day[row] <= to);
    if (isInNode) atAnyDate.push(row);
    if (isInDates) anywhere.push(row);
    if (isInNode && isInDates) rows.push(row);
  }
  const { key } = ORDERS[orderOf(state)];
  return {
    state, level, found, atAnyDate, anywhere,
    rows: sorted(rows, (row) => key(row, found)),
    nodes: level ? trail({ [level]: state[level] }) : [],
    isFiltered: FILTERS.some((name) => name in state),
  };
}

// What stands beside every count that is not of all the documents.
function scopeOf({ state }) {
  const limits = [
    run.first && say(`among the latest ${number(run.count)} of ${number(run.first + run.count)}`, `仅限 ${number(run.first + run.count)} 篇中最新的 ${number(run.count)} 篇`),
    state.q && texts.lost().count && say("not all full texts were searched", "未能搜索全部全文"),
  ].filter(Boolean);
  return limits.length ? element("span.scope", `* ${limits.join(say("; ", "；"))}`) : null;
}
