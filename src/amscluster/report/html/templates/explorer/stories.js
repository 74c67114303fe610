// The stories that have a document in the selected node, the largest first. Each is counted whole.
function showStories(selection) {
  const limit = remembered().stories ?? 3;
  const { anywhere, level, rows, state } = selection;
  const here = new Set(level === "story" ? [] : rows.map((row) => column.story[row]));
  const found = new Map();
  for (const row of anywhere) {
    const [id, day] = [column.story[row], column.day[row]];
    if (id < 0 || !here.has(id)) continue;
    if (!found.has(id)) found.set(id, { id, row, count: 0, first: Infinity, last: NO_DAY });
    const story = found.get(id);
    story.count++;
    story.last = Math.max(story.last, day);
    if (day !== NO_DAY) story.first = Math.min(story.first, day);
  }
  const stories = [...found.values()].sort((a, b) => b.count - a.count || b.last - a.last);

  function entry({ id, row, count, first, last }) {
    const name = element("span", highlighted(storyName(id), state.q));
    if (!storyNames.has(id)) {
      texts.read(row).then((article) => article && fill(name, storyNames.set(id, headline(article, row)).get(id)));
    }
    const dates = last !== NO_DAY && element("time", [...new Set([first, last])].map(isoDate).join(" – "));
    return element("li", nodeLink({ level: "story", id }, "a", element("b.count", number(count)), name, coverage.get(id)?.outlets > 1 && element("small", outletsOf(id)), dates));
  }

  const more = () => {
    remember({ stories: limit + 20 });
    showStories(selection);
    find("#stories").querySelectorAll("li a")[limit].focus();
  };
  fill(find("#stories"), stories.length && [
    element("h4", element("span.count", number(stories.length) + say(stories[1] ? " stories" : " story", " 个事件")), scopeOf(selection)),
    element("ul.ranked", stories.slice(0, limit).map(entry)),
    stories.length > limit && button(say("More stories", "更多事件"), more),
  ]);
}
