// Runs the WebAssembly away from the page, so that training never freezes it. `live/src/browser.rs` is the other side.

/** @typedef {{memory: WebAssembly.Memory, message: (length: number) => number, answer: () => number, give: () => void}} Live */

/** @param {string} path */
async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function load() {
  const { instance } = await WebAssembly.instantiate(await fetched("live.wasm"));
  return /** @type {Live} */ (instance.exports);
}

/** @param {Live} live @param {number} length */
function message(live, length) {
  // First, because it may grow the memory, which replaces the buffer.
  const start = live.message(length);
  return new Uint8Array(live.memory.buffer, start, length);
}

/** @type {Promise<Live> | undefined} */
let loading;

/** @param {object} question @returns {Promise<object>} */
async function answered(question) {
  const live = await (loading ??= load());
  const bytes = new TextEncoder().encode(JSON.stringify(question));
  message(live, bytes.length).set(bytes);
  const answer = JSON.parse(new TextDecoder().decode(message(live, live.answer())));
  if (!answer.needs) return answer;
  const file = await fetched(answer.needs);
  message(live, file.length).set(file);
  live.give();
  return answered(question);
}

addEventListener("message", async ({ data }) => {
  postMessage(await answered(data).catch((error) => ({ failure: error.message })));
});
