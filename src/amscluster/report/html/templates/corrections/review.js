// The review view: one document at a time, and a key for each topic. The next question shows at
// once, while the answers are saved in turn and the documents are filed again.
{
  const KEYS = "0123456789abcdefghijklmopqrtvwxyz"; // n, s and u are commands
  const LOW = 3; // waiting questions, at which the next round is fetched
  const dialog = find("#review");
  const [unsaved, passed, given] = [[], [], []]; // `given` has the answers that Undo can take back
  let { version } = run.served;
  let state = { topics: [], answered: 0, accuracy: null };
  let [waiting, shown, isExhausted, isStale, syncing, failure] = [[], null, false, true, null, null];

  async function save() {
    const sent = unsaved.slice(0, 100);
    const isUndo = sent[0].isUndo;
    const count = isUndo ? 1 : [...sent, { isUndo: true }].findIndex((each) => each.isUndo);
    const body = isUndo ? { version } : { version, entries: sent.slice(0, count).map((each) => each.entry) };
    const answer = await requestJson(isUndo ? "undo" : "edits", body);
    unsaved.splice(0, count);
    // After a change from elsewhere, the page's rows are still those of the version that it has.
    if (answer.was_current) version = answer.version;
    isStale = true;
  }

  async function fetchState() {
    const rowsNow = () => waiting.map(({ row }) => row);
    const wantsMore = !isExhausted && waiting.length <= LOW;
    const [asked, answers] = [rowsNow(), given.length];
    isStale = false;
    state = await requestJson("review", { version, waiting: asked, passed, wants_more: wantsMore }).catch(async (error) => {
      if (!error.isOutdated) throw error;
      while (unsaved.length) await save();
      throw Object.assign(error, { message: say("The run has been changed from elsewhere. Your answers are saved.", "结果已在别处被改动。您的回答均已保存。") });
    });
    const suggestions = new Map(state.questions);
    // The question on the screen keeps its suggestion, so that a key means what the user sees.
    for (const each of waiting.slice(1)) each.topic = suggestions.get(each.row) ?? each.topic;
    const added = state.questions.slice(asked.length).map(([row, topic]) => ({ row, topic }));
    waiting.push(...added.filter(({ row }) => !rowsNow().includes(row)));
    isExhausted ||= wantsMore && !added.length && answers === given.length;
  }

  function sync() {
    syncing ??= (async () => {
      await null;
      try {
        failure = null;
        while (unsaved.length || (dialog.open && (isStale || (!isExhausted && waiting.length <= LOW)))) {
          // A quick user must not run out of questions, nor wait long for the estimate.
          if (unsaved.length) await save();
          if (dialog.open && (!unsaved.length || waiting.length <= LOW)) await fetchState();
          show();
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        failure = error;
      } finally {
        syncing = null;
        show();
      }
    })();
    show();
    return syncing;
  }

  function answer(choice) {
    const question = waiting.shift();
    given.push(question);
    unsaved.push({ entry: { review: { rows: [question.row] }, ...choice } });
    sync();
  }

  function skip() {
    passed.push(waiting.shift().row);
    sync();
  }

  function undo() {
    waiting.unshift(given.pop());
    unsaved.push({ isUndo: true });
    sync();
  }

  function askName() {
    const action = { title: () => say("A new topic for this document", "为这篇文档新建主题"), fields: () => nameField(""), entry: (_, values) => values, done() {} };
    askFor(action, null, {
      submit({ name }) {
        if (!name.trim()) return;
        find("#correction").close();
        answer({ name });
      },
    });
  }

  function choice(key, label, onclick, kind = "") {
    const control = Object.assign(element(`button${kind}`, key && element("kbd", key === "enter" ? "↵" : key.toUpperCase()), label), { onclick });
    control.dataset.key = key ?? "";
    return control;
  }

  async function showArticle(row) {
    const article = await texts.read(row - run.first);
    if (waiting[0]?.row !== row) return;
    fill(
      find("#question"),
      article?.title && element("h2", headline(article, row - run.first)),
      element("p.byline", element("time", whenOf(row - run.first)), article && element("span.id", middleCut(article.id))),
      article && reader.body(article),
    ).scrollTop = 0;
    find("#question").dataset.row = row;
  }

  function show() {
    const [question] = waiting;
    const answered = state.answered + unsaved.reduce((sum, each) => sum + (each.isUndo ? -1 : 1), 0);
    fill(find("#answered"), syncing && !question ? "" : say(`${number(answered)} answered`, `已回答 ${number(answered)} 题`), unsaved.length && say(" · saving…", " · 正在保存…"));
    fill(find("#accuracy"), state.accuracy === null
      ? say("An estimate needs more answers", "再答几题即可估计准确率")
      : [say("Estimated accuracy ", "估计准确率 "), element("b", `${Math.round(100 * state.accuracy)}%`), Object.assign(element("meter"), { value: state.accuracy })]);
    dialog.ariaBusy = Boolean(syncing);
    if (question?.row !== shown || !question) {
      shown = question?.row;
      delete find("#question").dataset.row;
      fill(find("#question"), !question && !failure && (syncing
        ? element("p.working", say("Choosing the documents that would teach the most…", "正在挑选最值得确认的文档…"))
        : element("p", say("There is nothing left to ask.", "没有需要确认的文档了。"))));
      if (question) showArticle(question.row);
    }
    showChoices(question);
  }

  function showChoices(question) {
    const suggested = state.topics.find(({ id }) => id === question?.topic);
    const named = (topic) => [element("i.swatch"), element("span", shortened(topic.name, 60))];
    const topicChoice = (topic, key, kind, ...words) => {
      const control = choice(key, [words, named(topic)], () => answer({ to: `${topic.id}` }), kind);
      control.style.setProperty("--c", topic.colour);
      control.dataset.topic = topic.id;
      return control;
    };
    const hadFocus = find("#choices").contains(document.activeElement);
    fill(find("#choices"), failure ? [
      corrections.refusalNotice(failure),
      unsaved.length && element("p.note", say(`${unsaved.length} of your answers are not saved.`, `有 ${unsaved.length} 个回答尚未保存。`)),
      !failure.isOutdated && choice(null, say("Try again", "重试"), sync),
    ] : [
      suggested && topicChoice(suggested, "enter", ".main", element("b", say("Accept:", "确认："))),
      question && element("div.topics", state.topics.map((topic, at) => topicChoice(topic, KEYS[at], topic === suggested ? ".suggested" : ""))),
      element(
        "p.others",
        question && [choice("n", say("New topic…", "新建主题…"), askName), choice("s", say("Skip", "跳过"), skip)],
        given.length && choice("u", say("Undo", "撤销"), undo),
      ),
    ]);
    if (hadFocus) find("#question").focus();
  }

  async function end() {
    const count = given.length;
    if (!failure) await sync();
    else unsaved.length = 0; // the user has been told
    if (unsaved.length) return;
    const text = say(`Saved ${number(count)} answer${count === 1 ? "" : "s"}.`, `已保存 ${number(count)} 个回答。`);
    if (version !== run.served.version || failure) corrections.reload(failure ? null : { text });
    else dialog.close();
  }

  dialog.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.target.matches("button"))) return;
    const control = [...dialog.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
    if (!control) return;
    event.preventDefault();
    control.click();
  });
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    end();
  });
  dialog.addEventListener("close", () => version === run.served.version && !unsaved.length || end());
  addEventListener("beforeunload", (event) => unsaved.length && !failure && event.preventDefault());
  find("#end-review").addEventListener("click", end);
  find("#start-review").addEventListener("click", () => {
    dialog.showModal();
    sync();
  });
}
