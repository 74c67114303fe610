// The selection by date. A bar, or a drag over several, selects those dates.
const showTimeline = (() => {
  const frame = find("#timeline");
  if (!frame) return () => {};
  const [plot, reading] = [find("#bars"), find("#reading")];
  const [first, last] = run.dates.map(dayOf);
  const monthStart = (day, months) => {
    const date = new Date(day * DAY);
    return date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % months), 1) / DAY;
  };
  const UNITS = [
    { days: 1, name: ["day", "天"], start: (day) => day },
    { days: 7, name: ["week", "周"], start: (day) => day - ((((day + 3) % 7) + 7) % 7) },
    { days: 31, name: ["month", "月"], start: (day) => monthStart(day, 1) },
    { days: 92, name: ["quarter", "季度"], start: (day) => monthStart(day, 3) },
    { days: 366, name: ["year", "年"], start: (day) => monthStart(day, 12) },
  ];
  let [selection, unit, bars, pointed, anchor] = [null, null, [], null, null];

  function divide() {
    const room = plot.clientWidth / 5;
    unit = UNITS.find((each) => (last - first) / each.days < room) ?? UNITS.at(-1);
    bars = [];
    for (let from = unit.start(first); from <= last; from = bars.at(-1).to + 1) {
      bars.push({ from, to: unit.start(from + unit.days) - 1, total: 0, counts: new Map() });
    }
    const barAt = bars.flatMap((bar) => Array(bar.to - bar.from + 1).fill(bar));
    const beyond = { before: 0, after: 0, undated: 0 };
    for (const row of selection.atAnyDate) {
      const [day, topic] = [column.day[row], column.topic[row]];
      const bar = barAt[day - bars[0].from];
      if (bar) bar.counts.set(topic, (bar.counts.get(topic) ?? 0) + 1);
      if (bar) bar.total++;
      else beyond[day === NO_DAY ? "undated" : day < first ? "before" : "after"]++;
    }
    return beyond;
  }

  function draw() {
    const { before, after, undated } = divide();
    const { from, to } = selection.state;
    const peak = Math.max(1, ...bars.map((bar) => bar.total));
    const outlines = [new Map(), new Map()]; // of the bars outside the selected dates, and inside
    for (const [at, bar] of bars.entries()) {
      const outline = outlines[+!(bar.to < dayOf(from) || bar.from > dayOf(to))];
      let floor = 0;
      for (const [topic, count] of [...bar.counts].sort(([a], [b]) => a - b)) {
        outline.set(topic, `${outline.get(topic) ?? ""}M${at + 0.08} ${-floor}h.84v${-count}h-.84z`);
        floor += count;
      }
    }
    plot.firstElementChild.setAttribute("viewBox", `0 ${-peak} ${bars.length} ${peak}`);
    fill(plot.firstElementChild, outlines.map((outline, isInside) => (
      [...outline].map(([topic, d]) => path({ d, fill: topics.get(topic).colour, opacity: isInside ? 1 : 0.22 }))
    )));
    drawAxis();
    const [start, end] = [bars[0].from, bars.at(-1).to];
    fill(
      find("#beyond"),
      before && linkTo({ from: null, to: isoDate(start - 1) }, "a", say(`${number(before)} dated much earlier`, `${number(before)} 篇日期早得多`)),
      after && linkTo({ from: isoDate(end + 1), to: null }, "a", say(`${number(after)} dated much later`, `${number(after)} 篇日期晚得多`)),
      undated && element("span", say(`${number(undated)} without a date`, `${number(undated)} 篇没有日期`)),
      scopeOf(selection),
    );
    point(pointed === null ? null : Math.min(pointed, bars.length - 1));
  }

  // Ticks stand where years or months start, if there are enough of those, and else at any bar.
  function drawAxis() {
    const step = plot.clientWidth / bars.length;
    const lengths = [4, 7, 10].slice(0, unit.days > 92 ? 1 : unit.days > 7 ? 2 : 3);
    const ticksOf = (length) => bars
      .map((bar, at) => ({ at, text: isoDate(length < 10 && unit.days === 7 ? bar.to : bar.from).slice(0, length) }))
      .filter(({ at, text }, _, all) => text !== all[at - 1]?.text);
    const ticks = lengths.map(ticksOf).find((each, at) => each.length > 3 || at === lengths.length - 1);
    const width = 6.5 * (ticks[0].text.length + 1);
    let free = 0;
    fill(find("#axis"), ticks.map(({ at, text }) => {
      if (at * step < free || (bars.length - at) * step < width - 10) return null;
      free = at * step + width;
      const tick = element("span", text);
      tick.style.left = `${(100 * at) / bars.length}%`;
      return tick;
    }));
  }

  const spanned = (at) => [Math.min(anchor ?? at, at), Math.max(anchor ?? at, at)];

  function point(at) {
    pointed = at;
    const [low, high] = spanned(at);
    plot.style.setProperty("--from", `${at === null ? 0 : (100 * low) / bars.length}%`);
    plot.style.setProperty("--to", `${at === null ? 0 : (100 * (high + 1)) / bars.length}%`);
    const peak = number(Math.max(...bars.map((bar) => bar.total)));
    if (at === null) return fill(reading, say(`By ${unit.name[0]}, at most ${peak}. Choose a bar, or drag over several.`, `按${unit.name[1]}统计，最多 ${peak} 篇。点选一根柱，或拖选多根。`));
    const total = bars.slice(low, high + 1).reduce((sum, bar) => sum + bar.total, 0);
    fill(reading, [...new Set([bars[low].from, bars[high].to])].map(isoDate).join(" – "), " · ", element("b.count", documentsIn(total)));
  }

  function choose(at) {
    const [low, high] = spanned(at);
    const dates = { from: isoDate(bars[low].from), to: isoDate(bars[high].to) };
    const isSame = dates.from === selection.state.from && dates.to === selection.state.to;
    anchor = null;
    change(isSame ? { from: null, to: null } : dates);
  }

  function barUnder({ clientX }) {
    const box = plot.getBoundingClientRect();
    return clamp(Math.floor(((clientX - box.left) / box.width) * bars.length), 0, bars.length - 1);
  }

  plot.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    plot.setPointerCapture(event.pointerId);
    point((anchor = barUnder(event)));
  });
  plot.addEventListener("pointermove", (event) => point(barUnder(event)));
  plot.addEventListener("pointerup", (event) => anchor !== null && choose(barUnder(event)));
  for (const type of ["pointerleave", "pointercancel", "blur"]) plot.addEventListener(type, () => point((anchor = null)));
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Enter" && pointed !== null) choose(pointed);
    if (!step) return;
    event.preventDefault();
    anchor = event.shiftKey ? anchor ?? pointed : null;
    point(clamp((pointed ?? (step < 0 ? bars.length : -1)) + step, 0, bars.length - 1));
  });
  new ResizeObserver(() => selection && draw()).observe(plot);

  return (next) => {
    selection = next;
    draw();
  };
})();
