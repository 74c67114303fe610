// On a page that `amscluster open` serves: sends each change, and then loads the new report at the
// same place, with what the change did.
class Refusal extends Error {}

// The server's answer. While another command has the run, it is asked again.
async function request(path, body) {
  const options = body && { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body) };
  for (;;) {
    const response = await fetch(path, options).catch(() => {
      throw new Refusal(say("amscluster open does not answer. Start it again, and use its new address.", "amscluster open 没有响应。请重新启动它，并使用新的地址。"));
    });
    if (response.ok) return response;
    if (response.status === 503) {
      fill(find(".working") ?? element("p"), say("Waiting for another command to end…", "正在等待另一条命令结束…"));
      continue;
    }
    const { error } = await response.json().catch(() => ({ error: Array(2).fill(`${response.status} ${response.statusText}`) }));
    throw Object.assign(new Refusal(say(...error)), { isOutdated: response.status === 409 });
  }
}
const requestJson = async (path, body) => (await request(path, body)).json();

const corrections = await (async () => {
  const KEY = "amscluster.change";
  const FLOWS = 4;
  const { version, last, maxUpload } = run.served;
  const outcome = find("#outcome");
  const before = JSON.parse(sessionStorage.getItem(KEY)); // what the page before this one did
  sessionStorage.removeItem(KEY);
  const changes = before && (await requestJson(`changes?since=${before.version}`).catch(() => null));
  let isWorking = false;

  if (changes?.rows.length) {
    column.moved = new Uint8Array(run.count);
    for (const row of changes.rows) column.moved[row - run.first] = 1;
    find("#moved").parentElement.hidden = false;
  } else if ("moved" in readAddress()) history.replaceState(history.state, "", addressWith({ moved: null }));

  const topOf = (selector) => find(selector)?.getBoundingClientRect().top;

  // What should stay where it is on the screen, the best first. A correction may take some away.
  function landmarks() {
    const articles = [...find("#articles").children].map(({ dataset }) => `#articles > [data-row="${dataset.row}"]`);
    const seen = topOf("#heading") < 0 ? articles.filter((each) => topOf(each) >= 0 && topOf(each) < innerHeight) : [];
    return [...seen, "#explore"].map((selector) => [selector, topOf(selector)]);
  }

  function reload(done = null, address = {}) {
    const { doc = null } = readAddress();
    history.replaceState(history.state, "", addressWith({ doc, ...address }));
    history.scrollRestoration = "manual";
    sessionStorage.setItem(KEY, JSON.stringify({ version, done, landmarks: landmarks() }));
    location.reload();
    return new Promise(() => {}); // the page is at work until it has gone
  }

  const reloadButton = () => button(say("Reload", "重新载入"), () => reload(null, { doc: null }));
  const closeButton = () => Object.assign(button("×", () => fill(outcome)), { ariaLabel: say("Close", "关闭") });
  const refusalNotice = (error) => element("p.notice", error.message, error.isOutdated && Object.assign(reloadButton(), { type: "button" }));

  // Does one thing at a time, and says in `place` that it is under way or why it failed.
  async function working(place, work) {
    if (isWorking) return;
    isWorking = true;
    fill(place, element("p.working", say("Working…", "正在处理…")));
    try {
      await work();
      fill(place);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const shown = place.closest("dialog:not([open])") ? outcome : place;
      fill(shown, refusalNotice(error), shown === outcome && closeButton());
    } finally {
      isWorking = false;
    }
  }

  function undoButton() {
    const documents = documentsIn(last.documents);
    const what = {
      rename: say("the renaming", "重命名"),
      merge: say("the merger", "合并"),
      split: say("the split", "拆分"),
      hide: say("the hiding", "隐藏"),
      move: say(`the move of ${documents}`, `对 ${documents}的移动`),
      new: say("the new topic", "新建主题"),
      watch: say("the watch", "关注"),
      review: say("the last answer", "上一个回答"),
    }[last.kind] ?? say("the last correction", "上一次更正");
    const control = button(say(`Undo ${what}`, `撤销${what}`), () => working(outcome, async () => {
      await request("undo", { version });
      await reload({ text: say(`Undid ${what}.`, `已撤销${what}。`) });
    }));
    control.dataset.action = "undo";
    return control;
  }

  function showOutcome() {
    const { rows = [], flows = [], renamed = [] } = changes ?? {};
    const name = (topic) => (topic === null ? say("hidden", "已隐藏") : shortened(topic, 30) || unplaced.name);
    const isVisible = rows.some((row) => isCovered(row - run.first) && !column.hidden?.[row - run.first]);
    const moved = say(`${documentsIn(rows.length)} changed topic as a result.`, `${documentsIn(rows.length)}的主题随之改变。`);
    const lines = [
      ...flows.slice(0, FLOWS).map(([from, to, count]) => element("li", element("b", number(count)), ` ${name(from)} → ${name(to)}`)),
      flows.length > FLOWS && element("li", "…"),
      ...renamed.slice(0, FLOWS).map(([from, to]) => element("li", say(`${quoted(from)} is now ${quoted(to)}`, `${quoted(from)}现名${quoted(to)}`))),
    ].filter(Boolean);
    fill(outcome, (before.done || lines.length) && [
      element(
        "div",
        element("p", element("b", before.done?.text), " ", changes && (rows.length ? moved : say("Nothing else moved.", "其他文档没有移动。")), " ",
          isVisible && Object.assign(element("a", say("Show them", "查看")), { href: "#moved=1" })),
        lines.length && element("ul", lines),
      ),
      last && before.done?.isUndoable && undoButton(),
      closeButton(),
    ]);
  }

  function addFiles(files) {
    working(outcome, async () => {
      if (files.reduce((sum, file) => sum + file.size + 1000, 0) > maxUpload) {
        throw new Refusal(say(`The page takes ${number(maxUpload / 1e6)} MB at a time. For more, use amscluster update.`, `本页一次最多添加 ${number(maxUpload / 1e6)} MB。更大的文件请用 amscluster update。`));
      }
      const form = new FormData();
      for (const file of files) form.append("files", file);
      const { kinds, in_the_future: future } = await requestJson("documents", form);
      const [added, revised, same, removed] = ["new", "revised", "same", "removed"].map((kind) => number(kinds[kind] ?? 0));
      const text = [
        say(`${added} new, ${revised} revised, ${same} in the run already.`, `新增 ${added} 篇，修订 ${revised} 篇，已有 ${same} 篇。`),
        kinds.removed && say(`${removed} had been removed, and stay out.`, `${removed} 篇曾被删除，不再加入。`),
        future && say(`${number(future)} are dated in the future.`, `${number(future)} 篇的日期晚于今天。`),
      ];
      await reload({ text: text.filter(Boolean).join(" ") }, { doc: null });
    });
  }

  function download(name) {
    working(outcome, async () => {
      const href = URL.createObjectURL(await (await request(`${name}?language=${say("en", "zh")}`)).blob());
      Object.assign(element("a"), { href, download: name.replace(".", `${run.dates[1] ? `-${run.dates[1]}` : ""}.`) }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }

  async function noticeChanges() {
    const now = await requestJson("version").catch(() => run.served);
    if (now.version === version || isWorking || find("#review").open) return;
    fill(outcome, element("p", say("The run has changed since this page was loaded.", "本页载入之后，结果已有变动。")), reloadButton(), closeButton());
  }

  async function start() {
    const showLast = () => fill(find("#last-edit"), last && undoButton());
    showLast();
    find(".languages").addEventListener("change", showLast);
    if (before) {
      showOutcome();
      await Promise.all([...find("#articles").children].map((item) => item.load())); // for their heights
      const [selector, top] = before.landmarks.find(([each]) => find(each));
      scrollBy(0, topOf(selector) - top);
      history.scrollRestoration = "auto";
    }
    document.documentElement.dataset.version = version;
  }

  find("#add").addEventListener("click", () => find("#files").click());
  find("#files").addEventListener("change", ({ target }) => {
    if (target.files.length) addFiles([...target.files]);
    target.value = "";
  });
  for (const control of document.querySelectorAll("[data-download]")) control.onclick = () => download(control.dataset.download);
  addEventListener("focus", noticeChanges);

  return {
    start,
    reload,
    refusalNotice,
    submit: (entry, { done, address }) => working(find("#answer"), async () => {
      await request("edits", { version, entries: [entry] });
      await reload({ text: done, isUndoable: true }, address);
    }),
  };
})();
