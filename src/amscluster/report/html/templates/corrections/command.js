// A page that was opened from a file changes nothing. It shows the command for a correction.
const corrections = (() => {
  const LONGEST = 8000; // characters, in Windows' Command Prompt
  const isWindows = /Windows/.test(navigator.userAgent);
  let [shown, turns] = ["", 0];

  // One argument, or null if it cannot be written safely. We cannot tell which of Windows' shells
  // it will be pasted into, so there it must mean the same in all of them.
  function argument(text) {
    if (/^[\w./:-]+$/.test(text)) return text;
    if (/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\\]/u.test(text)) return null;
    if (isWindows) return /["“”„$`%!]/.test(text) ? null : `"${text}"`;
    return `'${text.replaceAll("'", "'\\''")}'`;
  }

  // The page holds no path, since it may be shared. It lies in the run's folder, or beside that.
  function folder() {
    if (location.protocol !== "file:") return "DIR";
    const { host, pathname } = new URL(`${run.folder}/..`, location.href);
    const path = decodeURIComponent(pathname).replace(/^\/(?=[a-z]:)/i, "").replace(/\/$/, "");
    return argument((host && `//${host}`) + path) ?? "DIR";
  }

  // A # says that an id is neither a topic's number, nor an option, nor @FILE.
  async function withIds(entry) {
    const [key, { rows }] = Object.entries(entry).find(([, value]) => value.rows) ?? [null, {}];
    if (!key) return entry;
    const ids = new Map(rows.map((row) => [row - run.first, null]));
    await texts.readAround([...ids.keys()], (row, article) => ids.has(row) && ids.set(row, article?.id), () => true);
    const marked = (id) => (key === "hide" || /^[-@]/.test(id) ? `#${id}` : id);
    return [...ids.values()].every(Boolean) ? { ...entry, [key]: [...ids.values()].map(marked) } : null;
  }

  // An entry's option has its first value, and after an equals sign its second.
  function commandFor(entry) {
    const [kind] = Object.keys(entry);
    const values = Object.values(entry).filter((value) => value !== true).map(String);
    if (kind !== "move" && values[1] && /[=＝]|^-/.test(values[0])) return null;
    const value = argument(values.join("="));
    const command = `amscluster edit ${folder()} --${kind} ${value}`;
    return value && command.length <= LONGEST ? command : null;
  }

  function entryLine(entry) {
    const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return `- ${JSON.stringify(entry).replace(/[\x7f-\x9f\u2028\u2029]/g, escaped)}`;
  }

  async function preview(asked) {
    const turn = ++turns;
    const entry = asked && (await withIds(asked));
    if (turn !== turns) return;
    const command = entry && commandFor(entry);
    const code = (subcommand) => element("code", `amscluster ${subcommand} ${folder()}`);
    shown = entry ? command ?? entryLine(entry) : "";
    fill(
      find("#answer"),
      asked && !entry && element("p.notice", say(`Their ids are in ${run.folder}/, which is missing or has changed.`, `文档编号存放在 ${run.folder}/ 中，但该文件夹缺失或已改动。`)),
      command && element("p", say("This page is a file, and changes nothing. Run this command:", "本页是静态文件，不会改动结果。请运行以下命令：")),
      entry && !command && element("p", say("Add this line to edits.yaml in the run's folder, and run ", "请将下面一行加入结果文件夹中的 edits.yaml，然后运行 "), code("edit")),
      shown && element("pre", shown),
      element("p.note", say("To correct right in the page, run ", "要直接在页面中更正，请运行 "), code("open")),
    );
  }

  function submit() {
    if (!shown) return;
    getSelection().selectAllChildren(find("#answer pre"));
    navigator.clipboard?.writeText(shown).catch(() => {}); // it is selected, for Ctrl+C
  }

  return { preview, submit, start() {} };
})();
