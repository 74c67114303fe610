// One article in full, over the page.
const reader = (() => {
  const dialog = find("#reader");
  const [earlier, later] = [find("#previous"), find("#next")];
  let [shown, current, isClosing, wasClicked] = [null, null, false, false];

  function facts(row) {
    const nodes = trail({ topic: column.topic[row], subtopic: column.subtopic[row] });
    const story = column.story[row]; // which may span subtopics, so it is no step of the path
    const original = row - column.behind[row];
    return {
      place: crumbs(nodes).slice(2),
      marks: [
        element("time", whenOf(row)),
        element("span", valueAt("source", row)),
        column.topic[row] >= 0 && element("span", `${say("confidence", "置信度")} ${(column.confidence[row] / 100).toFixed(2)}`),
        column.unfit[row] && element("em", say("fits no topic", "与各主题不符")),
        correctionMark(row),
        original !== row && articleLink(original, "a", say("reprint of another", "转载自另一篇")),
        story >= 0 && nodeLink({ level: "story", id: story }, "a.story", say("Story: ", "事件："), shortened(storyName(story), 40)),
      ],
    };
  }

  function body(article, query) {
    const lines = article.text.split(/[\n\r]+/).filter((line) => line.trim());
    const text = element("div.text", lines.map((line) => element("p", highlighted(line.trim(), query))));
    if (!lines.length) text.append(element("p.note", say("This document has no text.", "这篇文档没有正文。")));
    return text;
  }

  async function open(row, query) {
    const turn = shown;
    const { place, marks } = isCovered(row) ? facts(row) : {};
    fill(find("#article"), element("p.note", say("Loading…", "正在加载…")));
    wasClicked &&= dialog.open;
    if (!dialog.open) dialog.showModal();
    const article = await texts.read(row);
    if (turn !== shown) return;
    const lack = isCovered(row)
      ? say(`Its full text is in ${run.folder}/, which is missing or has changed.`, `全文存放在 ${run.folder}/ 中，但该文件夹缺失或已改动。`)
      : say(`It is not among the ${documentsIn(run.count)} that this report covers.`, `它不在本报告涵盖的 ${documentsIn(run.count)}之中。`);
    const title = article?.title ? highlighted(headline(article, row), query) : article ? middleCut(article.id) : headline(null, row);
    fill(
      find("#article"),
      element("p.crumbs", place),
      element("h2", title),
      element("p.byline", marks, article?.title && element("span.id", middleCut(article.id)), article && sourceLink(article.url)),
      !article?.isWhole && element("p.notice", article && say("This is only the opening. ", "这里只有开头。"), lack),
      article && body(article, query),
    ).scrollTop = 0;
    dialog.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    if (isClosing) return;
    isClosing = true;
    if (remembered().isOver) history.back();
    else change({ doc: null }, { replace: true });
  }

  // The second half of a double click on a headline lands here.
  dialog.addEventListener("click", (event) => {
    if (event.detail > 1 && !wasClicked) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else wasClicked = true;
  }, { capture: true });

  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    close();
  });
  dialog.addEventListener("close", () => shown && !dialog.open && close());
  dialog.addEventListener("click", ({ target }) => (target === dialog || target.closest("#close")) && close());
  dialog.addEventListener("keydown", (event) => {
    if (!event.altKey && !event.metaKey && !event.shiftKey) ({ ArrowLeft: earlier, ArrowRight: later })[event.key]?.click();
  });

  return {
    body,
    show(state) {
      const wanted = "doc" in state ? JSON.stringify([state, say("en", "zh")]) : null;
      if (wanted === shown) return;
      const left = current;
      [shown, current, isClosing] = [wanted, state.doc - run.first, false];
      if (wanted) open(current, state.q);
      else if (dialog.open) {
        dialog.close();
        find(`#articles [data-row="${left}"] .headline`)?.focus({ preventScroll: true });
      }
    },
    // Lets the buttons step through the selection, if the article is in it.
    among(rows) {
      const at = rows.indexOf(current);
      fill(find("#position"), at >= 0 && `${number(at + 1)} / ${number(rows.length)}`);
      for (const [control, row] of [[earlier, rows[at - 1]], [later, rows[at + 1]]]) {
        const leads = at >= 0 && row !== undefined;
        control.ariaDisabled = !leads;
        control.onclick = () => leads && change({ doc: row + run.first }, { replace: true });
      }
    },
  };
})();
