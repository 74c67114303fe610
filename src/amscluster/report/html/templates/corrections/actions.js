// The corrections that the page offers, and the form that asks for their details. Each gives an
// entry of edits.yaml, which `corrections` either sends to the server or shows as a command.
// A subject is a node of the tree, or { rows }, or { query }.
const targetOf = ({ level, id }) => `${{ topic: "", subtopic: "s", story: "story" }[level]}${id}`;
const quoted = (name) => `“${shortened(name, 40)}”`;
const runRows = ({ rows }) => ({ rows: rows.map((row) => row + run.first) });

const ACTIONS = {
  rename: {
    label: () => say("Rename…", "重命名…"),
    title: (node) => say(`Rename ${quoted(node.name)}`, `重命名${quoted(node.name)}`),
    fields: (node) => nameField(node.name),
    entry: (node, { name }) => ({ rename: targetOf(node), to: name }),
    done: (node, { name }) => say(`Renamed to ${quoted(name)}.`, `已重命名为${quoted(name)}。`),
  },
  merge: {
    label: () => say("Merge…", "合并…"),
    title: (node) => say(`Merge ${quoted(node.name)} into another`, `将${quoted(node.name)}并入别处`),
    fields: (node) => choiceField(say("Into", "并入"), node.level === "story" ? storyOptions(node) : topicOptions(node)),
    entry: (node, { to }) => ({ merge: [to, targetOf(node)] }),
    done: (node) => say(`Merged ${quoted(node.name)}.`, `已合并${quoted(node.name)}。`),
  },
  split: {
    label: () => say("Split…", "拆分…"),
    title: (node) => say(`Split ${quoted(node.name)}`, `拆分${quoted(node.name)}`),
    fields: () => choiceField(say("Into", "拆成"), [
      new Option(say("as many topics as it seems to hold", "自动确定主题数"), "auto", true, true),
      [2, 3, 4, 5, 6, 8, 10].map((count) => new Option(say(`${count} topics`, `${count} 个主题`), count)),
    ]),
    entry: (node, { to }) => ({ split: targetOf(node), into: to }),
    done: (node) => say(`Split ${quoted(node.name)}.`, `已拆分${quoted(node.name)}。`),
  },
  hide: {
    label: () => say("Hide…", "隐藏…"),
    title: (node) => say(`Hide ${quoted(node.name)}`, `隐藏${quoted(node.name)}`),
    fields: () => hidingNote(),
    entry: (node) => ({ hide: targetOf(node), learn: true }),
    done: (node) => say(`Hid ${quoted(node.name)}.`, `已隐藏${quoted(node.name)}。`),
    address: NO_NODE,
  },
  watch: {
    label: () => say("Watch this search…", "关注此搜索…"),
    title: ({ query }) => say(`Watch for ${quoted(query)}`, `关注${quoted(query)}`),
    fields: ({ query }) => [nameField(query), element("p.note", say("Each brief will list the day's articles that match.", "每份简报都会列出当天符合条件的文章。"))],
    entry: ({ query }, { name }) => ({ watch: name, for: query }),
    done: (_, { name }) => say(`Watching ${quoted(name)}.`, `已关注${quoted(name)}。`),
  },
  move: {
    label: () => say("Move…", "移动…"),
    title: ({ rows }) => say(`Move ${documentsIn(rows.length)}`, `移动 ${documentsIn(rows.length)}`),
    fields: () => [choiceField(say("To", "移至"), topicOptions({ level: "subtopic" })), followingNote()],
    entry: (subject, { to }) => ({ move: runRows(subject), to, learn: true }),
    done: ({ rows }) => say(`Moved ${documentsIn(rows.length)}.`, `已移动 ${documentsIn(rows.length)}。`),
  },
  new: {
    label: () => say("New topic…", "新建主题…"),
    title: ({ rows }) => say(`Make a topic of ${documentsIn(rows.length)}`, `用 ${documentsIn(rows.length)}新建主题`),
    fields: () => [nameField(""), followingNote()],
    entry: (subject, { name }) => ({ new: name, documents: runRows(subject) }),
    done: (_, { name }) => say(`Made the topic ${quoted(name)}.`, `已新建主题${quoted(name)}。`),
  },
  hideArticles: {
    label: () => say("Hide…", "隐藏…"),
    title: ({ rows }) => say(`Hide ${documentsIn(rows.length)}`, `隐藏 ${documentsIn(rows.length)}`),
    fields: () => hidingNote(),
    entry: (subject) => ({ hide: runRows(subject), learn: true }),
    done: ({ rows }) => say(`Hid ${documentsIn(rows.length)}.`, `已隐藏 ${documentsIn(rows.length)}。`),
  },
};

