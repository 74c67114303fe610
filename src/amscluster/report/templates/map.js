// The map is drawn in the HTML. This adds hover, search, focus and zoom.
(function (atlas) {
  if (!atlas) return;
  const LISTED = 40;
  const REACH = 16; // pixels within which the pointer finds a dot
  const find = (selector) => atlas.querySelector(selector);
  const [stage, svg, tip, list] = [".stage", "svg", ".tip", "#matches"].map(find);
  const [query, focus, tally] = ["#query", "#focus", "#tally"].map(find);
  const labels = [...atlas.querySelectorAll(".label")];
  const { width, height } = svg.viewBox.baseVal;
  const data = JSON.parse(document.getElementById("map-data").textContent);
  const colours = new Map(
    [...find(".dots").children].map((path) => [+path.dataset.cluster, path.getAttribute("stroke")]),
  );
  const documents = interleaved(
    data.documents.map(([x, y, cluster, confidence, id, title, excerpt, url]) => (
      { x, y, cluster, confidence, id, title, excerpt, url }
    )),
  );
  const view = { left: 0, top: 0, zoom: 1 };
  let matches = documents;
  let drag = null;

  const say = (english, chinese) => (document.documentElement.lang === "en" ? english : chinese);
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const dot = ({ x, y }) => `M${x} ${y}h0`;

  // Each cluster's surest document, then each one's next, so that the list opens on all topics.
  function interleaved(all) {
    const seen = new Map();
    for (const each of all.sort((a, b) => b.confidence - a.confidence)) {
      each.rank = seen.get(each.cluster) ?? 0;
      seen.set(each.cluster, each.rank + 1);
    }
    return all.sort((a, b) => a.rank - b.rank || a.cluster - b.cluster);
  }

  function element(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  }

  function describe(each) {
    let headline = each.title || each.excerpt || each.id;
    if (each.url) {
      const link = { href: each.url, target: "_blank", rel: "noopener noreferrer", tabIndex: -1 };
      headline = Object.assign(element("a", "", headline), link);
    }
    const swatch = element("i", "swatch");
    swatch.style.background = colours.get(each.cluster);
    const confidence = `${say("confidence", "置信度")} ${each.confidence.toFixed(2)}`;
    const id = each.id === each.url ? "" : ` · ${each.id}`;
    return [
      element("div", each.title ? "headline" : "opening", headline),
      element("div", "byline", swatch, `${each.cluster} · ${confidence}`, id),
    ];
  }

  function onStage({ x, y }) {
    const scale = (stage.clientWidth * view.zoom) / width;
    return [(x - view.left) * scale, (y - view.top) * scale];
  }

  function onMap(event) {
    const box = stage.getBoundingClientRect();
    const scale = width / view.zoom / box.width;
    const x = view.left + (event.clientX - box.left) * scale;
    return { x, y: view.top + (event.clientY - box.top) * scale, scale };
  }

  function nearest(event) {
    const { x, y, scale } = onMap(event);
    let best = null;
    let least = REACH * scale;
    for (const each of query.value.trim() ? matches : documents) {
      const distance = Math.hypot(each.x - x, each.y - y);
      if (distance < least) [best, least] = [each, distance];
    }
    return best;
  }

  function point(each) {
    for (const mark of [".halo", ".pointed"]) find(mark).setAttribute("d", each ? dot(each) : "");
    tip.hidden = !each;
    if (!each) return;
    find(".pointed").setAttribute("stroke", colours.get(each.cluster));
    const [headline, byline] = describe(each);
    const opening = each.title ? element("div", "opening", each.excerpt) : "";
    tip.replaceChildren(element("div", "byline", data.names[each.cluster] ?? ""), headline, opening, byline);
    const [x, y] = onStage(each);
    const top = y > stage.clientHeight / 2 ? y - tip.offsetHeight - 14 : y + 14;
    tip.style.left = `${clamp(x - tip.offsetWidth / 2, 4, stage.clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clamp(top, 4, stage.clientHeight - tip.offsetHeight - 4)}px`;
  }

  // Each label takes the longest form that has room: its name, a keyword, or its number alone.
  function placeLabels() {
    const frame = stage.getBoundingClientRect();
    const chosen = (label) => label.dataset.cluster === focus.value;
    const boxes = new Map(); // of the labels that show
    const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    function fit(label, form) {
      label.className = `label ${form} ${focus.value && !chosen(label) ? "dimmed" : ""}`;
      const box = label.getBoundingClientRect();
      const blocked = [...boxes].some(([other, taken]) => other !== label && meets(box, taken));
      return !blocked && box.left >= frame.left && box.right <= frame.right && boxes.set(label, box);
    }
    for (const label of [...labels].sort((a, b) => chosen(b) - chosen(a))) {
      const [x, y] = onStage(label.dataset);
      label.style.left = `${(100 * x) / stage.clientWidth}%`;
      label.style.top = `${(100 * y) / stage.clientHeight}%`;
      if (!fit(label, "")) label.classList.add("crowded");
    }
    const room = (frame.width * view.zoom) ** 2 / labels.length; // so that labels leave the dots seen
    for (const label of boxes.keys()) {
      const forms = ["named", "worded", ""].slice(room > 50000 || chosen(label) ? 0 : room > 6000 ? 1 : 2);
      forms.find((form) => fit(label, form));
    }
  }

  function look(left, top, zoom = view.zoom) {
    view.zoom = zoom;
    view.left = clamp(left, 0, width - width / zoom);
    view.top = clamp(top, 0, height - height / zoom);
    svg.setAttribute("viewBox", `${view.left} ${view.top} ${width / zoom} ${height / zoom}`);
    stage.style.setProperty("--zoom", zoom);
    stage.classList.toggle("zoomed", zoom > 1);
    point(null);
    placeLabels();
  }

  function centre({ x, y }, zoom = view.zoom) {
    look(x - width / zoom / 2, y - height / zoom / 2, zoom);
  }

  function zoomBy(factor) {
    const middle = { x: view.left + width / view.zoom / 2, y: view.top + height / view.zoom / 2 };
    const label = labels.find((each) => each.dataset.cluster === focus.value);
    centre(label?.dataset ?? middle, clamp(view.zoom * factor, 1, 8));
  }

  function listMore() {
    for (const each of matches.slice(list.children.length, list.children.length + LISTED)) {
      const item = element("li", "", ...describe(each));
      item.tabIndex = list.children.length ? -1 : 0;
      item.addEventListener("pointerenter", () => point(each));
      item.addEventListener("focus", () => {
        if (view.zoom > 1) centre(each);
        point(each);
      });
      list.append(item);
    }
  }

  function highlight(found) {
    const dots = new Map();
    for (const each of found) dots.set(each.cluster, (dots.get(each.cluster) ?? "") + dot(each));
    find(".found").replaceChildren(...[...dots].map(([cluster, outline]) => {
      const path = document.createElementNS(svg.namespaceURI, "path");
      path.setAttribute("stroke", colours.get(cluster));
      path.setAttribute("d", outline);
      return path;
    }));
  }

  function filter(picked) {
    const words = plain(query.value).split(/\s+/).filter(Boolean);
    const holds = (each, word) => (each.text ??= plain(`${each.title} ${each.excerpt} ${each.id}`)).includes(word);
    matches = documents.filter((each) => (
      (!focus.value || each.cluster === +focus.value) && words.every((word) => holds(each, word))
    ));
    if (picked) matches = [picked, ...matches.filter((each) => each !== picked)];
    const filtered = Boolean(words.length || focus.value);
    stage.classList.toggle("filtered", filtered);
    stage.classList.toggle("sparse", words.length > 0 && matches.length < 200);
    highlight(filtered ? matches : []);
    const [count, total] = [matches, documents].map((each) => each.length.toLocaleString("en"));
    tally.textContent = filtered
      ? say(`${count} of ${total} documents`, `${total} 篇中的 ${count} 篇`)
      : say("Point at a dot to read it. Click to focus on its cluster.", "指向圆点可查看文档，点击可聚焦该簇。");
    focus.options[0].text = say("All clusters", "所有簇");
    list.replaceChildren();
    list.scrollTop = 0;
    listMore();
    if (picked) list.firstChild.classList.add("picked");
    point(picked);
    placeLabels();
  }

  function show(cluster) {
    query.value = "";
    focus.value = cluster;
    look(0, 0, 1);
    filter();
  }

  stage.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, left: view.left, top: view.top, moved: false };
  });
  stage.addEventListener("pointermove", (event) => {
    if (drag && event.buttons && view.zoom > 1) {
      const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
      const { scale } = onMap(event);
      drag.moved ||= Math.hypot(across, down) > 4;
      if (drag.moved) look(drag.left - across * scale, drag.top - down * scale);
      return;
    }
    const each = event.target.closest(".label, .zoom") ? null : nearest(event);
    stage.classList.toggle("pointing", Boolean(each));
    point(each);
  });
  stage.addEventListener("click", (event) => {
    if (event.target.closest(".zoom") || drag?.moved) return;
    const cluster = event.target.closest(".label")?.dataset.cluster;
    const picked = cluster ? null : nearest(event);
    focus.value = cluster === focus.value ? "" : cluster ?? picked?.cluster ?? "";
    filter(picked);
  });
  for (const area of [stage, list]) {
    area.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
  }
  list.addEventListener("focusout", () => point(null));
  list.addEventListener("scroll", () => {
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) listMore();
  });
  list.addEventListener("keydown", (event) => {
    const item = event.target.closest("li");
    if (event.key === "Enter" && event.target === item) item.querySelector("a")?.click();
    const next = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  atlas.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) show("");
  });
  find("#zoom-in").addEventListener("click", () => zoomBy(2));
  find("#zoom-out").addEventListener("click", () => zoomBy(0.5));
  for (const control of [query, focus]) control.addEventListener("input", () => filter());
  document.querySelector(".languages").addEventListener("change", () => filter());

  for (const cluster of [...colours.keys()].sort((a, b) => a - b)) {
    focus.add(new Option(`${cluster}  ${data.names[cluster] ?? ""}`, cluster));
  }
  for (const link of document.querySelectorAll("[data-focus]")) {
    link.hidden = !colours.has(+link.dataset.focus);
    link.addEventListener("click", () => show(link.dataset.focus));
  }
  for (const part of [".tools", ".results", ".zoom"]) find(part).hidden = false;
  atlas.classList.add("interactive");
  new ResizeObserver(placeLabels).observe(stage);
  filter();
})(document.querySelector(".atlas"));
