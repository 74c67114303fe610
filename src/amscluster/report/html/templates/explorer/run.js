// The run as the page holds it. A `row` counts from the first document that the page covers.
const run = JSON.parse(find("#run").textContent);
const NO_DAY = -(2 ** 31);
const DAY = 86_400_000;

const column = Object.fromEntries(await Promise.all(
  Object.entries(run.columns).map(async ([name, [kind, packed]]) => {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return [name, new window[kind](await new Response(stream).arrayBuffer())];
  }),
));

const unplaced = {
  id: -1, colour: "#a3a6ab", keywords: [], get name() { return say("No usable text", "没有可用文本"); },
};
const topics = new Map([...run.topics, unplaced].map((each) => [each.id, each]));
const subtopics = new Map(run.subtopics.map((each) => [each.id, each]));
const storyNames = new Map(run.stories);
// What is known of some documents without their texts.
const openings = new Map(
  run.openings.map(([row, id, title, url, text]) => [row - run.first, { id, title, url, text }]),
);

const isoDate = (day) => (day === NO_DAY ? "" : new Date(day * DAY).toISOString().slice(0, 10));
const dayOf = (date) => Date.parse(date) / DAY;
const topicOf = (row) => topics.get(column.topic[row]);
const storyName = (id) => storyNames.get(id) ?? say(`Story ${id}`, `事件 ${id}`);
const isCovered = (row) => row >= 0 && row < run.count;

// The nodes from a topic down to the one that `place` names, each as { level, id, name }.
function trail(place) {
  const subtopic = place.subtopic ?? column.storyParent[place.story];
  const topic = place.topic ?? subtopics.get(subtopic)?.parent;
  return [
    topics.has(topic) && { level: "topic", ...topics.get(topic) },
    subtopics.has(subtopic) && { level: "subtopic", ...subtopics.get(subtopic) },
    place.story in column.storyParent && { level: "story", id: place.story, name: storyName(place.story) },
  ].filter(Boolean);
}
