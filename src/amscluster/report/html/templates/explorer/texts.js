// Full texts, from the shards beside the page. One that is not what the page expects is not used.
const texts = (() => {
  const FIELDS = 4;
  const KEPT_CHARACTERS = 400e6; // beyond these, shards are loaded anew each time
  const shards = run.shards.map((each) => ({ ...each, first: each.first - run.first }));
  const encoder = new TextEncoder();
  let [kept, buffer, surveyed] = [0, new Uint8Array(), null];

  window.amsclusterTexts = (digest, content) => Object.assign(document.currentScript, { digest, content });

  function lose(shard) {
    Object.assign(shard, { lost: true, loaded: Promise.resolve(null) });
    survey().then(refresh); // others may be lost too, and the page must say how many documents that leaves
    return null;
  }

  async function fetchShard(shard) {
    const script = Object.assign(document.createElement("script"), { charset: "utf-8" });
    await new Promise((resolve) => {
      script.onload = script.onerror = resolve;
      script.src = `${run.folder}/${shard.file}`;
      document.head.append(script);
    });
    script.remove();
    if (script.digest !== shard.digest) return lose(shard);
    if (kept < KEPT_CHARACTERS) kept += script.content.length;
    else shard.loaded = null;
    return { content: script.content, fields: script.content.split("\x1f") };
  }

  async function digestOf(content) {
    if (buffer.length < 3 * content.length) buffer = new Uint8Array(4 * content.length);
    const bytes = buffer.subarray(0, encoder.encodeInto(content, buffer).written);
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 8);
    return [...hash].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  // A search takes a shard's word for what it is, and its content is checked straight after.
  const load = (shard) => (shard.loaded ??= fetchShard(shard));

  async function loadChecked(shard) {
    const loaded = await load(shard);
    if (!loaded || !crypto.subtle) return loaded; // a page served by plain HTTP cannot hash
    return (await (loaded.digest ??= digestOf(loaded.content))) === shard.digest ? loaded : lose(shard);
  }

  // Each shard with what `get` gives for it, a few being loaded ahead.
  async function* inTurn(wanted, get) {
    const [loading, breathe] = [[], breather()];
    for (const [at, shard] of wanted.entries()) {
      while (loading.length < 8 && at + loading.length < wanted.length) loading.push(get(wanted[at + loading.length]));
      yield [shard, await loading.shift()];
      await breathe();
    }
  }

  const survey = () => (surveyed ??= (async () => {
    for (const get of [load, loadChecked]) for await (const _ of inTurn(shards, get));
  })());

  function shardOf(row) {
    let [low, high] = [0, shards.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (shards[middle].first <= row) low = middle;
      else high = middle - 1;
    }
    return isCovered(row) ? shards[low] : null;
  }

  function articleAt(shard, loaded, row) {
    if (!loaded) return openings.get(row);
    const [{ fields }, at] = [loaded, FIELDS * (row - shard.first)];
    return { id: fields[at], title: fields[at + 1] ?? "", url: fields[at + 2], text: fields[at + 3] ?? "", isWhole: true };
  }

  const rowsOf = (shard) => [Math.max(shard.first, 0), shard.first + shard.count];

  // Calls `take` with each row and what `read` gives for it, for as long as `goOn(share done)` says.
  async function visitAll(wanted, get, take, goOn) {
    let done = 0;
    for await (const [shard, loaded] of inTurn(wanted, get)) {
      for (let [row, stop] = rowsOf(shard); row < stop; row++) take(row, articleAt(shard, loaded, row));
      if (!goOn(++done / wanted.length)) return false;
    }
    return true;
  }

  return {
    survey,
    // The whole article, or else its opening, or else nothing.
    async read(row) {
      const shard = shardOf(row);
      return articleAt(shard, shard && (await loadChecked(shard)), row);
    },
    readAround: (rows, take, goOn) => visitAll([...new Set(rows.map(shardOf))], loadChecked, take, goOn),
    scan: (take, goOn) => visitAll(shards, load, take, goOn).finally(() => void survey()),
    isKnown: (row) => openings.has(row) || !shardOf(row).lost,
    // How many documents have no full text, and how many of those have an opening.
    lost() {
      const count = shards.filter((each) => each.lost).map(rowsOf).reduce((sum, [a, b]) => sum + b - a, 0);
      return { count, opened: count && [...openings.keys()].filter((row) => shardOf(row)?.lost).length };
    },
  };
})();
