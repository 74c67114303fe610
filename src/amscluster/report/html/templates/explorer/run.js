// The run as the page holds it. A `row` counts from the first document that the page covers.
const run = JSON.parse(find("#run").textContent);
const MISSING = -(2 ** 31);
const NO_DAY = MISSING;
const DAY = 86_400_000;

// Each column's whole numbers, as catalogue.py packs them.
const column = Object.fromEntries(await Promise.all(
  Object.entries(run.columns).map(async ([name, { array, data }]) => {
    const text = atob(data);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return [name, new window[array](await new Response(stream).arrayBuffer())];
  }),
));
Object.assign(column, { topic: column.cluster, day: column.date });

// What a row's number in a column stands for, or nothing.
function valueAt(name, row) {
  const [{ meaning, labels }, value] = [run.columns[name] ?? {}, column[name]?.[row] ?? MISSING];
  if (value === MISSING) return undefined;
  if (meaning === "day") return isoDate(value);
  if (meaning === "second") return new Date(1000 * value).toISOString().slice(11, 19);
  return { hundredths: value / 100, truth: Boolean(value), label: labels[value] }[meaning] ?? value;
}

const unplaced = {
  id: -1, colour: "#a3a6ab", keywords: [], get name() { return say("No usable text", "没有可用文本"); },
};
const topics = new Map([...run.topics, unplaced].map((each) => [each.id, each]));
const subtopics = new Map(run.subtopics.map((each) => [each.id, each]));
const storyNames = new Map(run.stories);
const coverage = new Map(run.coverage.map(([id, outlets, first]) => [id, { outlets, first }]));
// What is known of some documents without their texts.
const openings = new Map(
  run.openings.map(([row, id, title, url, text]) => [row - run.first, { id, title, url, text }]),
);

const isoDate = (day) => (day === NO_DAY ? "" : new Date(day * DAY).toISOString().slice(0, 10));
const whenOf = (row) => `${isoDate(column.day[row])} ${valueAt("time", row)?.slice(0, 5) ?? ""}`.trim();
const dayOf = (date) => Date.parse(date) / DAY;
const topicOf = (row) => topics.get(column.topic[row]);
const storyName = (id) => storyNames.get(id) ?? say(`Story ${id}`, `事件 ${id}`);
const isCovered = (row) => row >= 0 && row < run.count;

function outletsOf(story) {
  const { outlets, first } = coverage.get(story) ?? {};
  const count = outlets && say(`${number(outlets)} outlet${outlets > 1 ? "s" : ""}`, `${number(outlets)} 家媒体`);
  return first ? count + say(`, first in ${first}`, `，${first} 最早`) : count;
}

function nameOf(level, id) {
  if (id < 0) return undefined;
  return level === "story" ? storyNames.get(id) : (level === "topic" ? topics : subtopics).get(id)?.name;
}

function countBy(rows, values) {
  const counts = new Map();
  for (const row of rows) counts.set(values[row], (counts.get(values[row]) ?? 0) + 1);
  return counts;
}

// The subtopic that has most of a story, if the story is in the run.
function homeOf(story) {
  const rows = [];
  for (let row = -1; story >= 0 && (row = column.story.indexOf(story, row + 1)) >= 0;) rows.push(row);
  return [...countBy(rows, column.subtopic)].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0];
}

// The nodes from a topic down to the one that `place` names, each as { level, id, name }.
function trail(place) {
  const home = homeOf(place.story);
  const subtopic = place.subtopic ?? home;
  const topic = place.topic ?? subtopics.get(subtopic)?.parent;
  return [
    topics.has(topic) && { level: "topic", ...topics.get(topic) },
    subtopics.has(subtopic) && { level: "subtopic", ...subtopics.get(subtopic) },
    (home !== undefined || storyNames.has(place.story)) && { level: "story", id: place.story, name: storyName(place.story) },
  ].filter(Boolean);
}
