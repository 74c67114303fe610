// The topics, and the subtopics of the one that is open, each with its share of the selection.
function showTree(selection) {
  const { anywhere, nodes, level } = selection;
  const counts = { topic: countBy(anywhere, column.topic), subtopic: countBy(anywhere, column.subtopic) };
  const most = Math.max(1, ...counts.topic.values());
  const isOpen = (node) => nodes.some((each) => each.level === node.level && each.id === node.id);

  function entry(node, count, ...label) {
    const link = nodeLink(node, "a", label, editedMark(node), element("b.count", number(count)));
    link.dataset.node = `${node.level}-${node.id}`;
    if (node.level === (level === "story" ? "subtopic" : level) && (!level || isOpen(node))) link.ariaCurrent = "true";
    if (node.level) link.style.setProperty("--share", count / most);
    return link;
  }

  function branches(at, candidates, make) {
    const count = (node) => counts[at].get(node.id) ?? 0;
    const shown = candidates.map((each) => ({ ...each, level: at })).filter((node) => count(node) || isOpen(node));
    return shown.sort((a, b) => (a.id < 0) - (b.id < 0) || count(b) - count(a)).map((node) => make(node, count(node)));
  }

  const twig = (node, count) => element("li", entry(node, count, element("span", node.name)));
  const list = branches("topic", [...topics.values()], (node, count) => {
    const children = isOpen(node) && run.subtopics.filter((each) => each.parent === node.id);
    const item = element(
      isOpen(node) ? "li.open" : "li",
      entry(node, count, chip(node), element("span", node.name)),
      children && element("ul", branches("subtopic", children, twig)),
    );
    item.style.setProperty("--c", node.colour);
    return item;
  });
  const all = element("li", entry({}, anywhere.length, element("span", say("All topics", "全部主题"))));
  fill(find("#tree"), element(level ? `ul.within.in-${level}` : "ul", all, list), scopeOf(selection));
}

function crumbs(nodes) {
  const links = nodes.map((node) => nodeLink(node, "a", shortened(node.name, 40)));
  return [nodeLink({}, "a", say("All topics", "全部主题")), ...links.flatMap((link) => [element("i", "›"), link])];
}

function showHeading(selection) {
  const { nodes, level, state, rows } = selection;
  const node = nodes.at(-1);
  const kinds = { topic: say("Topic", "主题"), subtopic: say("Subtopic", "子主题"), story: say("Story", "事件") };
  // A subtopic's number is written as `amscluster edit` takes it.
  const label = level && `${kinds[level]} ${level === "subtopic" ? "s" : ""}${state[level]}`;
  const whole = state.q ? say(`Search for ${state.q}`, `搜索：${state.q}`) : say("All articles", "全部文章");
  const gone = say(`${label} is not in this run`, `本次结果中没有${label}`);
  fill(find("#crumbs"), level && [...crumbs(nodes.slice(0, -1)), element("i", "›"), element("span", label)]);
  fill(find("#heading"), level ? node?.name ?? gone : whole);
  fill(find("#description"), node?.description);
  fill(find("#keywords"), node?.keywords?.map((word) => linkTo({ q: word.includes(" ") ? `"${word}"` : word }, "a", word)));

  const spread = [...countBy(rows, column.topic).keys()].filter((id) => id >= 0).length;
  const reprints = level === "story" && rows.filter((row) => column.behind[row]).length;
  fill(
    find("#tally"),
    element("b.count", documentsIn(rows.length)),
    spread > 1 && say(` in ${spread} topics`, `，分属 ${spread} 个主题`),
    reprints && say(`, ${number(reprints)} of them reprinted`, `，其中转载 ${number(reprints)} 篇`),
    level === "story" && coverage.has(state.story) && ` · ${outletsOf(state.story)}`,
    scopeOf(selection),
  );
}
