// The selected articles, a page at a time. Tab stops once in the list, and the arrows move in it.
const articleList = (() => {
  const PAGE = 20;
  const [list, more] = [find("#articles"), find("#more")];
  const stops = () => [...list.querySelectorAll(".headline, summary")].filter((each) => each.checkVisibility());
  let [groups, selection] = [[], null];

  // Until something is selected, texts are loaded only for entries that come near the screen.
  const waiting = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((each) => each.isIntersecting)) {
      waiting.unobserve(target);
      target.load();
    }
  }, { rootMargin: "200px" });

  function entry(row) {
    const { state, level } = selection;
    const link = Object.assign(articleLink(row, "a.headline"), { tabIndex: -1 });
    const [text, id] = [element("div.opening"), element("span.id")];
    const item = element("li", link, text, element(
      "div.byline",
      element("time", whenOf(row)),
      element("span", valueAt("source", row)),
      element("span", swatch(row), (level && subtopics.get(column.subtopic[row])?.name) || topicOf(row).name),
      level !== "story" && column.behind[row] && element("em", say("reprint", "转载")),
      column.unfit[row] && element("em", say("fits no topic", "与各主题不符")),
      correctionMark(row),
      orderOf(state) === "doubtful" && element("span", `${say("confidence", "置信度")} ${(column.confidence[row] / 100).toFixed(2)}`),
      id,
    ), ticks.box(row));
    item.dataset.row = row;
    function show(article) {
      fill(link, highlighted(headline(article, row), state.q));
      fill(text, article && highlighted(snippet(article, state.q), state.q));
      fill(id, article && article.id !== article.url && middleCut(article.id));
    }
    show(openings.get(row));
    item.load = async () => show(await texts.read(row));
    if (selection.isFiltered) item.load();
    else waiting.observe(item);
    return item;
  }

  function swatch(row) {
    const node = element("i.swatch");
    node.style.background = topicOf(row).colour;
    return node;
  }

  function folded([row, ...reprints]) {
    const item = entry(row);
    if (!reprints.length) return item;
    const count = number(reprints.length);
    const summary = element("summary", say(`${count} reprint${reprints[1] ? "s" : ""}`, `${count} 篇转载`));
    const fold = element("details", Object.assign(summary, { tabIndex: -1 }));
    fold.open = remembered().reprints?.includes(row);
    fold.addEventListener("toggle", () => {
      if (fold.children.length === 1) fold.append(element("ul.documents", reprints.map(entry)));
      remember({ reprints: [...list.querySelectorAll("li:has(> [open])")].map((each) => +each.dataset.row) });
    });
    item.append(fold);
    return item;
  }

  function withReprints(rows) {
    const families = new Map();
    for (const row of rows) {
      const original = row - column.behind[row];
      if (!families.has(original)) families.set(original, []);
      families.get(original).push(row);
    }
    return [...families.values()];
  }

  function extend(count = PAGE) {
    const added = groups.slice(list.children.length, list.children.length + count).map((each) => folded([each].flat()));
    list.append(...added);
    if (list.children.length > count) remember({ articles: list.children.length });
    more.hidden = list.children.length >= groups.length;
    return added[0]?.firstChild;
  }

  list.addEventListener("focusin", ({ target }) => {
    for (const each of list.querySelectorAll("[tabindex='0']")) each.tabIndex = -1;
    target.tabIndex = 0;
  });
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = stops();
    (all[all.indexOf(event.target) + step] ?? (step > 0 ? extend() : null))?.focus();
  });
  more.addEventListener("click", () => extend().focus());

  return (next) => {
    selection = next;
    const { rows, anywhere, level, found, state } = selection;
    const known = texts.lost().count ? rows.filter(texts.isKnown) : rows;
    const whole = level === "story" ? column.story.filter((id) => id === state.story).length : 0;
    const unlisted = rows.length - known.length;
    groups = level === "story" ? withReprints(known) : known;
    waiting.disconnect();
    list.replaceChildren();
    extend(remembered().articles)?.setAttribute("tabindex", 0);
    fill(
      find("#remark"),
      found?.named != null && articleLink(found.named, "a", say(`Open the document whose id is ${state.q}`, `打开编号为 ${state.q} 的文档`)),
      !rows.length && element("span", state.from > state.to
        ? linkTo({ from: state.to, to: state.from }, "a", say("The first date is after the last. Swap them", "起始日期晚于截止日期。交换两者"))
        : say("No document is in this selection.", "没有符合当前条件的文档。")),
      rows.length < whole && Object.assign(element("a", say(`Read the whole story (${number(whole)})`, `查看整个事件（${number(whole)}）`)), { href: `#story=${state.story}` }),
      !rows.length && anywhere.length && nodeLink({}, "a", say(`Look in all topics (${number(anywhere.length)})`, `在全部主题中查看（${number(anywhere.length)}）`)),
      unlisted && element("span", say(`${number(unlisted)} of them cannot be listed without their texts.`, `其中 ${number(unlisted)} 篇缺少文本，无法列出。`)),
    );
  };
})();