const followingNote = () => element("p.note", say("Others that are like them may follow.", "与之相似的文档可能随之移动。"));
const hidingNote = () => element("p.note", say(
  "What is hidden leaves the report and the brief, and so may later documents of its kind. Nothing is erased.",
  "隐藏的内容不再出现在报告和简报中，以后的同类文档也可能被隐藏。文档不会被删除。",
));

function nameField(value) {
  const field = Object.assign(element("input"), { name: "name", value, required: true, maxLength: 200, autocomplete: "off" });
  return element("label", say("Name", "名称"), field);
}

function choiceField(label, options) {
  const prompt = Object.assign(new Option(say("Choose…", "请选择…"), ""), { hidden: true });
  return element("label", label, Object.assign(element("select", prompt, options), { name: "to", required: true }));
}

// The topics that `from` can go to, and their subtopics too unless it is a topic itself.
function topicOptions(from) {
  const option = (level, { id, name }) => !(level === from.level && id === from.id) && new Option(name, targetOf({ level, id }));
  const whole = run.topics.map((topic) => topic.id !== from.parent && option("topic", { ...topic, name: `${topic.id}  ${topic.name}` }));
  if (from.level === "topic") return whole;
  return [whole, run.topics.map((topic) => {
    const parts = run.subtopics.filter((each) => each.parent === topic.id).map((each) => option("subtopic", each));
    const label = say(`Subtopics of ${topic.name}`, `${topic.name} 的子主题`);
    return parts.length > 1 && Object.assign(element("optgroup", parts), { label });
  })];
}

// The stories that share most pairs of letters with this one's headline come first.
function storyOptions({ id, name }) {
  const LISTED = 200;
  const pairs = (text) => new Set(Array.from(text.slice(1), (_, at) => text.slice(at, at + 2).toLowerCase()));
  const own = pairs(name);
  const others = [...storyNames].filter(([other]) => other !== id).map(([other, text]) => {
    const theirs = [...pairs(text)];
    return { other, text, likeness: theirs.filter((pair) => own.has(pair)).length / (own.size + theirs.length) };
  });
  return others.sort((a, b) => b.likeness - a.likeness).slice(0, LISTED).map(({ other, text }) => new Option(shortened(text, 60), `story${other}`));
}

function actionButton(name, subjectOf) {
  const control = button(ACTIONS[name].label(), () => askFor(ACTIONS[name], subjectOf()));
  control.dataset.action = name;
  return control;
}

// `handler` has submit(entry, { done, address }), and may have preview(entry or null).
function askFor(action, subject, handler = corrections) {
  const form = find("#correction form");
  const values = () => Object.fromEntries(new FormData(form));
  const entry = () => action.entry(subject, values());
  fill(find("#correction-title"), action.title(subject));
  fill(find("#fields"), action.fields(subject));
  fill(find("#answer"));
  form.oninput = () => handler.preview?.(form.checkValidity() ? entry() : null);
  form.onsubmit = (event) => {
    event.preventDefault();
    handler.submit(entry(), { done: action.done(subject, values()), address: action.address });
  };
  form.oninput();
  find("#correction").showModal();
  form.querySelector("input")?.select();
}

function showActions({ nodes, level, state, rows }) {
  const node = nodes.at(-1)?.level === level && nodes.at(-1)?.id >= 0 && nodes.at(-1);
  const names = node ? ["rename", "merge", level === "topic" && "split", "hide"].filter(Boolean) : [];
  const tickAll = button(say(`Tick all ${number(rows.length)}`, `全选 ${number(rows.length)} 篇`), () => ticks.set(rows, true));
  fill(
    find("#node-actions"),
    names.map((name) => actionButton(name, () => node)),
    state.q && actionButton("watch", () => ({ query: state.q.trim() })),
    rows.length && FILTERS.some((name) => name in state) && Object.assign(tickAll, { id: "tick-all" }),
  );
  if (node) find("#heading").append(editedMark(node) || "");
  ticks.show();
}

find("#cancel").addEventListener("click", () => find("#correction").close());
find("#move-article").addEventListener("click", () => {
  const row = readAddress().doc - run.first;
  if (isCovered(row)) askFor(ACTIONS.move, { rows: [row] });
});
