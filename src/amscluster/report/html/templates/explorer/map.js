// The map is drawn in the HTML. This marks the selection on it, and leads from a dot to its article.
const map = (() => {
  const stage = find(".stage");
  if (!stage) return { show() {}, reset() {} };
  const REACH = 16; // pixels within which the pointer finds a dot
  const [tip, view] = [find(".tip"), mapView(stage)];
  const dots = new Map(run.dots.map(([row, x, y]) => [row - run.first, { row: row - run.first, x, y }]));
  const outline = ({ x, y }) => `M${x} ${y}h0`;
  let [selected, drag] = [[], null];

  function nearest({ clientX, clientY }) {
    const box = stage.getBoundingClientRect();
    const [[left, top], [unit]] = [view.onStage({ x: 0, y: 0 }), view.onStage({ x: view.left + 1, y: 0 })];
    const [x, y] = [(clientX - box.left - left) / unit, (clientY - box.top - top) / unit];
    let [best, least] = [null, REACH / unit];
    for (const dot of selected) {
      const distance = Math.hypot(dot.x - x, dot.y - y);
      if (distance < least) [best, least] = [dot, distance];
    }
    return best;
  }

  function mark(dot) {
    for (const ring of [".halo", ".pointed"]) find(ring).setAttribute("d", dot ? outline(dot) : "");
    if (dot) find(".pointed").setAttribute("stroke", topicOf(dot.row).colour);
    tip.hidden = true;
  }

  // A tip that was asked for by a tap stays, and its links can be tapped.
  function describe(dot, isPinned = false) {
    mark(dot);
    if (!dot) return;
    const article = openings.get(dot.row);
    fill(
      tip,
      articleLink(dot.row, "a.headline", headline(article, dot.row)),
      element("div.byline", element("time", isoDate(column.day[dot.row])), element("span", topicOf(dot.row).name), isPinned && sourceLink(article.url)),
    );
    tip.hidden = false;
    tip.classList.toggle("pinned", isPinned);
    const [x, y] = view.onStage(dot);
    const top = y > stage.clientHeight / 2 ? y - tip.offsetHeight - 14 : y + 14;
    tip.style.left = `${clamp(x - tip.offsetWidth / 2, 4, stage.clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clamp(top, 4, stage.clientHeight - tip.offsetHeight - 4)}px`;
  }

  const isOnControl = ({ target }) => target.closest(".label, .zoom, .tip");
  stage.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, moved: false, isMouse: event.pointerType === "mouse" };
  });
  stage.addEventListener("pointermove", (event) => {
    if (drag && event.buttons && view.zoom > 1) {
      const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
      if (!drag.moved && Math.hypot(across, down) <= 4) return;
      Object.assign(drag, { x: event.clientX, y: event.clientY, moved: true });
      mark(null);
      view.drag(across, down);
    } else if (event.pointerType === "mouse") {
      const dot = isOnControl(event) ? null : nearest(event);
      stage.classList.toggle("pointing", Boolean(dot));
      describe(dot);
    }
  });
  stage.addEventListener("click", (event) => {
    if (drag?.moved) return;
    const topic = event.target.closest(".label")?.dataset.topic;
    if (topic) change({ ...NO_NODE, topic: +topic === view.topic ? null : topic });
    if (isOnControl(event)) return;
    const dot = nearest(event);
    if (dot && drag?.isMouse) change({ doc: dot.row + run.first });
    else describe(dot, true);
  });
  stage.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && mark(null));
  for (const [id, factor] of [["#zoom-in", 2], ["#zoom-out", 0.5]]) {
    find(id).addEventListener("click", () => {
      mark(null);
      view.zoomBy(factor);
    });
  }
  stage.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    const step = view.zoom > 1 && { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (!factor && !step) return;
    event.preventDefault();
    mark(null);
    if (factor) view.zoomBy(factor);
    else view.drag(...step.map((way) => (way * stage.clientWidth) / 8));
  });
  for (const type of ["pointerover", "focusin"]) {
    find("#articles").addEventListener(type, ({ target }) => mark(dots.get(+target.closest("li")?.dataset.row)));
  }
  for (const type of ["pointerleave", "focusout"]) find("#articles").addEventListener(type, () => mark(null));

  return {
    show(selection) {
      const { rows, nodes, isFiltered } = selection;
      selected = rows.map((row) => dots.get(row)).filter(Boolean);
      const outlines = new Map();
      for (const dot of isFiltered ? selected : []) {
        outlines.set(topicOf(dot.row), (outlines.get(topicOf(dot.row)) ?? "") + outline(dot));
      }
      fill(find(".found"), [...outlines].map(([topic, d]) => path({ d, stroke: topic.colour })));
      stage.classList.toggle("filtered", isFiltered);
      stage.classList.toggle("sparse", selected.length < 100);
      const [some, all] = [selected.length, rows.length].map(number);
      const share = say(`${some} of these ${all} have a dot. `, `这 ${all} 篇中有 ${some} 篇画在图上。`);
      fill(find("#mapped"), selected.length < rows.length && [share, scopeOf(selection)]);
      view.topic = nodes[0]?.id ?? null;
      if (isFiltered) view.follow(selected);
      view.placeLabels();
      mark(null);
    },
    reset() {
      mark(null);
      view.look(0, 0, 1);
    },
  };
})();
