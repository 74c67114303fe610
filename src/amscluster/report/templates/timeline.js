// Pointing at a period shows every row's count for it, in place of the peaks.
(function (timeline) {
  if (!timeline) return;
  const periods = timeline.dataset.periods.split(" ");
  const rows = [...timeline.querySelectorAll(".reading")].map((reading) => {
    const counts = reading.dataset.counts.split(" ").map(Number);
    return { reading, counts, peak: counts.indexOf(Math.max(...counts)) };
  });
  let current = null;

  function read(period) {
    current = period === null ? null : Math.max(0, Math.min(periods.length - 1, period));
    timeline.classList.toggle("reading-off", current !== null);
    timeline.style.setProperty("--at", `${(100 * current) / (periods.length - 1)}%`);
    for (const { reading, counts, peak } of rows) {
      const place = current ?? peak;
      reading.firstElementChild.textContent = counts[place].toLocaleString("en");
      reading.lastElementChild.textContent = current !== null || counts[peak] ? periods[place] : "";
    }
  }

  timeline.tabIndex = 0;
  timeline.style.setProperty("--bar", `${100 / periods.length}%`);
  timeline.addEventListener("pointermove", (event) => {
    const box = timeline.querySelector("svg").getBoundingClientRect();
    const share = (event.clientX - box.left) / box.width;
    read(share >= 0 && share < 1 ? Math.floor(share * periods.length) : null);
  });
  timeline.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) read(current === null ? 0 : current + step);
  });
  for (const type of ["pointerleave", "blur"]) timeline.addEventListener(type, () => read(null));
})(document.querySelector(".timeline"));
