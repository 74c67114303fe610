// Which part of the map shows, and where its labels go.
function mapView(stage) {
  const svg = stage.querySelector("svg");
  const labels = [...stage.querySelectorAll(".label")];
  const { width, height } = svg.viewBox.baseVal;
  const view = { left: 0, top: 0, zoom: 1, topic: null };
  const scale = () => (stage.clientWidth * view.zoom) / width;

  view.onStage = ({ x, y }) => [(x - view.left) * scale(), (y - view.top) * scale()];

  view.look = (left, top, zoom = view.zoom) => {
    view.zoom = zoom;
    view.left = clamp(left, 0, width - width / zoom);
    view.top = clamp(top, 0, height - height / zoom);
    svg.setAttribute("viewBox", `${view.left} ${view.top} ${width / zoom} ${height / zoom}`);
    stage.style.setProperty("--zoom", zoom);
    stage.classList.toggle("zoomed", zoom > 1);
    view.placeLabels();
  };

  view.drag = (across, down) => view.look(view.left - across / scale(), view.top - down / scale());

  // A zoomed map goes to the middle of these dots, unless most of them show already.
  view.follow = (dots) => {
    const [across, down] = [width / view.zoom, height / view.zoom];
    const shows = ({ x, y }) => x >= view.left && x <= view.left + across && y >= view.top && y <= view.top + down;
    if (2 * dots.filter(shows).length >= dots.length) return;
    const [x, y] = ["x", "y"].map((axis) => dots.map((dot) => dot[axis]).sort((a, b) => a - b)[dots.length >> 1]);
    const away = (dot) => Math.hypot(dot.x - x, dot.y - y);
    const middle = dots.reduce((best, dot) => (away(dot) < away(best) ? dot : best));
    view.look(middle.x - across / 2, middle.y - down / 2);
  };

  // The first step goes towards the selected topic, and later ones stay where the reader is.
  view.zoomBy = (factor) => {
    const middle = { x: view.left + width / view.zoom / 2, y: view.top + height / view.zoom / 2 };
    const { x, y } = (view.zoom === 1 && labels.find(isChosen)?.dataset) || middle;
    const zoom = clamp(view.zoom * factor, 1, 16);
    view.look(x - width / zoom / 2, y - height / zoom / 2, zoom);
  };

  const isChosen = (label) => +label.dataset.topic === view.topic;

  // Each label takes the longest form that has room: its name, the first part of that, or its number alone.
  view.placeLabels = () => {
    const frame = stage.getBoundingClientRect();
    const boxes = new Map(); // of the labels that show
    const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    function fit(label, form) {
      label.className = `label ${form} ${view.topic !== null && !isChosen(label) ? "dimmed" : ""}`;
      const box = label.getBoundingClientRect();
      const blocked = [...boxes].some(([other, taken]) => other !== label && meets(box, taken));
      return !blocked && box.left >= frame.left && box.right <= frame.right && boxes.set(label, box);
    }
    for (const label of [...labels].sort((a, b) => isChosen(b) - isChosen(a))) {
      const [x, y] = view.onStage(label.dataset);
      label.style.left = `${(100 * x) / stage.clientWidth}%`;
      label.style.top = `${(100 * y) / stage.clientHeight}%`;
      if (!fit(label, "")) label.classList.add("crowded");
    }
    const room = (frame.width * view.zoom) ** 2 / labels.length; // so that labels leave the dots seen
    for (const label of boxes.keys()) {
      ["named", "worded", ""].slice(room > 50000 ? 0 : room > 6000 || isChosen(label) ? 1 : 2).find((form) => fit(label, form));
    }
  };

  new ResizeObserver(view.placeLabels).observe(stage);
  return view;
}
