// The filters by outlet and by the user's short columns, and the table that compares their groups.
const filterName = (name) => (name === "source" ? say("Outlet", "媒体") : shortened(name.slice("by.".length), 30));

// A column's values among some rows, each as [its number, its count], the most common first.
function valuesAmong(rows, name) {
  const { labels } = run.columns[name];
  return [...countBy(rows, column[name])].filter(([value]) => value >= 0)
    .sort((a, b) => b[1] - a[1] || labels[a[0]].localeCompare(labels[b[0]]));
}

const showFilters = (() => {
  const fields = run.filters.map((name) => {
    const labels = run.columns[name].labels.toSorted((a, b) => a.localeCompare(b, "zh", { numeric: true }));
    const options = ["", ...labels].map((label) => new Option(shortened(label, 40), label));
    return Object.assign(element("select", options), { id: name });
  });
  fill(find("#filters"), fields);
  return (state) => {
    for (const field of fields) {
      const [name, value] = [filterName(field.id), state[field.id] ?? ""];
      field.ariaLabel = name;
      field.options[0].text = say(`${name}: all`, `${name}：全部`);
      // A bookmark may name a value that the run no longer has.
      if (![...field.options].some((option) => option.value === value)) field.add(new Option(shortened(value, 40), value));
      field.value = value;
    }
  };
})();

const showComparison = (() => {
  if (!find("#compare")) return () => {};
  const [GROUPS, MARKED, PERIODS] = [12, 3, "periods"];
  const [choice, dates] = [find("#compared"), [...find("#periods").querySelectorAll("input")]];
  let selection = null;

  // As share_score of util/g_test.py, for the reader's own selection.
  function score(count, total, other, otherTotal) {
    const share = (count + other) / (total + otherTotal);
    const gain = (seen, expected) => (seen > 0 ? seen * Math.log(seen / expected) : 0);
    const both = (seen, size) => gain(seen, size * share) + gain(size - seen, size * (1 - share));
    return Math.sign(count - total * share) * Math.sqrt(Math.max(2 * (both(count, total) + both(other, otherTotal)), 0));
  }

  // Each group has a label, its rows, and the changes of the address that select it.
  function groupsBy(name, rows) {
    if (name === PERIODS) {
      return [dates.slice(0, 2), dates.slice(2)].map(([{ value: from }, { value: to }]) => {
        const [first, last] = [from, to].map(dayOf);
        return { label: `${from} – ${to}`, changes: { from, to }, rows: rows.filter((row) => column.day[row] >= first && column.day[row] <= last) };
      });
    }
    const values = valuesAmong(rows, name);
    const groups = new Map(values.slice(0, GROUPS).map(([value]) => {
      const label = run.columns[name].labels[value];
      return [value, { label, changes: { [name]: label }, rows: [] }];
    }));
    const rest = number(values.length - groups.size);
    const others = { label: say(`${rest} more`, `其余 ${rest} 个`), rows: [] };
    for (const row of rows) if (column[name][row] >= 0) (groups.get(column[name][row]) ?? others).rows.push(row);
    return [...groups.values(), ...(others.rows.length ? [others] : [])];
  }

  function draw() {
    const ways = [...run.filters, ...(dates.length ? [PERIODS] : [])];
    const name = choice.value || ways[0];
    fill(choice, ways.map((way) => new Option(way === PERIODS ? say("Two periods", "两个时段") : filterName(way), way))).value = name;
    find("#periods").hidden = name !== PERIODS;
    // The table ignores the filter that it divides by, and opens a selected topic into its subtopics.
    const topic = selection.nodes.find((node) => node.level === "topic");
    const ignored = [...LEVELS, "order", "doc", ...(name === PERIODS ? ["from", "to"] : [name])];
    const state = Object.fromEntries(Object.entries(selection.state).filter(([key]) => !ignored.includes(key)));
    const level = topic ? "subtopic" : "topic";
    const groups = groupsBy(name, select({ ...state, ...(topic && { topic: topic.id }) }, selection.found).rows);
    const counts = groups.map(({ rows }) => countBy(rows, column[level]));
    const sumOf = (id) => counts.reduce((sum, each) => sum + (each.get(id) ?? 0), 0);
    const total = groups.reduce((sum, { rows }) => sum + rows.length, 0);
    const nodes = [...(topic ? subtopics : topics).values()].filter(({ id }) => sumOf(id)).sort((a, b) => sumOf(b.id) - sumOf(a.id));

    function cell(id, { rows, changes }, count) {
      if (!count && !rows.length) return element("td.none", "–");
      const difference = score(count, rows.length, sumOf(id) - count, total - rows.length);
      const share = count / rows.length;
      const text = (Math.abs(difference) >= MARKED ? (difference > 0 ? "▲ " : "▼ ") : "") + (count && share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);
      const made = element(count ? "td" : "td.none", count && changes ? linkTo({ ...NO_NODE, [level]: id, ...changes }, "a", text) : text);
      made.style.setProperty("--v", share);
      return Object.assign(made, { title: documentsIn(count) });
    }

    const heading = (scope, ...children) => Object.assign(element("th", children), { scope });
    fill(find("#compared-among"), [
      topic && say(`The subtopics of ${topic.name}. `, `“${topic.name}”的子主题。`),
      Object.keys(state).length && say("Only the documents that the search and filters above select are counted.", "只统计上方搜索和筛选条件选中的文档。"),
      scopeOf(selection),
    ]);
    fill(
      find("#comparison"),
      element("thead", element("tr", element("td"), groups.map(({ label, rows }) => heading("col", shortened(label, 30), element("small", number(rows.length)))))),
      element("tbody", nodes.map((node) => element(
        "tr",
        heading("row", !topic && [chip(node), " "], node.name),
        groups.map((group, at) => cell(node.id, group, counts[at].get(node.id) ?? 0)),
      ))),
    );
  }

  // The table is worked out only while it is near the screen.
  let [isNear, isStale] = [false, false];
  const drawIfDue = () => isNear && isStale && (draw(), (isStale = false));
  new IntersectionObserver((changes) => {
    isNear = changes.at(-1).isIntersecting;
    drawIfDue();
  }, { rootMargin: "400px" }).observe(find("#compare"));
  find("#compare").addEventListener("change", draw);
  return (next) => {
    [selection, isStale] = [next, true];
    drawIfDue();
  };
})();
